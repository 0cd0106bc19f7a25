#include "tests/cluster/rig/cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "layout/demo/gds_writer.h"
#include "tests/server/harness.h"

namespace diecast {
namespace {

constexpr int kServers = 3;

/// Differs from one run of a server to the next.
std::string name_of_server(const Endpoint& endpoint, const std::string& layout_id) {
  return fetch(endpoint, {"GET", "/healthz?layout=" + layout_id}).headers.at("diecast-server");
}

}  // namespace

Cluster::Cluster(const Options& options) {
  const std::filesystem::path library = folder.path() / "library";
  create_directory(library);
  for (size_t copy = 0; copy < options.layouts; ++copy) {
    if (options.file.empty()) {
      write_gds(test_chip().layout, library / fmt::format("chip{}.gds", copy));
    } else {
      copy_file(options.file, library / fmt::format("{}_{}", copy, options.file.filename().string()));
    }
  }
  Arguments variables = options.proxy_variables;
  variables.insert(variables.end(), {"PROXY_BIND=" + port.address(), "PROXY_STATUS=" + status_port_.address()});
  for (int number = 1; number <= kServers; ++number) {
    servers.emplace_back(Arguments{library, "--database", database.url(), "--public-url", url, "--uploads",
                                   folder.path() / "uploads", "--drain", options.drain_s});
    variables.push_back(fmt::format("PROXY_SERVER_{}={}", number, servers.back().port.address()));
  }
  std::string code;
  for (const LibraryServer& server : servers) code = server.code();
  proxy_ = std::make_unique<ChildProcess>(
      Arguments{"/usr/sbin/haproxy", "-db", "-f", DIECAST_SOURCE_FOLDER "/docker/haproxy.cfg"}, variables);
  await_servers(kServers);
  owner = Holder::trading(endpoint, code);
  for (const auto& [name, id] : owner.layout_ids(endpoint)) layout_ids.push_back(id);
}

void Cluster::await_servers(int count) const {
  await(fmt::format("HAProxy has {} servers", count), [&] {
    const std::string metrics = fetch({status_port_.number()}, {"GET", "/metrics?scope=backend"}).body;
    return std::ranges::all_of(std::array{"sockets", "requests"}, [&](const char* backend) {
      const std::string line = fmt::format("haproxy_backend_active_servers{{proxy=\"{}\"}} {}\n", backend, count);
      return metrics.find(line) != std::string::npos;
    });
  });
}

LibraryServer& Cluster::home_of(const std::string& layout_id) {
  const std::string chosen = name_of_server(endpoint, layout_id);
  for (LibraryServer& server : servers) {
    try {
      if (name_of_server(server.endpoint, layout_id) == chosen) return server;
    } catch (const std::exception&) {
      continue;  // It is down.
    }
  }
  throw std::runtime_error("the proxy has chosen none of the servers");
}

LibraryServer& Cluster::other_than(const LibraryServer& server) {
  return servers[&server == &servers[0] ? 1 : 0];
}

std::string Cluster::logs() {
  std::string text = "HAProxy:\n" + proxy_->out() + proxy_->err();
  for (LibraryServer& server : servers) text += server.port.address() + ":\n" + server.process().err();
  return text;
}

}  // namespace diecast
