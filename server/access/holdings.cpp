#include "server/access/holdings.h"

#include <fmt/ranges.h>
#include <soci/soci.h>

#include <cassert>

#include "server/access/api_tokens.h"
#include "server/access/links.h"
#include "server/access/token.h"

namespace diecast {
namespace {

using soci::into;
using soci::session;
using soci::use;

/// SOCI cannot bind a list, and persons are ours and hexadecimal.
std::string sql_list(const std::set<std::string>& persons) {
  assert(fmt::to_string(fmt::join(persons, "")).find_first_not_of("0123456789abcdef") == std::string::npos);
  return fmt::format("('{}')", fmt::join(persons, "','"));
}

void read_ownership(session& sql, const std::string& persons, std::map<std::string, Holdings>& held) {
  std::string person;
  std::string what;
  int is_place = 0;
  soci::statement rows =
      (sql.prepare << "SELECT person, layout, 0 FROM owners WHERE person IN " << persons
                   << " UNION ALL SELECT person, place, 1 FROM place_owners WHERE person IN " << persons,
       into(person), into(what), into(is_place));
  for (rows.execute(); rows.fetch();) {
    if (is_place != 0) {
      held[person].standing.add(what, Role::kOwner);
    } else {
      held[person].owned.insert(what);
    }
  }
}

void read_tokens(session& sql, const std::string& persons, std::map<std::string, Holdings>& held) {
  const long long now = unix_now_s();
  std::string id;
  std::string place;
  long long role = 0;
  soci::statement rows = (sql.prepare << "SELECT id, place, role FROM tokens JOIN token_places ON token = id"
                                         " WHERE revoked = 0 AND expires > :now AND id IN "
                                      << persons,
                          into(id), into(place), into(role), use(now));
  for (rows.execute(); rows.fetch();) {
    Holdings& holdings = held[id];
    holdings.reads_metrics = role == 0;
    if (role != 0) holdings.standing.add(place, static_cast<Role>(role));
  }
}

std::map<std::string, Holdings> read_holdings(session& sql, const std::set<std::string>& persons) {
  std::map<std::string, Holdings> held;
  for (const std::string& person : persons) held[person].person = person;
  const std::string list = sql_list(persons);
  read_ownership(sql, list, held);
  read_tokens(sql, list, held);
  for (Links::Held& row : Links::held_by(sql, list))
    held[row.person].links[row.layout_id].push_back(std::move(row.link));
  return held;
}

/// The person and the user. Both are empty for a stranger.
std::pair<std::string, std::string> recognize(session& sql, const Applicant& applicant) {
  const std::string hash = hash_of_token(applicant.credential);
  std::string person;
  std::string user;
  if (applicant.credential.starts_with(ApiTokens::kPrefix)) {
    const long long now = unix_now_s();
    sql << "SELECT id, label FROM tokens WHERE hash = :hash AND revoked = 0 AND expires > :now", into(person),
        into(user), use(hash), use(now);
    if (!sql.got_data()) return {};
    return {person, user};
  }
  if (applicant.identity) return {person_of(*applicant.identity), applicant.identity->user};
  if (applicant.must_sign_in) return {};
  sql << "SELECT person FROM browsers WHERE hash = :hash", into(person), use(hash);
  return {sql.got_data() ? person : "", ""};
}

}  // namespace

std::optional<Role> Holdings::role(const std::string& layout_id, const std::string& path) const {
  return owned.contains(layout_id) ? Role::kOwner : standing.in(path);
}

Passes Holdings::passes(const std::string& layout_id, const std::string& path) const {
  const auto found = links.find(layout_id);
  return {person, user, role(layout_id, path), found == links.end() ? std::vector<Link>() : found->second};
}

Holdings holdings_of(Database& database, const Applicant& applicant) {
  Holdings holdings;
  database.read([&](session& sql) {
    const auto [person, user] = recognize(sql, applicant);
    if (person.empty()) return;
    holdings = std::move(read_holdings(sql, {person})[person]);
    holdings.user = user;
  });
  if (applicant.identity && holdings.person == person_of(*applicant.identity)) {
    holdings.standing = applicant.identity->standing;
  }
  return holdings;
}

std::map<std::string, Holdings> holdings_of(Database& database, const std::set<std::string>& persons) {
  std::map<std::string, Holdings> held;
  if (!persons.empty()) database.read([&](session& sql) { held = read_holdings(sql, persons); });
  return held;
}

std::string person_of(const Identity& identity) {
  return hash_of_token("user " + identity.user).substr(0, 32);
}

}  // namespace diecast
