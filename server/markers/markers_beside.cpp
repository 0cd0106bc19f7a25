#include "server/markers/markers_beside.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "layout/error.h"
#include "layout/markers/read_markers.h"
#include "layout/text.h"
#include "server/catalogue/file_kinds.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

/// Both are a `base_of_name`. Only a check's name may follow "_" or "-", since chip_v2.lyrdb is not about chip.gds.
bool is_named_after(std::string_view markers, std::string_view layout) {
  if (!markers.starts_with(layout)) return false;
  const std::string_view rest = markers.substr(layout.size());
  if (rest.empty() || rest.starts_with('.')) return true;
  if (!rest.starts_with('_') && !rest.starts_with('-')) return false;
  constexpr auto kChecks = std::to_array<std::string_view>({"drc", "lvs", "erc", "xor", "antenna", "density"});
  return std::ranges::count(kChecks, rest.substr(1, rest.find_first_of("._-", 1) - 1)) > 0;
}

}  // namespace

MarkersBeside::MarkersBeside(const fs::path& layout, Fence fence)
    : layout_(layout.empty() ? layout : fs::absolute(layout)), fence_(std::move(fence)) {
  // Roles go by folder, so a link may not bring in the markers of another that is served.
  std::error_code missing;
  fence_.folders = {canonical(layout_.parent_path(), missing)};
}

std::set<std::string> MarkersBeside::namesakes() const {
  const std::string own = base_of_name(layout_.filename().native());
  std::set<std::string> longer_layouts;
  std::set<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(layout_.parent_path(), error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const FileNameKind kind = kind_of_name(name);
    if (kind != FileNameKind::kLayout && kind != FileNameKind::kMarkers) continue;
    const std::string base = base_of_name(name);
    if (!is_named_after(base, own)) continue;
    if (kind == FileNameKind::kMarkers) paths.insert(entry->path());
    if (kind == FileNameKind::kLayout && base != own) longer_layouts.insert(base);
  }
  std::erase_if(paths, [&](const fs::path& path) {
    const std::string base = base_of_name(path.filename().native());
    return std::ranges::any_of(longer_layouts, [&](const std::string& other) { return is_named_after(base, other); });
  });
  return paths;
}

std::set<std::string> MarkersBeside::look() {
  constexpr int kReadings = 5;  // A folder's clock may be too coarse to show a second change.
  if (layout_.empty()) return {};
  const FileVersion::Stamp stamp = FileVersion(layout_.parent_path()).stamp();
  if (std::exchange(folder_stamp_, stamp) != stamp) readings_ = 0;
  if (readings_ < kReadings) {
    ++readings_;
    namesakes_ = namesakes();
  }
  std::set<std::string> present;
  for (const std::string& path : namesakes_) {
    if (present.size() == kMaxFiles) break;
    if (std::error_code missing; fs::is_regular_file(path, missing) && fence_.holds(path)) present.insert(path);
  }
  return present;
}

MarkerFile MarkersBeside::read(const std::string& path, const MarkerMemory& memory) const {
  MarkerFile file = unread_marker_file(path);
  std::vector<std::pair<std::string, std::string>> names;  // Guests are not told the server's paths.
  try {
    const fs::path waiver_path = waiver_file_of(path);
    names = {{displayable(waiver_path.native()), displayable(waiver_path.filename().native())},
             {displayable(path), file.name}};
    const FencedFile markers(fence_, path);
    names.emplace_back(markers.path() + ":", file.name + ":");
    std::optional<FencedFile> waivers;
    if (fence_.holds(waiver_path))
      names.emplace_back(waivers.emplace(fence_, waiver_path).path() + ":", names[0].second + ":");
    file.catalog = memory.read(
        [&](uint64_t max_bytes) { return read_markers(markers.path(), waivers ? waivers->path() : "", max_bytes); });
  } catch (const InputError& error) {
    file.problem = error.what();
    for (const auto& [whole, shown] : names) boost::replace_all(file.problem, whole, shown);
  }
  return file;
}

}  // namespace diecast
