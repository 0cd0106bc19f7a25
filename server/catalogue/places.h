#pragma once

#include <map>

#include "server/catalogue/catalogue.h"

namespace diecast {

/// Whether these files and folders, as typed, are served as a library rather than as a single layout.
bool makes_a_library(const std::vector<std::string>& places);

/// What a server was told to serve. Immutable.
struct Places {
  /// Makes a library's upload folder. Throws `InputError`.
  explicit Places(const Catalogue::Options& options);

  /// `Listed::folder` for a canonical path.
  [[nodiscard]] std::string folder_shown(const std::string& path) const;

  bool is_library = false;
  std::vector<std::string> all;              ///< Canonical, as is all below.
  std::map<std::string, std::string> files;  ///< Each with how it was typed.
  std::string upload_folder;
  Fence fence;

private:
  void add_upload_folder(const std::string& typed);
  void name_roots();

  /// The folders that no other holds, and before them that of uploads, each with its name to show.
  std::vector<std::pair<std::filesystem::path, std::string>> roots_;
};

}  // namespace diecast
