#include "server/site/site.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "layout/text.h"
#include "server/access/token.h"
#include "server/base/arguments.h"
#include "server/net/gzip.h"
#include "server/site/doorstep.h"
#include "server/site/http_status.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

HttpResponse accept_upgrade(const HttpRequest& request, const Applicant& /*applicant*/) {
  const bool upgrade = lower_case(request.header("upgrade")) == "websocket";
  return upgrade ? HttpResponse{101} : text_response(426, "This address takes a WebSocket.");
}

std::string credential_of(const HttpRequest& request) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string header = request.header("authorization");
  return lower_case(header).starts_with(kScheme) ? header.substr(kScheme.size()) : "";
}

std::string content_policy(const HttpRequest& request, const std::optional<WebAddress>& public_address) {
  // Older Safari does not count a WebSocket as 'self'.
  std::string sockets;
  const std::string host = lower_case(request.header("host"));
  if (public_address) {
    sockets = " ws" + public_address->origin.substr(std::string_view("http").size());
  } else if (!host.empty() && host.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz-.:") == std::string::npos) {
    sockets = fmt::format(" ws://{0} wss://{0}", host);
  }
  return fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; manifest-src 'self'; "
      "worker-src 'self'; img-src 'self' data: blob:; connect-src 'self'{}; base-uri 'none'; form-action 'none'; "
      "frame-ancestors 'none'",
      sockets);
}

/// Tells a page our answers from a proxy's, whether its own files are out of date, and whether another process answers.
std::string signature_of(std::span<const WebAsset> assets) {
  std::string pages;
  for (const WebAsset& asset : assets) pages += asset.path.ends_with(".html") ? asset.body : "";
  return hash_of_token(pages).substr(0, 12) + " " + random_token(6);
}

/// What `answer` gives, or the response for what it throws.
template <class Answer>
auto guarded(const Answer& answer) -> decltype(answer()) {
  try {
    return answer();
  } catch (const HttpError& error) {
    return text_response(error.status, error.what());
  } catch (const CallError& error) {
    return text_response(http_status_of(error.kind), error.what());
  } catch (const DatabaseError& error) {
    log_failure(error);
    return text_response(503, fmt::format("Not now: {}", error.for_users()));
  } catch (const std::exception& error) {
    spdlog::error("{}", displayable(error.what()));
    return text_response(500, "The server failed. Its log says why.");
  }
}

}  // namespace

Site::Site(Access& access, Catalogue& catalogue, Rooms& rooms, Options options)
    : access(access),
      catalogue(catalogue),
      rooms(rooms),
      options(std::move(options)),
      signature_(signature_of(this->options.assets)) {
  if (!this->options.public_url.empty()) public_address_ = parse_web_address(this->options.public_url);
  add({"GET", "/socket", accept_upgrade});
  add({"GET", "/healthz", [](const auto&, const auto&) { return text_response(200, "ok"); }});
  add({"GET", "/readyz", [this](const auto&, const auto&) { return readiness(); }});
}

HttpResponse Site::respond(const HttpRequest& request) {
  std::string route_path;
  HttpResponse response = guarded([&] { return route(request, route_path); });
  const auto counted = [this, route_path](HttpResponse answer) {
    if (on_answered) on_answered(route_path, answer.status);
    return answer;
  };
  if (const std::shared_ptr<const Errand> errand = response.errand) {
    const auto take = [errand, counted](std::string_view part) -> std::optional<HttpResponse> {
      std::optional<HttpResponse> early = errand->take ? guarded([&] { return errand->take(part); }) : std::nullopt;
      return early ? counted(std::move(*early)) : early;
    };
    response = errand_response({errand->max_body_bytes, take, [=] { return counted(guarded(errand->finish)); }});
  } else {
    response = counted(std::move(response));
  }
  response.headers.insert({{"cache-control", "no-store"},
                           {"content-security-policy", content_policy(request, public_address_)},
                           {"cross-origin-resource-policy", "same-origin"},
                           {"diecast-server", signature_},
                           {"referrer-policy", "same-origin"},  // With "no-referrer", a POST's Origin may be "null".
                           {"x-content-type-options", "nosniff"}});
  return response;
}

/// A proxy cuts off all the viewers of a server that is slow to answer these.
bool Site::is_quick(const HttpRequest& request) const {
  const std::string path = request.path();
  return path.ends_with("/healthz") || path.ends_with("/readyz");
}

std::unique_ptr<Conversation> Site::converse(const HttpRequest& request, std::shared_ptr<Peer> peer) {
  return meet_at_doorstep(*this, request.parameter("layout"), applicant_of(request), std::move(peer));
}

Applicant Site::applicant_of(const HttpRequest& request) const {
  Applicant applicant{
      .credential = credential_of(request), .link_id = request.parameter("link"), .address = request.address};
  if (identify) identify(request, applicant);
  return applicant;
}

HttpResponse Site::route(const HttpRequest& request, std::string& route_path) const {
  if (on_request) on_request(request);
  // A proxy may pass on the prefix of the public address, or take it off.
  std::string path = request.path();
  const std::string prefix = public_address_ ? public_address_->path() : "/";
  if (path + "/" == prefix)
    return {308, {{"location", public_address_.value().url + request.target.substr(path.size())}}};
  const auto is_known = [&] { return std::ranges::count(routes_, path, &Route::path) > 0; };
  if (path.starts_with(prefix) && !is_known()) path.erase(0, prefix.size() - 1);

  const bool reads = request.method == "GET" || request.method == "HEAD";
  if ((!reads || path == "/socket") && !from_our_page(request)) {
    throw HttpError(403, public_address_ ? "This server answers only its own page, at " + public_address_->url
                                         : "This request comes from another site's page. Behind a proxy, start "
                                           "diecast with --public-url.");
  }
  for (const Route& known : routes_) {
    if (known.path != path || known.method != (reads ? "GET" : request.method)) continue;
    route_path = path;
    if (request.large_body && !known.takes_large_body) throw HttpError(413, "This request takes no body that large.");
    return known.answer(request, applicant_of(request));
  }
  if (!reads || is_known()) throw HttpError(405, "That method is not allowed here.");
  if (path != "/") return serve_asset(request, path);
  const bool browses = catalogue.is_library() && request.parameter("layout").empty();
  return serve_asset(request, browses ? "/library.html" : "/index.html");
}

HttpResponse Site::readiness() const {
  for (const auto& check : readiness_checks) {
    if (std::string why_not = check(); !why_not.empty()) return text_response(503, std::move(why_not));
  }
  return text_response(200, "ok");
}

HttpResponse Site::serve_asset(const HttpRequest& request, std::string_view path) const {
  const auto asset = std::ranges::find(options.assets, path, &WebAsset::path);
  if (asset == options.assets.end()) throw HttpError(404, "There is nothing at this address.");
  const bool gzip = !asset->gzip_body.empty() && takes_gzip(request);
  HttpResponse response{200,
                        {{"content-type", std::string(asset->content_type)},
                         {"cache-control", path.starts_with("/assets/") ? "max-age=31536000, immutable" : "no-cache"},
                         {"vary", "accept-encoding"}},
                        std::string(gzip ? asset->gzip_body : asset->body)};
  if (gzip) response.headers["content-encoding"] = "gzip";
  return response;
}

/// Browsers always name the page's origin; other programs need not, since nobody can borrow their credentials.
bool Site::from_our_page(const HttpRequest& request) const {
  const std::string origin = lower_case(request.header("origin"));
  if (origin.empty()) return true;
  if (public_address_) return origin == public_address_->origin;
  const std::string host = lower_case(request.header("host"));
  return origin == "http://" + host || origin == "https://" + host;
}

}  // namespace diecast
