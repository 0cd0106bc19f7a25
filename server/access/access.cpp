#include "server/access/access.h"

#include <soci/soci.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "layout/text.h"
#include "server/access/token.h"

namespace diecast {
namespace {

using soci::into;
using soci::session;
using soci::use;

/// Empty if there is none.
std::string person_with(session& sql, const std::string& credential) {
  const std::string hash = hash_of_token(credential);
  std::string person;
  sql << "SELECT person FROM browsers WHERE hash = :hash", into(person), use(hash);
  return sql.got_data() ? person : "";
}

std::string enrol(session& sql, const std::string& credential, const std::string& user_agent) {
  std::string person = random_token(6);
  const std::string hash = hash_of_token(credential);
  const std::string agent = displayable(user_agent.substr(0, 200));
  const long long now = unix_now_s();
  sql << "INSERT INTO browsers VALUES (:person, :hash, :now, :agent)", use(person), use(hash), use(now), use(agent);
  return person;
}

/// Why `person` cannot take up `link`, or nothing. An outdated link can be taken up, since it may yet be renewed.
std::string why_not(session& sql, const Link& link, const std::string& person) {
  if (const Link::State state = link.state({}); state != Link::State::kActive) return why_closed(state);
  long long others = 0;
  sql << "SELECT COUNT(*) FROM guests WHERE link = :link AND person <> :person", into(others), use(link.id),
      use(person);
  return std::cmp_less(others, Access::kMaxGuests) ? "" : "Too many browsers have used this link. Ask for a new one.";
}

Passes passes_in(session& sql, const std::string& person, const std::string& layout_id) {
  int owned = 0;
  sql << "SELECT COUNT(*) FROM owners WHERE person = :person AND layout = :layout", into(owned), use(person),
      use(layout_id);
  return {person, owned > 0,
          Links::select(sql, layout_id, "id IN (SELECT link FROM guests WHERE person = :value)", person)};
}

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

}  // namespace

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

std::vector<std::string> Access::owned_layouts(const std::string& person) {
  std::vector<std::string> ids;
  database_.read([&](session& sql) {
    std::string id;
    soci::statement rows = (sql.prepare << "SELECT layout FROM owners WHERE person = :person", into(id), use(person));
    for (rows.execute(); rows.fetch();) ids.push_back(id);
  });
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

Access::Trade Access::trade(const std::string& code, const std::string& layout_id, const std::string& credential,
                            const std::string& user_agent) {
  const std::string code_hash = hash_of_token(code);
  const long long now = unix_now_s();
  Trade trade;
  database_.write([&](session& sql) {
    std::string person = person_with(sql, credential);
    int owner_codes = 0;
    sql << "SELECT COUNT(*) FROM codes WHERE hash = :hash AND layout = :layout AND expires > :now", into(owner_codes),
        use(code_hash), use(layout_id), use(now);
    if (owner_codes == 0) {
      const std::vector<Link> links = Links::select(sql, layout_id, "hash = :value", code_hash);
      trade.refusal =
          links.empty() ? "That link has expired, or is for another layout." : why_not(sql, links[0], person);
      if (!trade.refusal.empty()) return;
      trade.link_id = links[0].id;
    }

    trade.credential = person.empty() ? random_token() : credential;
    if (person.empty()) person = enrol(sql, trade.credential, user_agent);
    if (trade.link_id.empty()) {
      sql << "INSERT INTO owners VALUES (:person, :layout) ON CONFLICT DO NOTHING", use(person), use(layout_id);
    } else {
      sql << "INSERT INTO guests VALUES (:person, :link) ON CONFLICT DO NOTHING", use(person), use(trade.link_id);
    }
  });
  return trade;
}

Passes Access::passes(const Applicant& applicant, const std::string& layout_id) {
  Passes passes;
  database_.read([&](session& sql) { passes = passes_in(sql, person_with(sql, applicant.credential), layout_id); });
  return passes;
}

Passes Access::passes_of_person(const std::string& person, const std::string& layout_id) {
  Passes passes;
  database_.read([&](session& sql) { passes = passes_in(sql, person, layout_id); });
  return passes;
}

std::vector<Access::Browser> Access::browsers() {
  std::vector<Browser> all;
  database_.read([&](session& sql) {
    std::string person;
    long long owned = 0;
    long long created = 0;
    std::string user_agent;
    soci::statement rows =
        (sql.prepare << "SELECT person, (SELECT COUNT(*) FROM owners WHERE owners.person = browsers.person), created,"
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
    soci::statement deletion = (sql.prepare << "DELETE FROM browsers WHERE person = :id", use(browser_id));
    deletion.execute(true);
    found = deletion.get_affected_rows() > 0;
  });
  return found;
}

void Access::revoke_all() {
  database_.write([&](session& sql) {
    sql << "DELETE FROM codes";
    sql << "DELETE FROM browsers";
    sql << "UPDATE links SET revoked = 1";
  });
}

void Access::announce(const std::string& url, const std::string& layout_id, const std::string& sha256) {
  const std::string host = host_name();
  const long long process = getpid();
  database_.write([&](session& sql) {
    // In a container, every run has the same process id.
    sql << "DELETE FROM servers WHERE host = :host AND (url = :url OR process = :process)", use(host), use(url),
        use(process);
    sql << "INSERT INTO servers VALUES (:host, :url, :process, :layout, :sha)", use(host), use(url), use(process),
        use(layout_id), use(sha256);
  });
}

std::vector<Access::RunningServer> Access::running_servers() {
  const std::string host = host_name();
  std::vector<RunningServer> running;
  database_.write([&](session& sql) {
    RunningServer server;
    long long process = 0;
    std::vector<long long> ended;
    soci::statement rows =
        (sql.prepare << "SELECT url, layout, path, sha256, process FROM servers JOIN layouts ON id = layout"
                        " WHERE host = :host ORDER BY url",
         into(server.url), into(server.layout_id), into(server.path), into(server.sha256), into(process), use(host));
    for (rows.execute(); rows.fetch();) {
      if (kill(static_cast<pid_t>(process), 0) == 0 || errno == EPERM) {
        running.push_back(server);
      } else {
        ended.push_back(process);
      }
    }
    for (const long long& id : ended)
      sql << "DELETE FROM servers WHERE host = :host AND process = :id", use(host), use(id);
  });
  return running;
}

}  // namespace diecast
