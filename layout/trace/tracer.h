#pragma once

#include <memory>
#include <stop_token>

#include "layout/query/element.h"
#include "layout/tech/connectivity.h"

namespace diecast {

class LayoutIndex;

namespace trace {
struct Plan;
}

/// Where somebody points. All positions and lengths here are in database units of the top cell.
struct Probe {
  query::Xy at;
  /// The drawn layers to try, in this order. One of labels or pins stands for the conductor that it marks, and one that
  /// does not conduct is passed over. Empty tries every conductor, from the top of the stack down.
  std::vector<LayerIndex> layers;
  double reach_dbu = 0;  ///< If nothing lies under the point, the nearest conductor within this distance is taken.
};

/// A point on a conductor. As a `Probe` with that one layer, it finds the same net again.
struct Foothold {
  query::Xy at;
  LayerIndex layer = 0;
  uint32_t conductor = 0;  ///< Into `Tracer::conductors`.
};

struct TraceOptions {
  static constexpr uint64_t kDefaultMostShapes = 2'000'000;

  /// The trace ends, incomplete, when it has come across so many. A polygon counts once for each of the trapezoids that
  /// it is cut into, here and in all counts below. Each takes about 160 bytes until the trace ends.
  uint64_t most_shapes = kDefaultMostShapes;
  std::stop_token stop;
  std::function<void(uint64_t shapes_found)> progress;  ///< May be empty. Called every few milliseconds.
};

/// The texts of one instance that lie on a net and have the same words.
struct NetLabel {
  std::string text;      ///< Like the other strings, safe to display.
  uint32_t depth = 0;    ///< 0 in the top cell.
  CellIndex cell = 0;    ///< That holds the text.
  std::string instance;  ///< The way down to it, such as "core/u42". Cell names stand in for instances without names.
  LayerIndex layer = 0;
  query::Xy at;  ///< Of one of them.
};

struct NetLayer {
  uint32_t conductor = 0;  ///< Into `Tracer::conductors`.
  LayerIndex layer = 0;    ///< The first drawn layer of its expression, which it is drawn and reported as.
  double area_um2 = 0;     ///< With overlaps counted once, and without what the expression subtracts.
  uint64_t shapes = 0;
};

struct Net {
  static constexpr size_t kMostLabels = 10'000;

  Foothold start;
  /// False if the limit ended the trace. Then all else describes only the part that was found, nearest the start.
  bool complete = true;
  /// The different texts at the highest level that has any; the commonest first, which is `name`. Several deserve a
  /// note.
  std::vector<std::string> names;
  bool names_clash = false;  ///< Some of them lie in one instance, so they are not just the pins that the net joins.
  /// Highest first, each text once an instance. Those below the depth of the first are instance pins.
  std::vector<NetLabel> labels;
  uint64_t label_count = 0;      ///< More than `labels` holds, past `kMostLabels`.
  std::vector<NetLayer> layers;  ///< In the order of the conductors.
  uint64_t shapes = 0;
  query::Area bounds;
  uint64_t fingerprint = 0;               ///< The same for a complete net from wherever it is traced.
  std::shared_ptr<const Layout> drawing;  ///< Fit to be an annex: one top cell, with layers numbered like the chip's.

  /// Empty if it has no label.
  [[nodiscard]] std::string name() const { return names.empty() ? std::string() : names.front(); }
  /// Whether the point lies on its drawing. Takes time for each shape of that layer.
  [[nodiscard]] bool holds(const Foothold& foothold) const;
};

/// A stretch of a path on one conductor and in one instance. Each wire that it runs along starts another.
struct PathLeg {
  uint32_t conductor = 0;
  LayerIndex layer = 0;
  std::vector<query::Xy> points;  ///< From where it enters the conductor to where it leaves. At least one.
  std::string instance;           ///< Where its first shape lies, as in `NetLabel`. Empty in the top cell.
};

struct NetPath {
  enum class Outcome : uint8_t {
    kConnected,
    kSeparate,   ///< Certainly on different nets.
    kUndecided,  ///< The limit came first.
  };

  Outcome outcome = Outcome::kSeparate;
  Foothold from;
  Foothold to;
  // The rest is set only if they are connected.
  std::vector<PathLeg> legs;
  double length_dbu = 0;
  query::Area bounds;
  std::shared_ptr<const Layout> drawing;  ///< The shapes on the way, as in `Net`.
};

/// Follows conductors through vias and hierarchy. Shapes that touch are joined, even at a corner. Cheap to make,
/// immutable and thread-safe; `index` must outlive it. A trace runs on the calling thread, and may throw
/// `query::Stopped`.
class Tracer {
public:
  /// Throws `InputError` if the connectivity is empty or faulty, or mentions no layer of the layout.
  Tracer(const LayoutIndex& index, CellIndex top, const Connectivity& connectivity);

  [[nodiscard]] const std::vector<Conductor>& conductors() const;

  /// A point inside the conductor that the probe finds.
  [[nodiscard]] std::optional<Foothold> locate(const Probe& probe, const std::stop_token& stop = {}) const;

  /// These throw `InputError`, saying what to do, for a point with no conductor.
  [[nodiscard]] Net trace(const Probe& probe, const TraceOptions& options = {}) const;
  /// A short way from one point to the other.
  [[nodiscard]] NetPath connect(const Probe& from, const Probe& to, const TraceOptions& options = {}) const;

private:
  std::shared_ptr<const trace::Plan> plan_;
};

}  // namespace diecast
