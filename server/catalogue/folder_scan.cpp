#include "server/catalogue/folder_scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <memory>
#include <utility>

#include "layout/text.h"
#include "server/catalogue/file_kinds.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kQuietFoldersPerPass = 2000;
constexpr int64_t kLivelyS = 3600;  ///< A folder that has changed since is asked in every pass.
constexpr auto kCoarsestClock = 2s;

using OpenFolder = std::unique_ptr<DIR, int (*)(DIR*)>;

/// Opening makes an NFS client ask its server.
OpenFolder open_folder(const std::string& path) {
  return {opendir(path.c_str()), closedir};
}

std::string joined(const std::string& folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
}

int64_t nanoseconds(int64_t seconds, int64_t rest) {
  return static_cast<int64_t>(static_cast<uint64_t>(seconds) * 1'000'000'000 + rest);
}

/// Whatever kind of file it is, and never from NFS's cache.
std::optional<FoundFile> status_of(int folder, const std::string& name, int flags) {
  struct statx status{};
  constexpr unsigned kWanted = STATX_TYPE | STATX_MODE | STATX_SIZE | STATX_MTIME;
  if (statx(folder, name.c_str(), flags | AT_STATX_FORCE_SYNC, kWanted, &status) != 0) return std::nullopt;
  return FoundFile{"", status.stx_size, nanoseconds(status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec),
                   status.stx_mode};
}

struct FolderEntries {
  std::vector<std::string> subfolders;
  std::vector<std::string> layouts;
  std::vector<std::string> styles;
};

FolderEntries read_entries(DIR* folder) {
  FolderEntries entries;
  while (const dirent* entry = readdir(folder)) {
    const std::string name = entry->d_name;
    if (name.starts_with('.')) continue;
    const auto status =
        entry->d_type == DT_UNKNOWN ? status_of(dirfd(folder), name, AT_SYMLINK_NOFOLLOW) : std::nullopt;
    if (entry->d_type == DT_DIR || (status && S_ISDIR(status->mode))) {
      entries.subfolders.push_back(name);
    } else if (const FileNameKind kind = kind_of_name(name); kind == FileNameKind::kLayout) {
      entries.layouts.push_back(name);
    } else if (kind == FileNameKind::kStyle) {
      entries.styles.push_back(name);
    }
  }
  for (auto* names : {&entries.subfolders, &entries.layouts, &entries.styles}) std::ranges::sort(*names);
  return entries;
}

/// The versions of one folder's .lyp files.
class StyleVersions {
public:
  StyleVersions(DIR* folder, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const std::optional<FoundFile> file = status_of(dirfd(folder), name, 0);
      if (file) by_base_[base_of_name(base_of_name(name))] += file->bytes + static_cast<uint64_t>(file->changed_ns);
    }
  }

  /// Of its namesakes, or else of the only one.
  [[nodiscard]] uint64_t for_layout(const std::string& name) const {
    if (by_base_.size() <= 1) return by_base_.empty() ? 0 : by_base_.begin()->second;
    const auto found = by_base_.find(base_of_name(name));
    return found == by_base_.end() ? 0 : found->second;
  }

private:
  std::map<std::string, uint64_t> by_base_;
};

std::optional<FoundFile> follow_link(const Fence& fence, const std::string& path) {
  std::error_code dangling;
  const fs::path target = fs::canonical(path, dangling);
  std::optional<FoundFile> file = fence.encloses(target) ? look_at_file(target) : std::nullopt;
  if (file) file->by_link = true;
  return file;
}

}  // namespace

std::string FoundFile::own_version() const {
  return fmt::format("{:x}-{:x}-{:x}-", bytes, static_cast<uint64_t>(changed_ns), mode);
}

std::string FoundFile::version() const {
  return fmt::format("{}{:x}", own_version(), style);
}

std::optional<FoundFile> look_at_file(const std::string& path) {
  std::optional<FoundFile> file = status_of(AT_FDCWD, path, 0);
  if (!file || !S_ISREG(file->mode)) return std::nullopt;
  file->path = path;
  return file;
}

std::optional<FoundFile> look_at_file_and_style(const std::string& path) {
  const OpenFolder folder = open_folder(fs::path(path).parent_path());
  std::optional<FoundFile> file = look_at_file(path);
  if (file && folder) {
    file->style = StyleVersions(folder.get(), read_entries(folder.get()).styles).for_layout(fs::path(path).filename());
  }
  return file;
}

FolderScan::FolderScan(Fence fence, size_t max_layouts, size_t max_folders)
    : fence_(std::move(fence)), max_layouts_(max_layouts), max_folders_(max_folders) {
  for (const fs::path& root : fence_.folders) {
    if (fence_.encloses(root)) folders_[root].near_layouts = true;
  }
}

template <class Due>
bool FolderScan::visit(const std::stop_token& stop, const Due& due) {
  size_t layouts = 0;
  changed_ = too_many_layouts_ = false;
  for (auto& [path, folder] : folders_) {  // Only entries further on are added and erased.
    if (stop.stop_requested()) break;
    const size_t room = max_layouts_ - std::min(max_layouts_, layouts);
    if (due(path, folder) || folder.files.size() > room) look(path, folder, room);
    too_many_layouts_ |= folder.layouts.size() > room;
    layouts += folder.files.size();
  }
  complete_ = std::ranges::all_of(folders_, [](const auto& entry) { return entry.second.seen; });
  too_many_folders_ &= folders_.size() >= max_folders_;
  return changed_;
}

bool FolderScan::pass(const std::stop_token& stop) {
  const bool catching_up = !complete_;
  const size_t turns = passes_per_round();
  const int64_t lively_since = std::time(nullptr) - kLivelyS;
  Clock::time_point end = Clock::time_point::max();
  ++turn_;
  return visit(stop, [&](const std::string& path, const Folder& folder) {
    if (!folder.seen) {
      end = std::min(end, Clock::now() + 1s);
      return Clock::now() < end;
    }
    return !catching_up && (folder.near_layouts || folder.changed_unix_s > lively_since ||
                            std::hash<std::string>()(path) % turns == turn_ % turns);
  });
}

bool FolderScan::pass_within(const std::vector<std::string>& places, const std::stop_token& stop) {
  const std::vector<fs::path> wanted(places.begin(), places.end());
  return visit(stop, [&](const fs::path& path, const Folder& /*folder*/) {
    return std::ranges::any_of(wanted, [&](const fs::path& place) { return lies_in(path.native(), place.native()); });
  });
}

size_t FolderScan::passes_per_round() const {
  return 1 + (folders_.size() / kQuietFoldersPerPass);
}

void FolderScan::look(const std::string& path, Folder& folder, size_t room) {
  const OpenFolder open = open_folder(path);
  struct stat status{};
  folder.seen = true;
  folder.error = open && fstat(dirfd(open.get()), &status) == 0 ? 0 : errno;
  const std::array stamp = {static_cast<int64_t>(status.st_ino),
                            nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
                            nanoseconds(status.st_ctim.tv_sec, status.st_ctim.tv_nsec)};
  if (std::exchange(folder.stamp, stamp) != stamp) {
    folder.stamp_seen = Clock::now();
    folder.changed_unix_s = status.st_mtim.tv_sec;
    folder.settled = false;
  }
  if (folder.error == 0 && !folder.settled) {
    // It, or a folder above it, may have been replaced by a link since it was found.
    std::error_code ignored;
    if (fs::read_symlink(fmt::format("/proc/self/fd/{}", dirfd(open.get())), ignored) != path) folder.error = ENOENT;
  }
  if (folder.error != 0 || !folder.settled) {
    folder.settled = folder.error == 0 && Clock::now() - folder.stamp_seen > kCoarsestClock;
    FolderEntries entries = folder.error == 0 ? read_entries(open.get()) : FolderEntries();
    for (std::string& name : entries.subfolders) name = joined(path, name);
    set_subfolders(folder, std::move(entries.subfolders));
    folder.layouts = std::move(entries.layouts);
    folder.styles = std::move(entries.styles);
  }
  if (folder.layouts.empty()) return set_files(path, folder, {});

  const StyleVersions styles(open.get(), folder.styles);
  std::vector<FoundFile> files;
  for (const std::string& name : folder.layouts) {
    if (files.size() == room) break;
    std::optional<FoundFile> file = status_of(dirfd(open.get()), name, AT_SYMLINK_NOFOLLOW);
    if (!file && errno == EACCES) folder.error = EACCES;
    if (file && S_ISREG(file->mode)) {
      file->path = joined(path, name);
      file->style = styles.for_layout(name);
    } else {
      file = file && S_ISLNK(file->mode) ? follow_link(fence_, joined(path, name)) : std::nullopt;
    }
    if (file) files.push_back(std::move(*file));
  }
  set_files(path, folder, std::move(files));
}

void FolderScan::set_subfolders(Folder& folder, std::vector<std::string> paths) {
  // A served folder inside another is a tree of its own.
  std::erase_if(paths, [&](const std::string& path) {
    const auto is_it = [&](const fs::path& other) { return other.native() == path; };
    return is_it(fence_.shut) || std::ranges::any_of(fence_.folders, is_it);
  });
  std::vector<std::string> gone;
  std::ranges::set_difference(folder.subfolders, paths, std::back_inserter(gone));
  while (!gone.empty()) {
    auto node = folders_.extract(gone.back());
    gone.pop_back();
    if (node.empty()) continue;
    changed_ |= !node.mapped().files.empty();
    std::ranges::move(node.mapped().subfolders, std::back_inserter(gone));
  }
  for (const std::string& path : paths) {
    if (folders_.size() < max_folders_) {
      folders_.try_emplace(path);
    } else if (!folders_.contains(path)) {
      too_many_folders_ = true;
      folder.settled = false;
    }
  }
  folder.subfolders = std::move(paths);
}

void FolderScan::set_files(const std::string& path, Folder& folder, std::vector<FoundFile> files) {
  if (files == folder.files) return;
  changed_ = true;
  folder.files = std::move(files);
  // A flow's next run is likely to appear beside the last.
  for (auto above = folders_.find(path); above != folders_.end() && !above->second.near_layouts;
       above = folders_.find(fs::path(above->first).parent_path())) {
    above->second.near_layouts = true;
  }
}

std::vector<FoundFile> FolderScan::files() const {
  std::vector<FoundFile> all;
  for (const auto& [path, folder] : folders_) all.insert(all.end(), folder.files.begin(), folder.files.end());
  return all;
}

std::vector<std::string> FolderScan::notices() const {
  std::vector<std::string> sentences;
  if (!complete_) sentences.emplace_back("The server is still looking through the folders.");
  const auto past_limit = [&](size_t limit, std::string_view what) {
    sentences.push_back(
        fmt::format("There are more than {} {}, and the rest are left out. Serve fewer folders.", limit, what));
  };
  if (too_many_layouts_) past_limit(max_layouts_, "layouts");
  if (too_many_folders_) past_limit(max_folders_, "folders");
  size_t unreadable = 0;
  for (const auto& [path, folder] : folders_) {
    const bool merely_gone = folder.error == ENOENT && std::ranges::count(fence_.folders, fs::path(path)) == 0;
    if (folder.error == 0 || merely_gone || unreadable++ > 0) continue;
    sentences.push_back(
        fmt::format("{} cannot be read: {}.", displayable(path), std::generic_category().message(folder.error)));
  }
  if (unreadable > 1) {
    sentences.back() += fmt::format(" Nor can {} other folder{}.", unreadable - 1, unreadable > 2 ? "s" : "");
  }
  return sentences;
}

}  // namespace diecast
