#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "layout/error.h"
#include "layout/markers/marker_set.h"
#include "layout/progress.h"
#include "layout/query/layout_index.h"

/// What changed from layout A, the old one, to layout B. Every position is in the space of B's top cell.
namespace diecast::diff {

struct LayerNumber {
  uint32_t layer = 0;
  uint32_t datatype = 0;
  friend auto operator<=>(const LayerNumber&, const LayerNumber&) = default;
};

struct Tops {
  CellIndex a = 0;
  CellIndex b = 0;
};

/// The cells to compare. An empty name stands for the cell that corresponds to the other side's. Throws `InputError`,
/// saying what to choose from, if a name is unknown or the top cells do not correspond.
Tops corresponding_tops(const Layout& a, std::string_view name_a, const Layout& b, std::string_view name_b);

/// The first few, quoted, for a message.
std::string list_names(std::span<const std::string> names);

struct Options {
  query::Xy offset_um;                   ///< Where A's origin lies in B.
  TransformIndex orientation = 0;        ///< How A is turned about that origin: one of the first eight transforms.
  std::vector<LayerNumber> layers;       ///< Empty for all.
  std::optional<query::Area> within_um;  ///< Nothing outside it is compared.
  double tolerance_um = 0;               ///< Differences no wider than this are dropped.
  /// The rectangles, and pairs of vertices, that the differences may take. Each needs about 60 bytes at the peak.
  /// Most of those that repeat count once.
  uint64_t max_pieces = 10'000'000;
  uint64_t max_flat_shapes = 2'000'000'000;  ///< That may have to be looked at one by one.
  size_t max_markers = 1'000'000;
  size_t max_labels = 10'000;
  Progress progress;
  std::stop_token stop;
};

struct LayerChange {
  Layer layer;
  double added_um2 = 0;
  double removed_um2 = 0;
  uint64_t regions = 0;  ///< Connected parts of the added and removed together. Touching at a corner connects.
  query::Area bounds_um;

  [[nodiscard]] double area_um2() const { return added_um2 + removed_um2; }
};

/// A cell below either top. One that differs only through the cells that it places is not listed.
struct CellChange {
  enum class Kind : uint8_t { kChanged, kAdded, kRemoved, kRenamed };
  Kind kind = Kind::kChanged;
  CellIndex in_a = kNone;
  CellIndex in_b = kNone;
  std::string name;      ///< In B, or in A if it was removed. Bytes as in the file.
  std::string old_name;  ///< If A knows it by another.
  bool shapes = false;   ///< These three say what changed in the cell itself.
  bool placements = false;
  bool labels = false;
  double copies = 0;  ///< Were the top cell flattened.
};

/// A label that only one side has at this place. One that was moved or reworded is listed twice.
struct LabelChange {
  bool added = false;
  LayerNumber layer;
  std::string text;  ///< Bytes as in the file.
  query::Xy at_um;
};

/// Immutable once made, and independent of the layouts that were compared.
struct Comparison {
  std::vector<LayerChange> layers;  ///< Those that differ, in order.
  /// What only B draws, and what only A draws. Each has one top cell, and exactly the `layers` above, in that order.
  /// Their unit is the common grid, to which crossings of slanted edges are rounded.
  std::shared_ptr<const Layout> added;
  std::shared_ptr<const Layout> removed;
  /// One for each region, in a rule for each layer with the subrules "added", "removed" and "changed". Past
  /// `max_markers` the layers share that number, and a warning of the set says so.
  MarkerSet markers;
  std::vector<CellChange> cells;
  std::vector<LabelChange> labels;
  bool more_labels = false;        ///< The search for labels ended at a limit.
  std::vector<std::string> notes;  ///< Such as that B looks like A moved. Safe to display.
  /// Top cells other than those compared that are not identical in both layouts. Bytes as in the files.
  std::vector<std::string> other_tops;

  /// Whether the same is drawn. Cells and labels do not count.
  [[nodiscard]] bool same() const { return layers.empty(); }
};

/// A limit of `Options` was passed. The message says what to try.
class TooLarge : public InputError {
public:
  using InputError::InputError;
};

/// The exact XOR of each layer, on the threads of the caller's oneTBB arena. Throws `InputError` and `query::Stopped`.
Comparison compare(const LayoutIndex& a, const LayoutIndex& b, Tops tops, const Options& options = {});

}  // namespace diecast::diff
