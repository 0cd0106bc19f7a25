#include "server/access/api_tokens.h"

#include <soci/soci.h>

#include "layout/text.h"
#include "server/access/token.h"
#include "server/storage/statements.h"

namespace diecast {

using soci::into;
using soci::session;
using soci::use;

ApiTokens::Made ApiTokens::make(ApiToken token) {
  token.id = random_token(7);
  token.label = displayable(token.label);
  std::string secret = std::string(kPrefix) + random_token();
  const std::string hash = hash_of_token(secret);
  const long long role = token.role ? static_cast<long long>(*token.role) : 0;
  const long long created = token.created_unix_s;
  const long long expires = token.expires_unix_s;
  const long long forgotten = unix_now_s() - Link::kRememberedS;
  database_.write([&](session& sql) {
    sql << "DELETE FROM tokens WHERE expires < :forgotten", use(forgotten);
    sql << "INSERT INTO tokens VALUES (:id, :hash, :label, :role, :created, :expires, 0)", use(token.id), use(hash),
        use(token.label), use(role), use(created), use(expires);
    for (const std::string& place : token.places) {
      sql << "INSERT INTO token_places VALUES (:id, :place) ON CONFLICT DO NOTHING", use(token.id), use(place);
    }
  });
  return {std::move(token), std::move(secret)};
}

std::vector<ApiToken> ApiTokens::all() {
  std::vector<ApiToken> tokens;
  database_.read([&](session& sql) {
    tokens.clear();
    std::string id;
    std::string label;
    std::string place;
    long long role = 0;
    long long created = 0;
    long long expires = 0;
    long long revoked = 0;
    soci::statement rows =
        (sql.prepare << "SELECT id, label, place, role, created, expires, revoked FROM tokens"
                        " JOIN token_places ON token = id ORDER BY created, id, place",
         into(id), into(label), into(place), into(role), into(created), into(expires), into(revoked));
    for (rows.execute(); rows.fetch();) {
      if (tokens.empty() || tokens.back().id != id) {
        const auto given = role == 0 ? std::nullopt : std::optional(static_cast<Role>(role));
        tokens.push_back({id, label, given, {}, created, expires, revoked != 0});
      }
      tokens.back().places.push_back(place);
    }
  });
  return tokens;
}

bool ApiTokens::revoke(const std::string& id) {
  bool found = false;
  database_.write([&](session& sql) {
    found = changes_a_row((sql.prepare << "UPDATE tokens SET revoked = 1 WHERE id = :id", use(id)));
  });
  return found;
}

}  // namespace diecast
