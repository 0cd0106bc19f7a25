#pragma once

#include <atomic>
#include <memory>

#include "server/access/applicant.h"
#include "server/access/rules.h"
#include "server/access/secret_file.h"
#include "server/net/http.h"
#include "server/signin/sign_in.h"

namespace diecast {

/// $DIECAST_PROXY_SECRET. It is no option, since a command line is open to every user of a machine.
std::string secret_in_environment();

/// The authenticating proxy in front of a server, whose word counts only together with its secret. Thread-safe.
class Proxy {
public:
  /// Null unless sign-in is enabled. `places` are the canonical paths that are served. Throws `InputError`.
  static std::shared_ptr<const Proxy> of(const SignInOptions& options, const std::string& public_url,
                                         const std::vector<std::string>& places);

  Proxy(const SignInOptions& options, const std::string& public_url, const std::vector<std::string>& places);

  /// Throws `HttpError` if another site's page has made a signed-in browser send the request.
  void identify(const HttpRequest& request, Applicant& applicant) const;

private:
  [[nodiscard]] bool has_secret(const HttpRequest& request) const;
  [[nodiscard]] bool is_from_another_site(const HttpRequest& request) const;

  const SignInOptions options_;
  const std::string origin_;
  const SharedSecret secret_;
  const Rules rules_;
  mutable std::atomic<int64_t> warned_unix_s_ = 0;
};

}  // namespace diecast
