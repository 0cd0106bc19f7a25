#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <vector>

#include "server/chip/open_chip.h"
#include "server/codec/encoders.h"
#include "server/steering/inbox.h"
#include "server/stream/turnstile.h"

namespace diecast {

/// The clock of every stream, in seconds.
inline double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::chrono::steady_clock::time_point time_point_at(double seconds) {
  return std::chrono::steady_clock::time_point(
      std::chrono::ceil<std::chrono::steady_clock::duration>(std::chrono::duration<double>(seconds)));
}

size_t usable_cores();

/// What all streams of a room share. It must outlive them.
class Studio {
public:
  Studio(Encoders encoders, double patience_s) : encoders(std::move(encoders)), patience_s(patience_s) {}

  /// Runs `job` on a thread of its own, which the studio's destructor waits for. Thread-safe.
  void spawn(std::function<void()> job);

  const Encoders encoders;                    ///< After the last comes JPEG.
  const double patience_s;                    ///< A viewer who leaves a picture unacknowledged this long is closed.
  static inline std::atomic<int> videos = 0;  ///< How many share the processor, in all rooms.
  Turnstile followers_stills;

private:
  std::mutex mutex_;
  std::vector<std::future<void>> jobs_;
};

inline View view_of(CellIndex top, const Grid& grid) {
  return {.top = top, .dbu_per_px = grid.dbu_per_px, .orientation = grid.orientation};
}

/// It points into `subject`.
inline View view_of(const Subject& subject, const Grid& grid) {
  View view = view_of(subject.top_cell, grid);
  view.filter = &subject.filter;
  view.annexes = &subject.highlights;
  return view;
}
View view_of(Subject&& subject, const Grid& grid) = delete;

}  // namespace diecast
