#include "server/markers/marker_memory.h"

#include <string>
#include <utility>

#include "layout/markers/marker_limits.h"
#include "layout/markers/marker_map.h"
#include "layout/memory_error.h"
#include "layout/query/pace.h"
#include "server/chip/residents.h"

namespace diecast {
namespace {

template <class Thing>
std::shared_ptr<const Thing> counted(std::shared_ptr<const void> count, const std::shared_ptr<const Thing>& thing) {
  return {std::make_shared<decltype(std::pair(count, thing))>(std::move(count), thing), thing.get()};
}

}  // namespace

std::shared_ptr<const MarkerCatalog> MarkerMemory::read(
    const std::function<MarkerSet(uint64_t max_bytes)>& reader) const {
  if (residents == nullptr) return keep(reader(kAnyMarkerBytes));
  // The room that leaves may be their own.
  const Progress go_on = [&](std::string_view /*stage*/, double /*fraction*/) {
    if (stop.stop_requested()) throw query::Stopped();
  };
  std::shared_ptr<const MarkerCatalog> catalog;
  residents->admit_markers(go_on, [&](uint64_t max_bytes) { catalog = keep(reader(max_bytes)); });
  return catalog;
}

std::shared_ptr<const MarkerCatalog> MarkerMemory::keep(MarkerSet set) const {
  std::shared_ptr<const void> count = residents == nullptr ? nullptr : residents->count_markers(shown_bytes(set));
  return counted(std::move(count), std::make_shared<const MarkerCatalog>(std::move(set)));
}

std::shared_ptr<const MarkerMap> MarkerMemory::keep(std::shared_ptr<const MarkerMap> map) const {
  if (residents == nullptr) return map;
  try {
    return counted(residents->count_markers(map->link_bytes()), map);
  } catch (const MemoryError& error) {
    const auto empty = std::make_shared<MarkerMap>();
    empty->problem = std::string("At all the placements of their cells, ") + error.what() + '.';
    return empty;
  }
}

}  // namespace diecast
