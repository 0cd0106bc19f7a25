#pragma once

#include <filesystem>

// What the data folder's files and backups need of the disk. All but `hand_over` throw `InputError`.

namespace diecast {

/// With the sentence for `error`, which is an `errno`.
[[noreturn]] void fail_on(const std::filesystem::path& path, int error);

/// A file's contents, or a folder's names.
void sync_to_disk(const std::filesystem::path& path);

/// If root has made `path`, gives it to the owner of its folder. Or a command would shut the service's user out.
void hand_over(const std::filesystem::path& path);

/// Makes `folder` and those above it as far as they are missing, private, handed over and on disk.
void make_private_folders(const std::filesystem::path& folder);

/// A new private folder, which goes with this object.
class WorkFolder {
public:
  /// Some random letters are added to `stem`.
  explicit WorkFolder(const std::filesystem::path& stem);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::filesystem::path path;
};

}  // namespace diecast
