#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "layout/markers/marker_catalog.h"

namespace diecast {

class MarkerMap;
class Residents;

/// Keeps markers within a server's `--max-memory`: what it returns counts for as long as it is held. Without residents,
/// as on the command line, there is no limit.
struct MarkerMemory {
  /// Idle rooms leave if `reader` wants more than is free. Throws what it does, `MemoryError`, and `query::Stopped`.
  [[nodiscard]] std::shared_ptr<const MarkerCatalog> read(
      const std::function<MarkerSet(uint64_t max_bytes)>& reader) const;

  /// These never wait. The first throws `MemoryError`, where the second gives a map that has that for its `problem`.
  [[nodiscard]] std::shared_ptr<const MarkerCatalog> keep(MarkerSet set) const;
  [[nodiscard]] std::shared_ptr<const MarkerMap> keep(std::shared_ptr<const MarkerMap> map) const;

  Residents* residents = nullptr;
  std::stop_token stop;
};

}  // namespace diecast
