#pragma once

#include <string>
#include <vector>

#include "server/base/command.h"

namespace diecast {

class Site;

/// The headers are those that oauth2-proxy sets.
struct SignInOptions {
  /// Whether a secret is given, in a file or in the environment.
  [[nodiscard]] bool enabled() const;

  std::string secret_file;
  std::vector<std::string> grants;
  std::string user_header = "X-Forwarded-User";
  std::string name_header = "X-Forwarded-Preferred-Username";
  std::string groups_header = "X-Forwarded-Groups";
  std::string address_header = "X-Forwarded-For";
  std::string sign_out_url;
  double recheck_s = 150;
};

/// Bound to `options`.
std::vector<Option> sign_in_options(SignInOptions& options);

/// Has `site` learn from each request's headers who asks, and adds the routes by which a page learns of that and stays
/// signed in. Without a secret, no header of a proxy counts. Throws `InputError` if the options make no sense.
void add_sign_in(Site& site, const SignInOptions& options);

}  // namespace diecast
