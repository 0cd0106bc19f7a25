#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "server/base/fence.h"

namespace diecast {

/// A layout's file, as the disk has it.
struct FoundFile {
  std::string path;  ///< Canonical.
  uint64_t bytes = 0;
  int64_t changed_ns = 0;
  uint32_t mode = 0;
  bool by_link = false;
  uint64_t style = 0;  ///< Changes with the .lyp that it would take.

  /// The same on every machine that mounts the disk. `version` begins with the other.
  [[nodiscard]] std::string own_version() const;
  [[nodiscard]] std::string version() const;

  friend bool operator==(const FoundFile&, const FoundFile&) = default;
};

/// Nothing unless `path` leads to a regular file. The first leaves `style` out; the second reads the folder for it.
std::optional<FoundFile> look_at_file(const std::string& path);
std::optional<FoundFile> look_at_file_and_style(const std::string& path);

/// Remembers the layouts below a fence's folders, and keeps up with the disk by polling, since inotify misses what
/// other NFS hosts write. A folder is read again only if it has changed, and those far from any layout take turns to be
/// asked. Hidden folders are left out, and links to folders are not followed. Not thread-safe.
class FolderScan {
public:
  FolderScan(Fence fence, size_t max_layouts, size_t max_folders);

  /// Looks at the folders whose turn it is. With more new ones than a second is enough for, it is not `complete`, and
  /// the next pass goes on with those. Returns whether `files` has changed.
  bool pass(const std::stop_token& stop);

  /// Looks at every folder within those `places`, however long that takes. Returns the same.
  bool pass_within(const std::vector<std::string>& places, const std::stop_token& stop);

  [[nodiscard]] bool complete() const { return complete_; }

  /// After so many passes, every folder has had its turn.
  [[nodiscard]] size_t passes_per_round() const;

  /// In no set order, and a file once more for each link to it.
  [[nodiscard]] std::vector<FoundFile> files() const;

  [[nodiscard]] std::vector<std::string> notices() const;

private:
  using Clock = std::chrono::steady_clock;

  struct Folder {
    bool seen = false;
    bool near_layouts = false;  ///< It, or one below it, has held some.
    bool settled = false;       ///< It was read long enough after its last change for any other to show in `stamp`.
    int error = 0;
    std::array<int64_t, 3> stamp{};
    Clock::time_point stamp_seen;
    int64_t changed_unix_s = 0;
    std::vector<std::string> subfolders;  ///< Paths, sorted. The next two are names.
    std::vector<std::string> layouts;
    std::vector<std::string> styles;
    std::vector<FoundFile> files;
  };

  template <class Due>
  bool visit(const std::stop_token& stop, const Due& due);
  void look(const std::string& path, Folder& folder, size_t room);
  void set_subfolders(Folder& folder, std::vector<std::string> paths);
  void set_files(const std::string& path, Folder& folder, std::vector<FoundFile> files);

  const Fence fence_;
  const size_t max_layouts_;
  const size_t max_folders_;
  std::map<std::string, Folder> folders_;  // A folder comes before all that is below it.
  size_t turn_ = 0;
  bool complete_ = false;
  bool changed_ = false;
  bool too_many_layouts_ = false;
  bool too_many_folders_ = false;
};

}  // namespace diecast
