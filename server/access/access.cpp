#include "server/access/access.h"

#include <soci/soci.h>

#include "layout/text.h"
#include "server/access/holdings.h"
#include "server/access/late_revocations.h"
#include "server/access/token.h"
#include "server/storage/statements.h"

namespace diecast {
namespace {

using soci::into;
using soci::session;
using soci::use;

constexpr const char* kUnknownCode = "That link has expired, or is for another layout.";

/// Empty if there is none.
std::string person_with(session& sql, const std::string& credential) {
  const std::string hash = hash_of_token(credential);
  std::string person;
  sql << "SELECT person FROM browsers WHERE hash = :hash", into(person), use(hash);
  return sql.got_data() ? person : "";
}

void enrol(session& sql, const std::string& person, const std::string& credential, const std::string& user_agent) {
  const std::string hash = hash_of_token(credential);
  const std::string agent = displayable(user_agent.substr(0, 200));
  const long long now = unix_now_s();
  sql << "INSERT INTO browsers VALUES (:person, :hash, :now, :agent) ON CONFLICT DO NOTHING", use(person), use(hash),
      use(now), use(agent);
}

bool makes_owners(session& sql, const std::string& code_hash, const std::string& layout_id) {
  const long long now = unix_now_s();
  long long count = 0;
  if (layout_id.empty()) {
    sql << "SELECT COUNT(*) FROM place_codes WHERE hash = :hash AND expires > :now", into(count), use(code_hash),
        use(now);
  } else {
    sql << "SELECT COUNT(*) FROM codes WHERE hash = :hash AND layout = :layout AND expires > :now", into(count),
        use(code_hash), use(layout_id), use(now);
  }
  return count > 0;
}

/// Why `person` cannot take up `link`, or nothing. An outdated link can be taken up, since it may yet be renewed.
std::string why_not(session& sql, const Link& link, const std::string& person) {
  if (const Link::State state = link.state({}); state != Link::State::kActive) return why_closed(state);
  long long others = 0;
  sql << "SELECT COUNT(*) FROM guests WHERE link = :link AND person <> :person", into(others), use(link.id),
      use(person);
  return std::cmp_less(others, Access::kMaxGuests) ? "" : "Too many browsers have used this link. Ask for a new one.";
}

}  // namespace

Access::Access(const std::filesystem::path& data_folder, const std::string& database_url)
    : data_folder_(data_folder), database_(data_folder, database_url) {
  resume_revocations(*this);
}

std::string Access::layout_id(const std::filesystem::path& file) {
  const std::string path = file.empty() ? "" : std::filesystem::weakly_canonical(std::filesystem::absolute(file));
  std::string id = random_token();
  database_.write([&](session& sql) {
    sql << "INSERT INTO layouts VALUES (:id, :path) ON CONFLICT DO NOTHING", use(id), use(path);
    sql << "SELECT id FROM layouts WHERE path = :path", into(id), use(path);
  });
  return id;
}

std::map<std::string, std::string> Access::layouts() {
  std::map<std::string, std::string> paths;
  database_.read([&](session& sql) {
    std::string id;
    std::string path;
    soci::statement rows = (sql.prepare << "SELECT id, path FROM layouts", into(id), into(path));
    for (rows.execute(); rows.fetch();) paths[id] = path;
  });
  return paths;
}

std::optional<std::string> Access::path_of(const std::string& layout_id) {
  std::optional<std::string> found;
  database_.read([&](session& sql) {
    std::string path;
    sql << "SELECT path FROM layouts WHERE id = :id", into(path), use(layout_id);
    if (sql.got_data()) found = path;
  });
  return found;
}

std::vector<std::string> Access::owned_layouts(const Grant& grant) {
  Holdings holdings = holdings_of(database_, std::set{grant.person})[grant.person];
  holdings.standing = grant.standing;
  std::vector<std::string> ids;
  for (const auto& [id, path] : layouts()) {
    if (holdings.role(id, path) == Role::kOwner) ids.push_back(id);
  }
  return ids;
}

std::string Access::make_code(const std::string& layout_id, std::chrono::seconds life) {
  std::string code = random_token();
  const std::string hash = hash_of_token(code);
  const long long now = unix_now_s();
  const long long expires = now + life.count();
  database_.write([&](session& sql) {
    sql << "DELETE FROM codes WHERE expires <= :now", use(now);
    sql << "INSERT INTO codes VALUES (:hash, :layout, :expires)", use(hash), use(layout_id), use(expires);
  });
  return code;
}

std::string Access::make_library_code(const std::vector<std::string>& places, std::chrono::seconds life) {
  std::string code = random_token();
  const std::string hash = hash_of_token(code);
  const long long now = unix_now_s();
  const long long expires = now + life.count();
  database_.write([&](session& sql) {
    sql << "DELETE FROM place_codes WHERE expires <= :now", use(now);
    for (const std::string& place : places) {
      sql << "INSERT INTO place_codes VALUES (:hash, :place, :expires) ON CONFLICT DO NOTHING", use(hash), use(place),
          use(expires);
    }
  });
  return code;
}

std::string Access::layout_of_code(const std::string& code) {
  const std::string hash = hash_of_token(code);
  std::string id;
  database_.read([&](session& sql) {
    sql << "SELECT layout FROM codes WHERE hash = :hash UNION SELECT layout FROM links WHERE hash = :again", into(id),
        use(hash), use(hash);
    if (!sql.got_data()) id.clear();
  });
  return id;
}

Access::Trade Access::trade(const std::string& code, const std::string& layout_id, const Applicant& applicant,
                            const std::string& user_agent) {
  const std::optional<Identity>& identity = applicant.identity;
  if (applicant.must_sign_in && !identity) return {.refusal = "Sign in first, and then open the link again."};
  const std::string code_hash = hash_of_token(code);
  Trade trade;
  database_.write([&](session& sql) {
    trade = {};
    std::string person = identity ? person_of(*identity) : person_with(sql, applicant.credential);
    if (!makes_owners(sql, code_hash, layout_id)) {
      const std::vector<Link> links = Links::select(sql, layout_id, "hash = :value", code_hash);
      trade.refusal = links.empty() ? kUnknownCode : why_not(sql, links[0], person);
      if (!trade.refusal.empty()) return;
      trade.link_id = links[0].id;
    } else if (identity) {
      // They would stay an owner after leaving the group that they were trusted for.
      trade.refusal = "An owner's link opens nothing here: on this server, owners come from signing in.";
      return;
    }

    if (identity) {
      enrol(sql, person, random_token(), "Signed in as " + identity->user);
    } else if (person.empty()) {
      person = random_token(6);
      trade.credential = random_token();
      enrol(sql, person, trade.credential, user_agent);
    } else {
      trade.credential = applicant.credential;
    }

    if (!trade.link_id.empty()) {
      sql << "INSERT INTO guests VALUES (:person, :link) ON CONFLICT DO NOTHING", use(person), use(trade.link_id);
    } else if (!layout_id.empty()) {
      sql << "INSERT INTO owners VALUES (:person, :layout) ON CONFLICT DO NOTHING", use(person), use(layout_id);
    } else {
      sql << "INSERT INTO place_owners SELECT :person, place FROM place_codes WHERE hash = :hash ON CONFLICT DO "
             "NOTHING",
          use(person), use(code_hash);
    }
  });
  return trade;
}

Passes Access::passes(const Applicant& applicant, const std::string& layout_id) {
  const std::optional<std::string> path = path_of(layout_id);
  return path ? holdings_of(database_, applicant).passes(layout_id, *path) : Passes();
}

std::vector<Access::Browser> Access::browsers() {
  std::vector<Browser> all;
  database_.read([&](session& sql) {
    std::string person;
    long long owned = 0;
    long long created = 0;
    std::string user_agent;
    soci::statement rows =
        (sql.prepare << "SELECT person, (SELECT COUNT(*) FROM owners WHERE owners.person = browsers.person)"
                        " + (SELECT COUNT(*) FROM place_owners WHERE place_owners.person = browsers.person), created,"
                        " user_agent FROM browsers ORDER BY created",
         into(person), into(owned), into(created), into(user_agent));
    for (rows.execute(); rows.fetch();) all.push_back({person, owned > 0, created, user_agent});
  });
  return all;
}

void Access::revoke(const std::string& credential) {
  const std::string hash = hash_of_token(credential);
  database_.write([&](session& sql) { sql << "DELETE FROM browsers WHERE hash = :hash", use(hash); });
}

bool Access::revoke_browser(const std::string& browser_id) {
  bool found = false;
  database_.write([&](session& sql) {
    found = changes_a_row((sql.prepare << "DELETE FROM browsers WHERE person = :id", use(browser_id)));
  });
  return found;
}

void Access::revoke_all() {
  database_.write([&](session& sql) {
    sql << "DELETE FROM codes";
    sql << "DELETE FROM place_codes";
    sql << "DELETE FROM browsers";
    sql << "UPDATE tokens SET revoked = 1";
    sql << "UPDATE links SET revoked = 1";
  });
}

}  // namespace diecast
