#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "renderer/kernel/format.h"
#include "renderer/scene/scene.h"

namespace diecast {

struct PagePlace {
  kernel::dvec2 origin_dbu;
  uint32_t level = 0;
  kernel::vec2 extent;  ///< In texels, within the cell's bounds.
};

/// Where the coarsest page of a cell lies.
PagePlace root_place(const SceneCell& cell);

/// The page at `origin_dbu` and `level` of a cell. Its extent is not positive if it lies outside the bounds.
PagePlace place_in(const SceneCell& cell, kernel::dvec2 origin_dbu, uint32_t level);

/// Of a page that is written.
PagePlace place_of(const Arena& arena, uint32_t page);

inline uint32_t plane_attribute(LayerIndex layer, uint32_t bucket) {
  return layer | (bucket << kernel::kBucketShift);
}

/// Stores planes, and shares those that it has met lately: wells, straps and pins repeat from page to page and from
/// layer to layer. Thread-safe.
class PlaneStore {
public:
  explicit PlaneStore(Arena& arena) : arena_(arena), recent_(1 << 16) {}

  /// Returns the plane's address.
  uint32_t store(std::span<const uint32_t> words);

private:
  Arena& arena_;
  std::vector<std::atomic<uint64_t>> recent_;  ///< By hash: a plane's size, and below it its address.
};

/// Writes the planes and the record of one page (see kernel/format.glsl).
///
/// A texel holds the coverage of its part within the cell's bounds. A thin cell therefore keeps its density, to the
/// full eight bits, in levels whose texels are far wider than it is.
class PageWriter {
public:
  PageWriter(Arena& arena, const PagePlace& place, PlaneStore& store) : arena_(arena), place_(place), store_(store) {}

  /// Adds a plane from what the kernel drew for the page's pixels, `stride` bytes a row.
  void add_drawn(uint32_t attr, const uint8_t* coverage, size_t stride);

  /// Returns the address of a page that has no children, or `kEmptyPage`.
  uint32_t finish() { return write_record({}); }

  /// The same for the page above these four, some of which may be empty.
  uint32_t finish_above(const std::array<uint32_t, 4>& quarters);

  /// The same with the planes of a page of another scene. `attributes` is by that scene's layers.
  uint32_t finish_as_copy(const Arena& other, uint32_t page, std::span<const uint32_t> attributes,
                          const std::array<uint32_t, 4>& quarters);

private:
  using Texels = std::array<uint8_t, size_t{kernel::kPageTexels} * kernel::kPageTexels>;

  void add_plane(uint32_t attr, const Texels& texels);
  uint32_t write_record(const std::array<uint32_t, 4>& children);

  Arena& arena_;
  PagePlace place_;
  PlaneStore& store_;
  std::vector<uint32_t> planes_;
};

}  // namespace diecast
