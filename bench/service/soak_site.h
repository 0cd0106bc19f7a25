#pragma once

#include <optional>
#include <random>

#include "tests/cluster/rig/library_server.h"
#include "tests/support/test_postgres.h"

namespace diecast {

/// A server of a few small layouts, of which its memory takes only some.
struct SoakSite {
  struct Options {
    uint32_t layouts = 8;
    double scale = 0.03;
    uint64_t max_memory_mb = 20;
    std::string device = "cpu";
    bool postgresql = false;
  };

  struct Shelved {
    std::string name;
    std::string id;
    Holder guest;
    Holder vendor;  ///< Sees one cell.
  };

  explicit SoakSite(const Options& options);

  /// Replaces a file of the library at once.
  void write(const std::string& name, const std::string& bytes) const;

  const ScratchFolder folder;
  std::vector<std::string> revisions;  ///< Files that any of the layouts may become.
  std::string top_cell;
  std::optional<TestPostgres> database;
  std::optional<LibraryServer> server;
  Endpoint endpoint;
  Holder owner;
  std::vector<Shelved> layouts;  ///< Somebody stays in the first for the whole run.
  std::string corrupt_id;
  std::string huge_id;  ///< Too large for the budget.
};

/// Something that people or scripts do. It ends with nothing left open, and throws if the server does not do its part.
struct Episode {
  const char* name;
  void (*play)(const SoakSite& site, const SoakSite::Shelved& layout, std::mt19937& random);
};

const std::vector<Episode>& episodes();

}  // namespace diecast
