#include "server/library/thumbnails.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <condition_variable>

#include "layout/low_priority.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/token.h"
#include "server/library/thumbnail_picture.h"
#include "server/lobby/reloader.h"
#include "server/site/site.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr uint64_t kMaxMemoryBytes = uint64_t{2} << 30;
constexpr auto kWishLife = 10s;
constexpr size_t kMaxWishes = 1000;

std::string digest_of(const ChipOptions& options) {
  const Limits& limits = options.limits;
  const std::string text = fmt::format("{}\n{}\n{}\n{}\n{} {} {}", options.lyp, options.tech, options.stack,
                                       options.lyt, limits.max_depth, limits.max_vertices, limits.max_inflated_mb);
  return hash_of_token(text).substr(0, 8);
}

}  // namespace

struct Thumbnails::Wish {
  Listed layout;
  std::weak_ptr<const Chip> chip;  ///< A room's, which was just read from that version.
  Clock::time_point end = Clock::now() + kWishLife;
};

class Thumbnails::Wishes {
public:
  void add(Wish wish) {
    const std::scoped_lock lock(mutex_);
    const auto earlier = by_layout_.find(wish.layout.id);
    if (wish.chip.expired() && (earlier == by_layout_.end() ? by_layout_.size() >= kMaxWishes : is_loaded(*earlier))) {
      return;
    }
    by_layout_[wish.layout.id] = std::move(wish);
    news_.notify_one();
  }

  /// The quickest to fulfil. Nothing once a stop is requested.
  std::optional<Wish> take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto any_left = [&] {
      std::erase_if(by_layout_, [](const auto& entry) { return !is_loaded(entry) && entry.second.end < Clock::now(); });
      return !by_layout_.empty();
    };
    if (!news_.wait(lock, stop, any_left) || stop.stop_requested()) return std::nullopt;
    const auto cost = [](const auto& entry) { return is_loaded(entry) ? 0 : entry.second.layout.bytes + 1; };
    return std::move(by_layout_.extract(std::ranges::min_element(by_layout_, {}, cost)).mapped());
  }

private:
  static bool is_loaded(const std::pair<const std::string, Wish>& entry) { return !entry.second.chip.expired(); }

  std::mutex mutex_;
  std::condition_variable_any news_;
  std::map<std::string, Wish> by_layout_;
};

Thumbnails::Thumbnails(Site& site)
    : store(site.access.database()),
      site_(site),
      reading_(digest_of(site.rooms.reading({}))),
      wishes_(std::make_shared<Wishes>()) {
  site.rooms.on_hashed.emplace_back([&catalogue = site.catalogue, wishes = wishes_](Lobby& lobby, const auto& sha256) {
    const std::shared_ptr<const Revision> revision = lobby.room().revision();
    try {
      const std::optional<Listed> layout = catalogue.at(lobby.options().reading.file);
      if (layout && layout->id == lobby.options().layout_id && !sha256.empty()) wishes->add({*layout, revision->chip});
    } catch (const std::exception& error) {
      log_failure(error);
    }
  });
  painter_ = std::jthread([this](const std::stop_token& stop) {
    lower_thread_priority();
    // With no workers, it takes one core at most, and starts no thread that would inherit its priority.
    tbb::task_arena alone(1);
    while (const std::optional<Wish> wish = wishes_->take(stop)) {
      try {
        alone.execute([&] { fulfil(*wish, stop); });
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) log_failure(error, "No thumbnail of " + displayable(wish->layout.path));
      }
    }
  });
}

Thumbnails::~Thumbnails() = default;

std::string Thumbnails::version_of(const Listed& layout) const {
  return layout.version + "-" + reading_;
}

void Thumbnails::fulfil(const Wish& wish, const std::stop_token& stop) {
  const Listed& layout = wish.layout;
  const std::optional<Thumbnail> stored = store.find(layout.id, version_of(layout));
  std::shared_ptr<const Chip> chip = wish.chip.lock();
  if (!chip && stored) return;
  for (const std::shared_ptr<Lobby>& lobby : site_.rooms.lobbies()) {
    if (chip || lobby->options().layout_id != layout.id || lobby->room().file_is_ahead) continue;
    const std::shared_ptr<const Revision> revision = lobby->room().revision();
    if (!revision) return;  // It is loading, and will make a wish of its own.
    chip = revision->chip;
  }

  Thumbnail thumbnail;
  if (chip) {
    thumbnail = draw_thumbnail(*std::exchange(chip, nullptr));
  } else if (layout.bytes <= kMaxFileBytes) {
    site_.rooms.residents().lend(kMaxMemoryBytes, [&](const Limits& limits) {
      ChipOptions options = site_.rooms.reading(layout);
      options.limits = limits;
      thumbnail = read_thumbnail(options, [&](std::string_view /*stage*/, double /*fraction*/) {
        if (stop.stop_requested()) throw LoadAbandoned();
      });
    });
  }
  thumbnail.version = version_of(layout);
  const std::optional<Listed> now = site_.catalogue.at(layout.path);
  const bool is_news = !stored || stored->picture != thumbnail.picture;
  if (is_news && now && now->version == layout.version) store.put(layout.id, thumbnail);
}

HttpResponse Thumbnails::answer(const Listed& layout) {
  std::optional<Thumbnail> stored = store.find(layout.id, version_of(layout));
  if (!stored) {
    // The list may not have noticed a new style file yet.
    const Listed now = site_.catalogue.at(layout.path).value_or(layout);
    if (now.version != layout.version) stored = store.find(layout.id, version_of(now));
    if (!stored) wishes_->add({now});
  }
  if (!stored) return text_response(202, "The thumbnail is being drawn.");
  if (!stored->problem.empty()) return text_response(422, stored->problem);
  if (stored->picture.empty()) return text_response(422, "A layout this large gets its picture when it is opened.");
  return {200, {{"content-type", "image/webp"}}, std::move(stored->picture)};
}

}  // namespace diecast
