#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "server/access/grant.h"

namespace diecast {

class Room;

/// The files on their way to or from one seat, in memory. Thread-safe. A number that names no file throws `CallError`,
/// and so does adding more than the process allows all seats of one role together.
class FileTray {
public:
  /// Past this many, the oldest is dropped.
  static constexpr size_t kMaxFiles = 4;

  explicit FileTray(Role role) : role_(role) {}
  ~FileTray();
  FileTray(const FileTray&) = delete;
  FileTray& operator=(const FileTray&) = delete;

  /// Adds a file for the client to download, and returns its number.
  uint32_t offer(std::string bytes);

  /// Removes a file that the client has uploaded.
  std::string take(uint32_t file);

  /// Throws `CallError`, and drops the file, if the tray would then hold more than `limit_bytes`.
  void append(uint32_t file, std::string_view part, size_t limit_bytes);

  /// The next part of a file. Returns true if it is the last, and the file is then gone.
  bool next_part(uint32_t file, std::string& part);

private:
  struct File {
    std::string bytes;
    size_t sent_bytes = 0;
  };
  File& find(uint32_t file);
  void charge(size_t bytes) const;
  std::string remove(uint32_t file);

  const Role role_;
  std::mutex mutex_;
  std::map<uint32_t, File> files_;
  uint32_t last_file_ = 0;
};

/// For all that one seat has uploaded and not yet used.
size_t upload_limit_bytes(Role role);

/// Answers the service `Files`.
void add_file_routes(Room& room);

}  // namespace diecast
