#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "server/base/file_version.h"

namespace diecast {

class Room;
class Seat;

/// Whether a room shows its file as it is now, and whether it is pinned against reload. Answers the service
/// `Reloading`, and tells every seat of each change. Thread-safe.
class Freshness {
public:
  /// The numbers are those of the protocol.
  enum class State : uint8_t { kCurrent = 1, kLoading, kWaiting, kFailed };

  /// Adds its routes to `room`, which must outlive it.
  explicit Freshness(Room& room);

  void set(State state, const std::string& detail = "", double fraction = 0);
  [[nodiscard]] bool pinned() const;

  /// The layout's file was like this when the room last showed it, was pinned against it or failed to read it.
  void set_handled(const FileVersion::Stamp& stamp);
  /// Whether `file` has changed since. It looks at the disk.
  [[nodiscard]] bool is_behind(const std::filesystem::path& file) const;
  /// Why the last reload failed. Empty if it did not.
  [[nodiscard]] std::string failure() const;

private:
  void tell(const Seat& seat) const;
  void tell_all() const;

  Room& room_;
  mutable std::mutex mutex_;
  State state_ = State::kCurrent;
  std::string detail_;
  double fraction_ = 0;
  bool pinned_ = false;
  std::optional<FileVersion::Stamp> handled_;
};

}  // namespace diecast
