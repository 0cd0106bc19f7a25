#pragma once

#include <chrono>
#include <map>
#include <thread>

#include "server/base/file_version.h"
#include "server/base/write_watch.h"
#include "server/lobby/lobby.h"

namespace diecast {

/// Thrown from a `Progress`, to end a load that nobody waits for any more.
struct LoadAbandoned : std::exception {};

/// Guests may read a message, and need not know where the server keeps its files.
std::string without_folders(std::string message, const ChipOptions& options);

/// Loads a lobby's layout, and loads it again whenever its file or styles have changed and come to rest. A file that
/// its writer has closed, or that is small, need not rest if it reads whole: the readers refuse one that is cut short.
class Reloader {
public:
  struct Options {
    ChipOptions chip;
    /// Told each revision's hash, on the reloader's own thread.
    std::function<void(const std::string& sha256)> on_hashed;
    std::chrono::milliseconds period{500};  ///< Between looks. Files are at rest when three looks agree.
  };

  /// `lobby` must outlive the reloader.
  Reloader(Lobby& lobby, Options options) : lobby_(lobby), options_(std::move(options)) {}

  /// Loads the first revision, opens the lobby, and starts to watch.
  /// Throws `InputError`, and whatever `progress` throws.
  void open(const Progress& progress, const Encoders& encoders);

private:
  /// Of the layout, and of each style file.
  struct Stamps {
    FileVersion::Stamp layout{};
    std::map<std::filesystem::path, FileVersion::Stamp> styles;
    friend bool operator==(const Stamps&, const Stamps&) = default;
  };
  struct Hashes {
    std::string layout;
    std::map<std::filesystem::path, std::string> styles;
    friend bool operator==(const Hashes&, const Hashes&) = default;
  };

  enum class Outcome : uint8_t {
    kDone,
    kFailed,
    kPinned,     ///< Left until the pin is lifted.
    kOvertaken,  ///< The files changed again meanwhile.
  };

  Stamps look();
  static Hashes hash_styles(const Stamps& stamps);
  void watch(const std::stop_token& stop, Stamps handled);
  /// An early try tells nobody that it fails, since the file may be half written.
  Outcome catch_up(const Stamps& stamps, bool is_early, const std::stop_token& stop);
  std::shared_ptr<const Chip> load_beside_other_sides(const std::stop_token& stop);
  std::shared_ptr<const Chip> load(const std::stop_token& stop);

  Lobby& lobby_;
  const Options options_;
  WriteWatch writes_{options_.chip.file};
  FileVersion::Stamp folder_stamp_{};
  int listings_ = 0;  // Since that changed.
  std::vector<std::filesystem::path> style_files_;
  Hashes shown_;
  int64_t shown_bytes_ = 0;  ///< Of the layout.
  std::jthread watcher_;
};

}  // namespace diecast
