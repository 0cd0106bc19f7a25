#include "server/markers/marker_feeds.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <future>

#include "layout/error.h"
#include "layout/markers/read_markers.h"
#include "layout/query/pace.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/base/call_error.h"
#include "server/room/room.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

std::pair<uintmax_t, std::filesystem::file_time_type> version_of(const std::filesystem::path& path) {
  std::error_code absent;
  return {file_size(path, absent), last_write_time(path, absent)};
}

}  // namespace

MarkerFeeds::MarkerFeeds(std::shared_ptr<MarkerDesk> desk, const Room& room)
    : desk_(std::move(desk)),
      stored_(room.access.database(), room.layout_id),
      hold_back_(room.file_is_ahead),
      beside_(room.markers_beside, room.fence) {
  look_beside(true);
  for (const std::string& path : room.marker_files) {
    watched_.push_back({path});
    desk_->put(unread_marker_file(path));
  }
  for (MarkerFile& file : stored_.list()) desk_->put(std::move(file));
}

void MarkerFeeds::start() {
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void MarkerFeeds::run(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPeriod(500);
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::string last_failure;
  const MarkerMemory memory{desk_->memory.residents, stop};
  for (bool first = true; !stop.stop_requested(); first = false) {
    try {
      look_beside(false);
      for (Watched& watched : watched_) look_at(watched, memory);
      if (first || desk_->has_listeners()) look_at_stored(memory);
    } catch (const query::Stopped&) {
      return;
    } catch (const std::exception& error) {
      if (std::exchange(last_failure, error.what()) != error.what()) log_failure(error, "Markers");
    }
    std::condition_variable_any().wait_for(lock, stop, kPeriod, [] { return false; });
  }
}

void MarkerFeeds::look_beside(bool first) {
  constexpr int kLooksUntilGone = 3;  // A tool may delete its results just before it writes them again.
  std::set<std::string> present = beside_.look();
  for (auto watched = watched_.begin(); watched != watched_.end();) {
    watched->looks_missing = watched->beside && present.erase(watched->path) == 0 ? watched->looks_missing + 1 : 0;
    const bool gone = watched->looks_missing >= kLooksUntilGone && !hold_back_;
    if (gone) desk_->drop(unread_marker_file(watched->path).id);
    watched = gone ? watched_.erase(watched) : watched + 1;
  }
  for (const std::string& path : present) {
    // One that appears later waits until it is complete, as a changed one does.
    watched_.push_back({.path = path, .beside = true, .read = first ? std::nullopt : std::optional(Version())});
    if (first) desk_->put(unread_marker_file(path));
  }
}

void MarkerFeeds::look_at(Watched& watched, const MarkerMemory& memory) {
  if (watched.looks_missing > 0) return;
  const Version version = {version_of(watched.path), version_of(waiver_file_of(watched.path))};
  // By the third look the file is complete, and a layout that changed along with it has been noticed.
  watched.looks_alike = std::exchange(watched.seen, version) == version ? std::min(watched.looks_alike + 1, 3) : 1;
  if (watched.read && (watched.read == version || watched.looks_alike < 3 || hold_back_)) return;
  watched.read = version;
  MarkerFile file = watched.beside ? beside_.read(watched.path, memory) : read_marker_file(watched.path, memory);
  if (file.catalog) {
    spdlog::info("Markers: {} in {}", file.catalog->size(), file.name);
    watched.last_good = file.catalog;
  } else {
    spdlog::warn("Markers: {}", file.problem);
    file.catalog = watched.last_good;
    if (file.catalog) file.problem = "These markers are out of date. " + file.problem;
  }
  desk_->put(std::move(file));
}

void MarkerFeeds::look_at_stored(const MarkerMemory& memory) {
  desk_->catch_up();
  const std::scoped_lock lock(storing_);
  const std::vector<MarkerFile> stored = stored_.list();
  const auto shown = desk_->files();
  for (const auto& file : shown) {
    if (!file->stored_by.empty() && std::ranges::count(stored, file->id, &MarkerFile::id) == 0) desk_->drop(file->id);
  }
  for (const MarkerFile& file : stored) {
    const auto known = std::ranges::find(shown, file.id, &MarkerFile::id);
    if (known == shown.end() || (*known)->loading()) desk_->put(stored_.read(file, memory));
  }
}

uint64_t MarkerFeeds::add(const std::string& name, const std::string& person, std::string_view bytes,
                          std::string_view waiver_bytes, const std::function<void()>& before_storing) {
  constexpr size_t kMaxNameBytes = 255;
  auto packing = std::async(std::launch::async, StoredMarkerFiles::pack, bytes, waiver_bytes);
  MarkerFile file{.id = key_of_text(bytes, key_of_text(waiver_bytes)) | 1,
                  .name = name.empty() ? "Markers" : displayable(name.substr(0, kMaxNameBytes)),
                  .stored_by = person};
  const std::scoped_lock lock(storing_);
  size_t markers = 0;
  for (const auto& known : desk_->files()) {
    if (known->id == file.id) return file.id;
    if (known->catalog) markers += known->catalog->size();
  }
  try {
    file.catalog =
        desk_->memory.read([&](uint64_t max_bytes) { return parse_markers(bytes, waiver_bytes, max_bytes); });
  } catch (const InputError& error) {
    throw CallError(CallError::kInvalid, file.name + ": " + error.what());
  }
  if (markers + file.catalog->size() > kMaxMarkersInRoom) {
    throw CallError(CallError::kInvalid,
                    fmt::format("A layout can show {} markers in all. Remove a file first.", kMaxMarkersInRoom));
  }
  desk_->put(file, [&] {
    const StoredMarkerFiles::Packed packed = packing.get();
    before_storing();
    stored_.add(file, packed);
  });
  return file.id;
}

void MarkerFeeds::remove(uint64_t id) {
  const std::scoped_lock lock(storing_);
  stored_.remove(id);
  desk_->drop(id);
}

}  // namespace diecast
