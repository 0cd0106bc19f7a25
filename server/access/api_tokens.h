#pragma once

#include <string_view>

#include "server/access/link.h"
#include "server/storage/database.h"

namespace diecast {

/// A script's way in. The secret is no part of it.
struct ApiToken {
  static constexpr int64_t kUsualLifeS = 90 * Link::kDayS;
  static constexpr int64_t kMaxLifeS = 3650 * Link::kDayS;

  std::string id;  ///< Its `Grant::person`.
  std::string label;
  std::optional<Role> role = Role::kViewer;  ///< Without one, it only reads metrics.
  std::vector<std::string> places = {"/"};   ///< Canonical paths.
  int64_t created_unix_s = unix_now_s();
  int64_t expires_unix_s = created_unix_s + kUsualLifeS;
  bool revoked = false;
};

/// Thread-safe, and blocks and throws as `Database` does.
class ApiTokens {
public:
  /// Tells a token from a browser's credential, for us and for tools that look for leaked secrets.
  static constexpr std::string_view kPrefix = "diecast_";

  struct Made {
    ApiToken token;
    std::string secret;  ///< Only its hash is kept.
  };

  explicit ApiTokens(Database& database) : database_(database) {}

  /// Stores `token` under a new id.
  Made make(ApiToken token);

  /// Oldest first. A token is forgotten a month after it has expired.
  std::vector<ApiToken> all();

  /// False if there is no such token.
  bool revoke(const std::string& id);

private:
  Database& database_;
};

}  // namespace diecast
