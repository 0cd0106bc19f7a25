#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "server/chip/residents.h"
#include "server/codec/h264_encoder.h"

namespace diecast {

class Access;
class Catalogue;
class Lobby;
struct Listed;

/// The layouts that a server has open. Each is loaded once, when somebody first asks for it, and leaves when it has
/// been idle for long or its memory is needed. Thread-safe.
class Rooms {
public:
  struct Options {
    ChipOptions chip;  ///< How every layout is opened. The file is filled in.
    std::shared_ptr<Residents> residents = std::make_shared<Residents>();
    std::shared_future<std::vector<EncoderRow>> encoders;
    size_t max_viewers = 128;  ///< In each room.
    size_t max_total_viewers = 1024;
    std::chrono::milliseconds idle_life = std::chrono::minutes(30);
    std::chrono::milliseconds reload_period{500};
    std::vector<std::string> marker_files;
    std::string compare_folder;
    std::string address;  ///< The server's URL.
  };

  /// What has happened since the start.
  struct Counts {
    uint64_t loaded = 0;
    uint64_t failed = 0;
    uint64_t left = 0;
    double loading_s = 0;
  };

  /// The first two must outlive this, and this every lobby that it hands out.
  Rooms(Access& access, Catalogue& catalogue, Options options);
  /// With only `lobby`, which its owner opens.
  Rooms(Access& access, Catalogue& catalogue, Lobby& lobby);
  ~Rooms();

  /// The layout's lobby, which starts to load if it was not open. The room is in use while the pointer is held. Null if
  /// the layout is not served. Only for an applicant who has been checked. Waits and throws as `Catalogue` does.
  std::shared_ptr<Lobby> open(const std::string& layout_id);

  /// For a layout that has been deleted: it leaves, and its viewers are sent away.
  void close(const std::string& layout_id);

  /// In a library, the layout leaves now unless it is in use.
  void close_if_idle(const std::string& layout_id);

  [[nodiscard]] bool is_open(const std::string& layout_id) const;

  /// Those that are open or loading. This is no use of them, and delays their leaving: do not keep the pointers.
  [[nodiscard]] std::vector<std::shared_ptr<Lobby>> lobbies() const;

  [[nodiscard]] size_t viewer_count() const;
  [[nodiscard]] bool is_full() const;
  [[nodiscard]] Counts counts() const;
  [[nodiscard]] Residents& residents() const;

  /// How a layout of the catalogue is read.
  [[nodiscard]] ChipOptions reading(const Listed& layout) const;

  // Set these before any room opens. They are called on a room's own threads, with no lock held.

  /// Before the layout is read.
  std::vector<std::function<void(Lobby&)>> on_opening;
  /// As often as a `Progress` is, during the first load.
  std::function<void()> on_progress;
  /// With the reason, if the first load has failed.
  std::function<void(std::exception_ptr)> on_failed;
  /// For each revision, once its hash is known.
  std::vector<std::function<void(Lobby&, const std::string& sha256)>> on_hashed;

private:
  struct Tenant;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
