#pragma once

#include <atomic>
#include <span>
#include <string>

#include "server/access/applicant.h"
#include "server/catalogue/catalogue.h"
#include "server/net/address.h"
#include "server/net/transport.h"
#include "server/site/rooms.h"
#include "web-client/assets.h"

namespace diecast {

/// Everything that one server answers over HTTP, and the way to its rooms. Features add their routes before anybody
/// comes; all else is thread-safe.
class Site final : public Service {
public:
  struct Options {
    std::span<const WebAsset> assets;
    std::string public_url;  ///< If given, pages may come from no other origin.
    std::string address;     ///< The server's URL, for links.
  };

  /// One address, apart from the page's own files.
  struct Route {
    std::string method;  ///< GET also stands for HEAD.
    std::string path;
    /// Runs on one of a few shared threads, so whatever takes long is an `Errand`. It and its errand may throw
    /// `HttpError` and `CallError`. Any other exception is logged, and the applicant is told only that the server
    /// failed.
    std::function<HttpResponse(const HttpRequest&, const Applicant&)> answer;
    bool takes_large_body = false;
  };

  /// The first three must outlive the site.
  Site(Access& access, Catalogue& catalogue, Rooms& rooms, Options options);

  void add(Route route) { routes_.push_back(std::move(route)); }
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }

  HttpResponse respond(const HttpRequest& request) override;
  [[nodiscard]] bool is_quick(const HttpRequest& request) const override;
  std::unique_ptr<Conversation> converse(const HttpRequest& request, std::shared_ptr<Peer> peer) override;

  Access& access;
  Catalogue& catalogue;
  Rooms& rooms;
  const Options options;

  /// Sees each request first. Must not block. May throw `HttpError`.
  std::function<void(const HttpRequest&)> on_request;
  /// Adds what a proxy vouches for. Must not block. May throw `HttpError`.
  std::function<void(const HttpRequest&, Applicant&)> identify;
  /// Each says why the server should get no new viewers, or nothing. They must not block.
  std::vector<std::function<std::string()>> readiness_checks;
  /// Told the route's path, or nothing for the page's own files and unknown addresses.
  std::function<void(const std::string& route, unsigned status)> on_answered;

private:
  [[nodiscard]] Applicant applicant_of(const HttpRequest& request) const;
  HttpResponse route(const HttpRequest& request, std::string& route_path) const;
  [[nodiscard]] HttpResponse readiness() const;
  [[nodiscard]] HttpResponse serve_asset(const HttpRequest& request, std::string_view path) const;
  [[nodiscard]] bool from_our_page(const HttpRequest& request) const;

  const std::string signature_;
  std::optional<WebAddress> public_address_;
  std::vector<Route> routes_;
};

}  // namespace diecast
