#pragma once

#include <filesystem>
#include <thread>

#include "server/markers/marker_desk.h"
#include "server/markers/markers_beside.h"

namespace diecast {

class Room;

/// Keeps a desk supplied, on a thread of its own: with the files of `--markers` or beside a library's layout, again
/// whenever they change, and with the files and decisions in the database, which other processes may change too.
/// Thread-safe.
class MarkerFeeds {
public:
  /// In all of a layout's sets together, past which an upload is refused.
  static constexpr size_t kMaxMarkersInRoom = 20'000'000;

  /// While the room's `file_is_ahead`, a changed file is not read. The room must outlive the feeds.
  MarkerFeeds(std::shared_ptr<MarkerDesk> desk, const Room& room);

  /// Call it once the layout has loaded, which has the first claim on memory and processors. Later calls do nothing.
  void start();

  /// Reads, stores and shows an uploaded file, and returns its id. Throws `CallError`.
  uint64_t add(const std::string& name, const std::string& person, std::string_view bytes,
               std::string_view waiver_bytes, const std::function<void()>& before_storing);
  void remove(uint64_t id);

private:
  /// The sizes and times of a file and of its waiver file.
  using Version = std::array<std::pair<uintmax_t, std::filesystem::file_time_type>, 2>;

  struct Watched {
    std::string path;
    bool beside = false;
    std::optional<Version> seen;
    int looks_alike = 0;
    int looks_missing = 0;
    std::optional<Version> read;
    std::shared_ptr<const MarkerCatalog> last_good;
  };

  void run(const std::stop_token& stop);
  void look_beside(bool first);
  void look_at(Watched& watched, const MarkerMemory& memory);
  void look_at_stored(const MarkerMemory& memory);

  std::shared_ptr<MarkerDesk> desk_;
  StoredMarkerFiles stored_;
  const std::atomic<bool>& hold_back_;
  MarkersBeside beside_;
  std::vector<Watched> watched_;
  std::mutex storing_;  ///< Keeps the desk's stored files in step with the database's.
  std::jthread thread_;
};

}  // namespace diecast
