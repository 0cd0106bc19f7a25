#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "server/storage/engine.h"

// A library's uploads within a backup, in two tables that no live database has. All here throws `InputError`.

namespace diecast {

/// Where a library keeps uploads.
struct UploadPlace {
  std::filesystem::path folder;  ///< Empty for none.
  bool is_usual = true;          ///< It is the data folder's, and so goes wherever that does.
};

struct UploadTally {
  size_t files = 0;
  std::vector<std::filesystem::path> set_aside;  ///< The new names of other files that were in their places.
};

/// Adds the regular files below the folder, which is canonical, but for those that are still arriving.
UploadTally save_uploads(const UploadPlace& place, Engine& backup);

/// Where they were. Nothing if `backup` holds none, or is from before backups did.
std::optional<UploadPlace> place_of_saved_uploads(Engine& backup);

/// Each file appears whole in `folder`, which is canonical. None that is there is lost, so this can be repeated.
UploadTally unpack_uploads(Engine& backup, const std::filesystem::path& folder);

}  // namespace diecast
