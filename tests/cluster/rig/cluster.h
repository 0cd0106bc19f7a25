#pragma once

#include <deque>

#include "tests/cluster/rig/library_server.h"
#include "tests/support/test_postgres.h"

namespace diecast {

/// Three servers of one folder behind HAProxy, as docker/haproxy.cfg sets it up, on one PostgreSQL.
class Cluster {
public:
  struct Options {
    size_t layouts = 1;          ///< Copies of `file`.
    std::filesystem::path file;  ///< Empty for the test chip.
    Arguments proxy_variables;
    std::string drain_s = "5";
  };

  /// Returns once the proxy has found all the servers ready.
  explicit Cluster(const Options& options);

  /// Waits until the proxy sends new viewers to exactly so many servers.
  void await_servers(int count) const;

  /// The server that the proxy now chooses for a layout.
  LibraryServer& home_of(const std::string& layout_id);
  LibraryServer& other_than(const LibraryServer& server);

  /// What all its programs have logged.
  std::string logs();

  const ScratchFolder folder;
  TestPostgres database;
  const ReservedPort port;
  const Endpoint endpoint{port.number()};
  const std::string url = "http://" + port.address() + "/";
  std::deque<LibraryServer> servers;
  Holder owner;
  std::vector<std::string> layout_ids;

private:
  const ReservedPort status_port_;
  std::unique_ptr<ChildProcess> proxy_;
};

}  // namespace diecast
