#include "server/signin/sign_in.h"

#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "server/lobby/lobby.h"
#include "server/signin/proxy.h"
#include "server/site/site.h"

namespace diecast {
namespace {

/// A hidden tab's timers run only once a minute, and one renewal may be lost.
constexpr double kRenewalsInALease = 5;

HttpResponse describe_session(const SignInOptions& options, const Applicant& applicant) {
  nlohmann::json session = {{"sign_in", applicant.must_sign_in}};
  if (applicant.must_sign_in) {
    const Identity identity = applicant.identity.value_or(Identity());
    session["user"] = displayable(identity.user);
    session["name"] = displayable(identity.name.empty() ? identity.user : identity.name);
    session["renew_s"] = options.recheck_s / kRenewalsInALease;
    session["sign_out"] = displayable(options.sign_out_url);
  }
  return {200, {{"content-type", "application/json"}}, session.dump()};
}

HttpResponse renew_lease(const Site& site, const HttpRequest& request, const Applicant& applicant) {
  if (!applicant.identity) throw HttpError(401, "This request is not signed in.");
  const std::string layout_id = request.parameter("layout");
  for (const std::shared_ptr<Lobby>& lobby : site.rooms.lobbies()) {
    if (lobby->options().layout_id == layout_id && lobby->renew_lease(applicant)) return {204};
  }
  throw HttpError(404, "No socket has that lease any more. Connect again.");
}

}  // namespace

bool SignInOptions::enabled() const {
  return !secret_file.empty() || !secret_in_environment().empty();
}

std::vector<Option> sign_in_options(SignInOptions& options) {
  return {
      {"--proxy-secret-file", "FILE",
       "Take users from an authenticating proxy that sends this secret; or set DIECAST_PROXY_SECRET",
       &options.secret_file},
      {"--grant", "RULE",
       "With sign-in: \"ROLE WHO /FOLDER\", where WHO is user:NAME, group:NAME or everyone. May be repeated",
       &options.grants},
      {"--user-header", "NAME", "In which the proxy names the user", &options.user_header},
      {"--name-header", "NAME", "In which it gives the name to show, or none", &options.name_header},
      {"--groups-header", "NAME", "In which it lists their groups, between commas, or none", &options.groups_header},
      {"--address-header", "NAME", "Whose last entry is their address, or none", &options.address_header},
      {"--sign-out-url", "URL", "Where the page's Sign out leads, such as /oauth2/sign_out", &options.sign_out_url},
      {"--recheck", "SECONDS", "Disconnect a signed-in page that has not passed the proxy for this long",
       &options.recheck_s},
  };
}

void add_sign_in(Site& site, const SignInOptions& options) {
  const std::shared_ptr<const Proxy> proxy = Proxy::of(options, site.options.public_url, site.catalogue.places());
  site.identify = [proxy](const HttpRequest& request, Applicant& applicant) {
    // A proxy may want the Authorization header for itself.
    if (std::string token = request.header("diecast-token"); !token.empty()) applicant.credential = std::move(token);
    if (proxy) proxy->identify(request, applicant);
  };
  site.add({"GET", "/api/session", [options](const HttpRequest& /*request*/, const Applicant& applicant) {
              return describe_session(options, applicant);
            }});
  site.add({"POST", "/api/lease", std::bind_front(renew_lease, std::cref(site))});
}

}  // namespace diecast
