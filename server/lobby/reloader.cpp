#include "server/lobby/reloader.h"

#include <spdlog/spdlog.h>

#include "layout/error.h"
#include "layout/low_priority.h"
#include "layout/text.h"
#include "server/access/token.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using State = Freshness::State;

constexpr int kLooksAtRest = 3;
/// A layout up to this size costs so little to read that it is tried as soon as its writer pauses.
constexpr int64_t kSmallFileBytes = 8 << 20;
constexpr int kPausesInAPeriod = 5;

/// A hash that is being worked out, for as long as this lives.
struct Hashing {
  std::shared_future<std::string> sha256;
  std::jthread thread;
};

/// On a thread of low priority, so that it takes nothing from any picture. The demo chip, which has no file, gets
/// `of_demo`.
Hashing hash_meanwhile(const std::string& file, const std::string& of_demo) {
  if (file.empty()) return {known_hash(of_demo)};
  std::promise<std::string> promise;
  std::shared_future<std::string> sha256 = promise.get_future();
  return {std::move(sha256), std::jthread([version = std::make_unique<FileVersion>(file),
                                           promise = std::move(promise)](const std::stop_token& stop) mutable {
            lower_thread_priority();
            promise.set_value(version->sha256(stop));
          })};
}

}  // namespace

void Reloader::open(const Progress& progress, const Encoders& encoders) {
  Stamps stamps = look();
  shown_ = hash_styles(stamps);
  shown_bytes_ = stamps.layout[FileVersion::kSize];
  const std::string& file = options_.chip.file;
  Hashing hashing = hash_meanwhile(file, hash_of_token(chip_name(options_.chip)));
  std::shared_ptr<const Chip> chip = lobby_.residents().open(options_.chip, progress);
  // Only if the path has led to one unchanged file all along are the bytes hashed those that were read.
  if (FileVersion(file).stamp() != stamps.layout) hashing = {known_hash("")};
  lobby_.freshness().set_handled(stamps.layout);
  lobby_.open(std::move(chip), hashing.sha256, encoders);

  watcher_ =
      std::jthread([this, hashing = std::move(hashing), stamps = std::move(stamps)](const std::stop_token& stop) {
        shown_.layout = hashing.sha256.get();
        if (options_.on_hashed) options_.on_hashed(shown_.layout);
        watch(stop, stamps);
      });
}

Reloader::Stamps Reloader::look() {
  const fs::path file = options_.chip.file;
  // A folder may hold thousands of files, so it is listed only after a change; and more than once, since its clock may
  // be too coarse to show a second change.
  const FileVersion::Stamp folder = FileVersion(file.has_parent_path() ? file.parent_path() : ".").stamp();
  if (std::exchange(folder_stamp_, folder) != folder) listings_ = 0;
  if (listings_ < kLooksAtRest) {
    ++listings_;
    style_files_ = side_files(options_.chip);
  }
  Stamps stamps{FileVersion(file).stamp()};
  for (const fs::path& style : style_files_) {
    if (std::error_code ignored; fs::is_regular_file(style, ignored)) stamps.styles[style] = FileVersion(style).stamp();
  }
  return stamps;
}

Reloader::Hashes Reloader::hash_styles(const Stamps& stamps) {
  Hashes hashes;
  for (const auto& [path, stamp] : stamps.styles) hashes.styles[path] = FileVersion(path).sha256();
  return hashes;
}

/// `handled` is how the files were at the last outcome.
void Reloader::watch(const std::stop_token& stop, Stamps handled) {
  Stamps last = handled;
  Outcome outcome = shown_.layout.empty() ? Outcome::kOvertaken : Outcome::kDone;
  for (int alike = 0;;) {
    const bool was_closed = writes_.wait_for(options_.period, stop);
    if (stop.stop_requested()) return;
    const Stamps now = look();
    alike = std::exchange(last, now) == now && !was_closed ? std::min(alike + 1, kLooksAtRest) : 1;
    lobby_.room().file_is_ahead = now != handled || outcome != Outcome::kDone;
    const auto is_small_and_paused = [&] {
      if (now.layout[FileVersion::kSize] > kSmallFileBytes) return false;
      std::this_thread::sleep_for(options_.period / kPausesInAPeriod);
      return look() == now;
    };
    const bool is_early = alike == 1 && now.layout != handled.layout && now.styles == handled.styles &&
                          !lobby_.freshness().pinned() && (was_closed || is_small_and_paused());
    const bool unpinned = outcome == Outcome::kPinned && !lobby_.freshness().pinned();
    const bool is_due = alike == kLooksAtRest && (now != handled || unpinned || outcome == Outcome::kOvertaken);
    if (!is_early && !is_due) continue;
    outcome = catch_up(now, is_early, stop);
    if (!is_early || outcome != Outcome::kOvertaken) handled = now;
    if (outcome != Outcome::kOvertaken) lobby_.freshness().set_handled(now.layout);
  }
}

Reloader::Outcome Reloader::catch_up(const Stamps& stamps, bool is_early, const std::stop_token& stop) {
  Freshness& freshness = lobby_.freshness();
  Hashes hashes = hash_styles(stamps);
  const Hashing hashing = hash_meanwhile(options_.chip.file, shown_.layout);
  // A file of another size has other content, so its load need not wait for the hash.
  if (stamps.layout[FileVersion::kSize] == shown_bytes_) hashes.layout = hashing.sha256.get();
  if (hashes == shown_ && !hashes.layout.empty()) {
    freshness.set(State::kCurrent);
    return Outcome::kDone;
  }
  try {
    if (!is_early && !freshness.pinned()) freshness.set(State::kLoading);
    std::shared_ptr<const Chip> chip = freshness.pinned() ? nullptr : load_beside_other_sides(stop);
    if (!chip || freshness.pinned()) {
      freshness.set(State::kWaiting);
      return Outcome::kPinned;
    }
    hashes.layout = hashing.sha256.get();
    if (look() != stamps) return Outcome::kOvertaken;  // What was read may not be what was hashed.
    shown_ = hashes;
    shown_bytes_ = stamps.layout[FileVersion::kSize];
    lobby_.reload(std::move(chip), hashes.layout);
    freshness.set(State::kCurrent);
    spdlog::info("Reloaded {}", displayable(chip_name(options_.chip)));
    if (options_.on_hashed) options_.on_hashed(hashes.layout);
  } catch (const std::exception& error) {
    if (is_early || stop.stop_requested() || look() != stamps) return Outcome::kOvertaken;
    const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string why = no_memory ? "there is not enough memory for both revisions" : error.what();
    spdlog::warn("Still showing the earlier revision: {}", displayable(why));
    freshness.set(State::kFailed, without_folders(why, options_.chip));
    return Outcome::kFailed;
  }
  return Outcome::kDone;
}

/// What is kept only for comparing must never be why a reload fails.
std::shared_ptr<const Chip> Reloader::load_beside_other_sides(const std::stop_token& stop) {
  SideStore& sides = lobby_.other_sides();
  // A GPU that runs out is not an error: it silently gives way to the processor.
  if (sides.holds_much() && !lobby_.room().revision()->chip->renderer->device_name().starts_with("CPU"))
    sides.give_way();
  try {
    return load(stop);
  } catch (const std::exception& error) {
    if (!is_for_want_of_memory(error) || !sides.give_way()) throw;
  }
  return load(stop);
}

std::shared_ptr<const Chip> Reloader::load(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kReportPeriod(200);
  std::atomic<Clock::time_point> next_report = Clock::now() + kReportPeriod;
  const Progress report = [&](std::string_view stage, double fraction) {
    if (stop.stop_requested()) throw LoadAbandoned();
    if (Clock::now() < next_report.load()) return;
    next_report = Clock::now() + kReportPeriod;
    lobby_.freshness().set(State::kLoading, std::string(stage), fraction);
  };
  const std::shared_ptr<const Chip> shown = lobby_.room().revision()->chip;
  ChipOptions options = options_.chip;
  options.earlier = shown.get();
  return lobby_.residents().open(std::move(options), report);
}

std::string without_folders(std::string message, const ChipOptions& options) {
  for (const fs::path path : {options.file, options.lyp}) {
    const std::string spelling = displayable(path.native());
    if (const size_t at = message.find(spelling); at != std::string::npos) {
      message.replace(at, spelling.size(), displayable(path.filename().native()));
    }
  }
  return message;
}

}  // namespace diecast
