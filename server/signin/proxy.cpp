#include "server/signin/proxy.h"

#include <spdlog/spdlog.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdlib>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/api_tokens.h"
#include "server/base/arguments.h"
#include "server/base/base64.h"
#include "server/net/address.h"

namespace diecast {
namespace {

constexpr const char* kSecretVariable = "DIECAST_PROXY_SECRET";

/// In lower case, as requests have it. Empty for "none".
std::string header_name(std::string_view option, const std::string& typed) {
  std::string name = lower_case(boost::trim_copy(typed));
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw InputError(fmt::format("{} takes the name of a header, not {}", option, in_quotes(typed)));
  }
  return name == "none" ? "" : name;
}

SignInOptions checked(SignInOptions options) {
  options.user_header = header_name("--user-header", options.user_header);
  options.name_header = header_name("--name-header", options.name_header);
  options.groups_header = header_name("--groups-header", options.groups_header);
  options.address_header = header_name("--address-header", options.address_header);
  if (options.user_header.empty()) throw InputError("--user-header cannot be none");
  if (options.recheck_s < 1 || options.recheck_s > Link::kDayS) throw InputError("--recheck takes 1 to 86400 seconds");
  const std::string& out = options.sign_out_url;
  if (!out.empty() && !out.starts_with('/') && !out.starts_with("https://") && !out.starts_with("http://")) {
    throw InputError("--sign-out-url takes an address that begins with /, https:// or http://");
  }
  return options;
}

SharedSecret read_secret(const std::string& file) {
  if (file.empty()) return SharedSecret::in_text(kSecretVariable, secret_in_environment());
  return {"--proxy-secret-file", file};
}

std::vector<std::string> entries_of(const std::string& header) {
  std::vector<std::string> entries;
  boost::split(entries, header, boost::is_any_of(","));
  for (std::string& entry : entries) boost::trim(entry);
  return entries;
}

/// oauth2-proxy's own flags can add no header but this one, with `--basic-auth-password`.
bool is_basic_password(const SharedSecret& secret, const HttpRequest& request) {
  constexpr std::string_view kScheme = "basic ";
  const std::string header = request.header("authorization");
  if (!lower_case(header).starts_with(kScheme)) return false;
  // The user's name may hold a colon, or else the secret.
  const std::string pair = from_base64(header.substr(kScheme.size()));
  return secret.matches(pair.substr(pair.find(':') + 1)) || secret.matches(pair.substr(pair.rfind(':') + 1));
}

}  // namespace

std::string secret_in_environment() {
  const char* value = std::getenv(kSecretVariable);
  return value == nullptr ? "" : value;
}

std::shared_ptr<const Proxy> Proxy::of(const SignInOptions& options, const std::string& public_url,
                                       const std::vector<std::string>& places) {
  if (!options.enabled()) {
    if (options.grants.empty()) return nullptr;
    throw InputError(fmt::format("--grant is for sign-in, which needs --proxy-secret-file or {}", kSecretVariable));
  }
  if (public_url.empty()) throw InputError("sign-in needs --public-url, the address at which browsers reach the proxy");
  if (options.grants.empty()) throw InputError("sign-in needs at least one --grant, or nobody could open anything");
  if (!options.secret_file.empty() && !secret_in_environment().empty()) {
    throw InputError(fmt::format("give --proxy-secret-file or {}, not both", kSecretVariable));
  }
  return std::make_shared<const Proxy>(options, public_url, places);
}

Proxy::Proxy(const SignInOptions& options, const std::string& public_url, const std::vector<std::string>& places)
    : options_(checked(options)),
      origin_(parse_web_address(public_url).origin),
      secret_(read_secret(options.secret_file)),
      rules_(options.grants, places) {}

void Proxy::identify(const HttpRequest& request, Applicant& applicant) const {
  applicant.must_sign_in = true;
  const std::string user = request.header(options_.user_header);
  if (!has_secret(request)) {
    const int64_t now = unix_now_s();
    if (!user.empty() && now - warned_unix_s_ >= 60) {
      warned_unix_s_ = now;
      spdlog::warn("A request from {} names a user but lacks the proxy's secret, so it is not signed in",
                   request.address);
    }
    return;
  }
  constexpr size_t kMaxAddressBytes = 64;
  const std::string address = entries_of(request.header(options_.address_header)).back();
  if (!address.empty()) applicant.address = address.substr(0, kMaxAddressBytes);

  if (user.empty() || applicant.credential.starts_with(ApiTokens::kPrefix)) return;
  if (is_from_another_site(request)) throw HttpError(403, "This request comes from another site's page.");
  applicant.lease = request.parameter("lease");
  applicant.identity = {
      .user = user,
      .name = request.header(options_.name_header),
      .standing = rules_.standing_of(user, entries_of(request.header(options_.groups_header))),
      .lease_life = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(options_.recheck_s))};
}

bool Proxy::has_secret(const HttpRequest& request) const {
  return secret_.matches(request.header("diecast-proxy-secret")) || is_basic_password(secret_, request);
}

/// The proxy's cookie goes with whatever a page of a sibling host asks for, and with any site's links. Even a GET loads
/// a layout or leaves a record in the user's name. Browsers send Sec-Fetch-Site only over HTTPS.
bool Proxy::is_from_another_site(const HttpRequest& request) const {
  const std::string site = request.header("sec-fetch-site");
  const std::string origin = lower_case(request.header("origin"));
  const std::string referrer = lower_case(request.header("referer"));
  return (!site.empty() && site != "same-origin" && site != "none") || (!origin.empty() && origin != origin_) ||
         (!referrer.empty() && !referrer.starts_with(origin_ + "/"));
}

}  // namespace diecast
