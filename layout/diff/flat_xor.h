#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "layout/diff/suspects.h"

namespace diecast::diff {

class Tile;

using query::kEverywhere;
/// Differences have coordinates of 32 bits.
constexpr Area kReachable{-0x1p31 + 2, -0x1p31 + 2, 0x1p31 - 2, 0x1p31 - 2};

struct FlatJob {
  const Grid& grid;
  std::array<Posed, 2> cells;  ///< On the grid, and turned only by quarters. A cell of `kNone` draws nothing.
  Area within = kEverywhere;
  double tolerance = 0;
  uint64_t max_pieces = 0;
  uint64_t max_figures = 0;  ///< To look at. A crowded tile is given up and read again in parts.
  std::stop_token stop;
  std::function<void(double fraction)> progress;
};

enum class Outcome : uint8_t { kComplete, kTooManyPieces, kTooManyFigures, kTooFar };

/// Compares what two cells draw at suspects as if they were flat, a tile at a time, and holds all that work to the
/// job's limits. Thread-safe.
class Tiler {
public:
  explicit Tiler(const FlatJob& job) : job_(job) {}

  /// The differences within `limit`, as far as it came, which are `share` of the job. Shapes are compared in parallel.
  /// Throws `query::Stopped`.
  Findings compare(Channel channel, const Area& limit, const std::vector<Suspect>& suspects, double share);

  /// These count against the limits, and return whether the job goes on.
  bool spend_figures(uint64_t count);
  bool spend_pieces(uint64_t count);
  void advance(double share);
  [[nodiscard]] Outcome outcome() const { return outcome_; }

private:
  struct Harvest {
    Channel channel;
    Findings findings;
    std::mutex mutex;
  };

  void cover(Harvest& harvest, const Area& limit, const std::vector<Suspect>& all, double share, bool sparse);
  bool settle(Harvest& harvest, std::span<Tile> tiles, size_t most_weight);
  void give_up(Outcome outcome);

  const FlatJob& job_;
  std::atomic<Outcome> outcome_ = Outcome::kComplete;
  std::atomic<uint64_t> figures_ = 0;
  std::atomic<uint64_t> pieces_ = 0;
  std::atomic<double> done_ = 0;
};

/// Calls `work` for each channel of labels, in order, or for each of shapes, in parallel.
void for_each_channel(const Suspects& suspects, bool labels,
                      const std::function<void(Channel, const Suspects::List&, double share)>& work);

struct FlatResult {
  Outcome outcome = Outcome::kComplete;
  std::map<Channel, Findings> channels;  ///< Those that differ, as far as it came.
};

/// Each has a `Tiler` compare all suspects of its kind. They throw `query::Stopped`.
FlatResult compare_shapes(const FlatJob& job, const Suspects& suspects);
FlatResult compare_labels(const FlatJob& job, const Suspects& suspects);

}  // namespace diecast::diff
