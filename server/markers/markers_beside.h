#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "server/base/fence.h"
#include "server/base/file_version.h"
#include "server/markers/marker_file.h"

namespace diecast {

/// The marker files that lie beside a library's layout and are named after it: for chip.gds, such as chip.lyrdb,
/// chip.antenna.results and chip_drc.lyrdb. One that is named after another layout too goes to the longer name.
/// Not thread-safe.
class MarkersBeside {
public:
  static constexpr size_t kMaxFiles = 32;

  /// An empty `layout` has none. Without a fence, links may not lead out of its folder.
  MarkersBeside(const std::filesystem::path& layout, Fence fence);

  /// Those that are there now. The folder is read only after it has changed.
  std::set<std::string> look();

  /// As `read_marker_file`, with the file and its waivers held within the fence.
  [[nodiscard]] MarkerFile read(const std::string& path, const MarkerMemory& memory) const;

private:
  [[nodiscard]] std::set<std::string> namesakes() const;

  const std::filesystem::path layout_;
  Fence fence_;
  FileVersion::Stamp folder_stamp_{};
  int readings_ = 0;  // Since that changed.
  std::set<std::string> namesakes_;
};

}  // namespace diecast
