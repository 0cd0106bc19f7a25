#include "server/catalogue/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "layout/text.h"
#include "server/access/access.h"
#include "server/catalogue/file_kinds.h"
#include "server/catalogue/folder_scan.h"
#include "server/catalogue/layout_ids.h"
#include "server/catalogue/places.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kLeastRest = 2s;
constexpr int kRestPerWork = 5;
constexpr auto kPatience = 500ms;
constexpr auto kFirstPatience = 3s;
constexpr size_t kMaxStrays = 10'000;

/// One list. Immutable.
struct Edition {
  explicit Edition(std::vector<Listed> sorted = {}) : layouts(std::move(sorted)) {
    by_id_.reserve(layouts.size());
    for (const Listed& layout : layouts) by_id_[layout.id] = &layout;
  }

  [[nodiscard]] const Listed* with_id(const std::string& id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }

  [[nodiscard]] const Listed* at(const std::string& path) const {
    const auto found = std::ranges::lower_bound(layouts, path, {}, &Listed::path);
    return found != layouts.end() && found->path == path ? &*found : nullptr;
  }

  /// Empty for a file that is new or has changed: a deleted upload's path passes to another id.
  [[nodiscard]] std::string id_of(const FoundFile& file) const {
    const Listed* known = at(file.path);
    return known != nullptr && known->version.starts_with(file.own_version()) ? known->id : "";
  }

  const std::vector<Listed> layouts;

private:
  std::unordered_map<std::string_view, const Listed*> by_id_;
};

}  // namespace

struct Catalogue::State {
  State(Access& access, const Options& options)
      : access(access),
        places(options),
        upload_quota_bytes(options.upload_quota_bytes),
        scan(places.fence, options.max_layouts, options.max_folders) {}

  [[nodiscard]] std::shared_ptr<const Edition> current() {
    const std::scoped_lock lock(mutex);
    return edition;
  }

  [[nodiscard]] Listed describe(const FoundFile& file, std::string id) const {
    const auto typed = places.files.find(file.path);
    return {std::move(id),
            file.path,
            typed == places.files.end() ? "" : typed->second,
            file.path.substr(file.path.rfind('/') + 1),
            places.folder_shown(file.path),
            file.bytes,
            file.changed_ns / 1'000'000'000,
            file.version()};
  }

  /// Whether `path` is canonical still, and served.
  [[nodiscard]] bool serves(const std::string& path) const {
    std::error_code missing;
    return places.files.contains(path) || (places.fence.encloses(path) && fs::canonical(path, missing) == path);
  }

  Listed remember(Listed layout) {
    const std::scoped_lock lock(mutex);
    if (strays.size() >= kMaxStrays) strays.clear();
    if (edition->with_id(layout.id) == nullptr) strays[layout.id] = layout.path;
    return layout;
  }

  void publish() {
    std::vector<FoundFile> files = scan.files();
    files.insert(files.end(), named.begin(), named.end());
    std::ranges::sort(files, {}, [](const FoundFile& file) { return std::tie(file.path, file.by_link); });
    files.erase(std::ranges::unique(files, {}, &FoundFile::path).begin(), files.end());

    const std::shared_ptr<const Edition> last = current();
    std::vector<Listed> layouts;
    std::vector<std::string> unknown;
    for (const FoundFile& file : files) {
      if (layouts.emplace_back(describe(file, last->id_of(file))).id.empty()) unknown.push_back(file.path);
    }
    auto ids = layout_ids(access.database(), std::move(unknown));
    refusal.clear();
    for (Listed& layout : layouts) {
      if (layout.id.empty()) layout.id = std::move(ids[layout.path]);
      if (layout.id.empty() && refusal.empty()) {
        refusal = fmt::format("Paths of over 2,000 bytes are left out, such as {}.", in_quotes(layout.path));
      }
    }
    std::erase_if(layouts, [](const Listed& layout) { return layout.id.empty(); });
    auto next = std::make_shared<const Edition>(std::move(layouts));
    const std::scoped_lock lock(mutex);
    edition = std::move(next);
    std::erase_if(strays, [&](const auto& stray) { return edition->with_id(stray.first) != nullptr; });
  }

  /// Returns the notices.
  std::vector<std::string> look(const std::vector<std::string>& within, const std::stop_token& stop) {
    try {
      unpublished |= within.empty() ? scan.pass(stop) : scan.pass_within(within, stop);
      std::vector<FoundFile> now_named;
      for (const auto& [path, typed] : places.files) {
        if (auto file = look_at_file_and_style(path)) now_named.push_back(std::move(*file));
      }
      unpublished |= std::exchange(named, now_named) != now_named;
      if (unpublished) publish();
      unpublished = false;
      failure.clear();
    } catch (const std::exception& error) {
      if (std::exchange(failure, error.what()) != failure) log_failure(error, "Listing");
    }
    std::vector<std::string> sentences = scan.notices();
    if (!refusal.empty()) sentences.push_back(refusal);
    if (unpublished) sentences.emplace_back("The list is out of date. The server's log says why.");
    return sentences;
  }

  void keep_up(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (news.wait(lock, stop, [&] { return owed > 0 || !urgent.empty(); })) {
      news.wait_until(lock, stop, rested, [&] { return !urgent.empty(); });
      if (stop.stop_requested()) return;
      const std::vector<std::string> within = std::exchange(urgent, {});
      if (within.empty()) --owed;
      ++begun;
      lock.unlock();
      const Clock::time_point start = Clock::now();
      std::vector<std::string> sentences = look(within, stop);
      lock.lock();
      notices = std::move(sentences);
      round = scan.passes_per_round();
      if (!scan.complete()) {
        owed = std::max<size_t>(owed, 1);
      } else if (within.empty()) {
        rested = Clock::now() + std::max<Clock::duration>(kLeastRest, kRestPerWork * (Clock::now() - start));
      }
      ++finished;
      news.notify_all();
    }
  }

  Access& access;
  const Places places;
  const uint64_t upload_quota_bytes;
  const Clock::time_point born = Clock::now();

  // The scanning thread's own.
  FolderScan scan;
  std::vector<FoundFile> named;
  bool unpublished = false;
  std::string refusal;
  std::string failure;

  std::mutex mutex;
  std::condition_variable_any news;
  std::shared_ptr<const Edition> edition = std::make_shared<const Edition>();
  std::map<std::string, std::string> strays;  ///< The paths of layouts that were found before a scan had, by id.
  std::vector<std::string> notices = scan.notices();
  std::vector<std::string> urgent;  ///< Folders that `refresh` waits for.
  size_t owed = 1;                  ///< Passes, until each folder has been looked at since somebody last asked.
  size_t round = 1;
  uint64_t begun = 0;
  uint64_t finished = 0;
  uint64_t awaited = 0;
  Clock::time_point rested = born;
  std::jthread scanner;
};

Catalogue::Catalogue(Access& access, const Options& options) : state_(std::make_unique<State>(access, options)) {
  State& state = *state_;
  if (is_library()) {
    state.scanner = std::jthread([&state](const std::stop_token& stop) { state.keep_up(stop); });
    return;
  }
  std::vector<Listed> one;
  for (const auto& [path, typed] : state.places.files) {
    one.push_back({access.layout_id(path), path, typed, path.empty() ? "demo chip" : fs::path(path).filename()});
  }
  state.edition = std::make_shared<const Edition>(std::move(one));
  state.notices.clear();
}

Catalogue::~Catalogue() = default;

bool Catalogue::is_library() const {
  return state_->places.is_library;
}

const std::vector<std::string>& Catalogue::places() const {
  return state_->places.all;
}

const std::string& Catalogue::upload_folder() const {
  return state_->places.upload_folder;
}

uint64_t Catalogue::upload_quota_bytes() const {
  return state_->upload_quota_bytes;
}

const Fence& Catalogue::fence() const {
  return state_->places.fence;
}

std::shared_ptr<const std::vector<Listed>> Catalogue::all() {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  if (is_library() && state.finished == 0) {
    state.news.wait_until(lock, state.born + kFirstPatience, [&] { return state.finished > 0; });
  } else if (is_library()) {
    state.owed = state.round;
    state.news.notify_all();
    // Only one waits, so that a slow disk cannot take all of the server's threads.
    if (state.begun == state.finished && state.awaited <= state.begun && Clock::now() >= state.rested) {
      const uint64_t next = state.awaited = state.begun + 1;
      state.news.wait_for(lock, kPatience, [&] { return state.finished >= next; });
    }
  }
  return {state.edition, &state.edition->layouts};
}

std::vector<std::string> Catalogue::notices() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->notices;
}

std::optional<Listed> Catalogue::find(const std::string& id) {
  const std::shared_ptr<const Edition> edition = state_->current();
  if (const Listed* known = edition->with_id(id)) {
    if (!is_library()) return *known;
    const std::optional<FoundFile> file = state_->serves(known->path) ? look_at_file(known->path) : std::nullopt;
    if (!file) return std::nullopt;
    if (edition->id_of(*file) == id) return *known;
  }
  const bool well_formed = id.size() == 32 && id.find_first_not_of("0123456789abcdef") == std::string::npos;
  const std::optional<std::string> path = is_library() && well_formed ? state_->access.path_of(id) : std::nullopt;
  const std::optional<FoundFile> file = path && state_->serves(*path) ? look_at_file_and_style(*path) : std::nullopt;
  return file ? std::optional(state_->remember(state_->describe(*file, id))) : std::nullopt;
}

std::optional<Listed> Catalogue::at(const fs::path& path) {
  std::error_code missing;
  const fs::path target = canonical(path, missing);
  const std::shared_ptr<const Edition> edition = state_->current();
  const Listed* known = edition->at(target);
  if (missing || (!is_library() && known == nullptr)) return std::nullopt;
  if (!is_library()) return *known;

  const bool is_layout = known != nullptr || state_->places.files.contains(target) ||
                         kind_of_name(target.filename().native()) == FileNameKind::kLayout;
  const std::optional<FoundFile> file =
      is_layout && state_->serves(target) ? look_at_file_and_style(target) : std::nullopt;
  if (!file) return std::nullopt;
  std::string id = edition->id_of(*file);
  if (id.empty()) id = layout_ids(state_->access.database(), {file->path})[file->path];
  return id.empty() ? std::nullopt : std::optional(state_->remember(state_->describe(*file, id)));
}

std::optional<std::string> Catalogue::listed_path(const std::string& id) const {
  const std::scoped_lock lock(state_->mutex);
  if (const Listed* known = state_->edition->with_id(id)) return known->path;
  const auto stray = state_->strays.find(id);
  return stray == state_->strays.end() ? std::nullopt : std::optional(stray->second);
}

void Catalogue::refresh(const std::string& folder) {
  if (!is_library()) return;
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  state.urgent.push_back(folder);
  state.news.notify_all();
  state.news.wait(lock, [&, next = state.begun + 1] { return state.finished >= next; });
}

}  // namespace diecast
