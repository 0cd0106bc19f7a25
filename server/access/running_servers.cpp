#include <soci/soci.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "server/access/access.h"

namespace diecast {
namespace {

using soci::into;
using soci::session;
using soci::use;

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

/// By its address or its process. In a container, every run has the same process id.
void forget_server(session& sql, const std::string& host, const std::string& url, long long process) {
  for (const char* table : {"servers", "libraries"}) {
    sql << "DELETE FROM " << table << " WHERE host = :host AND (url = :url OR process = :process)", use(host), use(url),
        use(process);
  }
}

}  // namespace

void Access::announce(const std::string& url, const std::string& layout_id, const std::string& sha256) {
  const std::string host = host_name();
  const long long process = getpid();
  const auto record = [=](session& sql) {
    forget_server(sql, host, url, process);
    sql << "INSERT INTO servers VALUES (:host, :url, :process, :layout, :sha) ON CONFLICT DO NOTHING", use(host),
        use(url), use(process), use(layout_id), use(sha256);
  };
  database_.write_or_queue({"the revision on show", record});
}

void Access::announce_library(const std::string& url, const std::vector<std::string>& places) {
  const std::string host = host_name();
  const long long process = getpid();
  database_.write([&](session& sql) {
    forget_server(sql, host, url, process);
    for (const std::string& place : places) {
      sql << "INSERT INTO libraries VALUES (:host, :url, :process, :place) ON CONFLICT DO NOTHING", use(host), use(url),
          use(process), use(place);
    }
  });
}

std::vector<Access::RunningServer> Access::running_servers() {
  const std::string host = host_name();
  std::vector<RunningServer> running;
  database_.write([&](session& sql) {
    running.clear();
    RunningServer row;
    long long process = 0;
    std::vector<long long> ended;
    soci::statement rows =
        (sql.prepare << "SELECT url, layout, path, sha256, process FROM servers JOIN layouts ON id = layout"
                        " WHERE host = :host UNION ALL"
                        " SELECT url, '', place, '', process FROM libraries WHERE host = :again ORDER BY 1, 3",
         into(row.url), into(row.layout_id), into(row.path), into(row.sha256), into(process), use(host), use(host));
    for (rows.execute(); rows.fetch();) {
      if (kill(static_cast<pid_t>(process), 0) != 0 && errno != EPERM) {
        ended.push_back(process);
      } else if (!row.layout_id.empty()) {
        running.push_back(row);
      } else {
        if (running.empty() || running.back().url != row.url) running.push_back({row.url});
        running.back().places.push_back(row.path);
      }
    }
    for (const long long id : ended) forget_server(sql, host, "", id);
  });
  return running;
}

}  // namespace diecast
