#include "server/site/rooms.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "layout/text.h"
#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/catalogue/catalogue.h"
#include "server/lobby/reloader.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Even an empty room has threads, and asks the database for news.
constexpr size_t kMaxIdleRooms = 16;

}  // namespace

struct Rooms::Tenant {
  std::string path;  ///< Canonical.
  std::shared_ptr<Lobby> lobby;
  std::optional<Reloader> reloader;
  size_t users = 0;  ///< This and the next two are under the rooms' lock.
  Clock::time_point used = Clock::now();
  enum : uint8_t { kLoading, kOpen, kFailed } state = kLoading;
  std::jthread loader;
};

struct Rooms::State {
  using Tenants = std::map<std::string, std::shared_ptr<Tenant>>;

  std::shared_ptr<Tenant> make_tenant(const Listed& layout) {
    const ChipOptions chip = rooms.reading(layout);
    auto tenant = std::make_shared<Tenant>(layout.path);
    tenant->lobby = std::make_shared<Lobby>(access, Lobby::Options{.layout_id = layout.id,
                                                                   .layout_name = chip_name(chip),
                                                                   .max_viewers = options.max_viewers,
                                                                   .marker_files = options.marker_files,
                                                                   .address = options.address,
                                                                   .residents = options.residents,
                                                                   .reading = chip,
                                                                   .compare_folder = options.compare_folder,
                                                                   .catalogue = &catalogue});
    Lobby& lobby = *tenant->lobby;
    const auto on_hashed = [this, &lobby](const std::string& sha256) {
      for (const auto& listener : rooms.on_hashed) listener(lobby, sha256);
    };
    tenant->reloader.emplace(lobby, Reloader::Options{chip, on_hashed, options.reload_period});
    for (const auto& listener : rooms.on_opening) listener(lobby);
    tenant->loader = std::jthread([this, &own = *tenant](const std::stop_token& stop) { load(own, stop); });
    return tenant;
  }

  void load(Tenant& tenant, const std::stop_token& stop) {
    Lobby& lobby = *tenant.lobby;
    const Progress progress = [&](std::string_view stage, double fraction) {
      if (stop.stop_requested()) throw LoadAbandoned();
      lobby.report_progress(stage, fraction);
      if (rooms.on_progress) rooms.on_progress();
    };
    const Clock::time_point start = Clock::now();
    if (catalogue.is_library()) spdlog::info("Opening {}", displayable(lobby.options().reading.file));
    try {
      tenant.reloader->open(progress, Encoders::on_trial(options.encoders));
      const std::scoped_lock lock(mutex);
      tenant.state = Tenant::kOpen;
      ++counts.loaded;
      counts.loading_s += std::chrono::duration<double>(Clock::now() - start).count();
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) report_failure(tenant, error);
    }
  }

  void report_failure(Tenant& tenant, const std::exception& error) {
    {
      const std::scoped_lock lock(mutex);
      tenant.state = Tenant::kFailed;
      ++counts.failed;
    }
    const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string why = no_memory ? "the server has too little memory for this layout" : error.what();
    if (catalogue.is_library()) spdlog::warn("{}", displayable(why));
    tenant.lobby->fail(catalogue.is_library() ? without_folders(why, tenant.lobby->options().reading) : why);
    if (rooms.on_failed) rooms.on_failed(std::current_exception());
  }

  // The next five need the lock.

  std::shared_ptr<Lobby> use(const std::shared_ptr<Tenant>& tenant) {
    ++tenant->users;
    return {tenant->lobby.get(), [this, &own = *tenant](Lobby*) {
              const std::scoped_lock lock(mutex);
              --own.users;
              own.used = Clock::now();
            }};
  }

  /// A room that has failed is not reused, since the file may have been mended.
  std::shared_ptr<Lobby> use_if_open(const std::string& layout_id) {
    const auto found = tenants.find(layout_id);
    if (found == tenants.end()) return nullptr;
    if (found->second->state != Tenant::kFailed) return use(found->second);
    retire(found);
    return nullptr;
  }

  Tenants::iterator retire(Tenants::iterator tenant) {
    leaving.push_back(std::move(tenant->second));
    news.notify_one();
    return tenants.erase(tenant);
  }

  /// A pinned room goes last, since the revision that it shows cannot be loaded again. One that is loading may be the
  /// very one that needs the memory.
  bool retire_longest_idle(bool even_loading) {
    const auto stays = [&](const Tenant& tenant) {
      return tenant.users > 0 || (!even_loading && tenant.state == Tenant::kLoading);
    };
    const auto oldest = std::ranges::min_element(tenants, {}, [&](const auto& entry) {
      return std::tuple(stays(*entry.second), entry.second->lobby->freshness().pinned(), entry.second->used);
    });
    if (oldest == tenants.end() || stays(*oldest->second)) return false;
    retire(oldest);
    return true;
  }

  void forget_released() {
    std::erase_if(lingering, [](const auto& chip) { return chip.expired(); });
  }

  bool evict() {
    const std::scoped_lock lock(mutex);
    forget_released();
    return freeing || !lingering.empty() || std::ranges::any_of(leaving, is_unused) || retire_longest_idle(false);
  }

  static bool is_unused(const std::shared_ptr<Tenant>& tenant) {
    return tenant->users == 0 && tenant->lobby.use_count() <= 1;
  }

  /// Only this thread ends rooms, as that waits for their own threads.
  void keep_house(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      const auto period = leaving.empty() ? std::min<Clock::duration>(options.idle_life, 1s) : 20ms;
      news.wait_for(lock, stop, period, [&] { return std::ranges::any_of(leaving, is_unused); });
      retire_stale();
      free_unused(lock);
    }
  }

  void retire_stale() {
    size_t idle = 0;
    for (auto entry = tenants.begin(); entry != tenants.end();) {
      Tenant& tenant = *entry->second;
      const bool stale = Clock::now() - tenant.used > options.idle_life && !tenant.lobby->freshness().pinned();
      if (tenant.users == 0 && (stale || tenant.state == Tenant::kFailed)) {
        entry = retire(entry);
      } else {
        idle += tenant.users == 0 ? 1 : 0;
        ++entry;
      }
    }
    for (; idle > kMaxIdleRooms; --idle) retire_longest_idle(true);
  }

  void free_unused(std::unique_lock<std::mutex>& lock) {
    const auto unused = std::ranges::partition(leaving, std::not_fn(is_unused));
    std::vector<std::shared_ptr<Tenant>> ending(unused.begin(), unused.end());
    leaving.erase(unused.begin(), unused.end());
    counts.left += std::ranges::count(ending, Tenant::kOpen, &Tenant::state);
    for (const auto& tenant : ending) {
      if (const auto revision = tenant->lobby->room().revision()) lingering.emplace_back(revision->chip);
    }
    freeing = !ending.empty();
    lock.unlock();
    for (const auto& tenant : ending) tenant->loader.request_stop();
    ending.clear();
    lock.lock();
    forget_released();
    freeing = false;
  }

  Rooms& rooms;
  Access& access;
  Catalogue& catalogue;
  const Options options;
  std::mutex opening;  ///< Keeps two who ask at once from making a room each. Taken before `mutex`.
  std::mutex mutex;
  std::condition_variable_any news;
  Counts counts;
  bool freeing = false;
  Tenants tenants;
  std::vector<std::shared_ptr<Tenant>> leaving;
  std::vector<std::weak_ptr<const Chip>> lingering;  ///< Of rooms that have left. A thumbnail may still be using one.
  std::jthread housekeeper;
};

Rooms::Rooms(Access& access, Catalogue& catalogue, Options options)
    : state_(std::make_unique<State>(*this, access, catalogue, std::move(options))) {
  if (!catalogue.is_library()) return;
  State& state = *state_;
  state.options.residents->set_evictor([&state] { return state.evict(); });
  state.housekeeper = std::jthread([&state](const std::stop_token& stop) { state.keep_house(stop); });
}

Rooms::Rooms(Access& access, Catalogue& catalogue, Lobby& lobby)
    : Rooms(access, catalogue, Options{.residents = lobby.options().residents}) {
  const auto tenant = state_->tenants[lobby.options().layout_id] = std::make_shared<Tenant>();
  tenant->lobby = {std::shared_ptr<void>(), &lobby};
}

Rooms::~Rooms() {
  state_->options.residents->set_evictor({});
  state_->housekeeper = {};
  std::unique_lock lock(state_->mutex);
  const State::Tenants tenants = std::exchange(state_->tenants, {});
  const auto leaving = std::exchange(state_->leaving, {});
  lock.unlock();
}

std::shared_ptr<Lobby> Rooms::open(const std::string& layout_id) {
  State& state = *state_;
  // Another process may have deleted or moved the layout, and given its path to a new one.
  const bool in_library = state.catalogue.is_library();
  const std::optional<std::string> path = in_library ? state.access.path_of(layout_id) : std::nullopt;
  std::unique_lock lock(state.mutex);
  const auto found = state.tenants.find(layout_id);
  if (in_library && found != state.tenants.end() && found->second->path != path) state.retire(found);
  if (auto lobby = state.use_if_open(layout_id)) return lobby;
  lock.unlock();
  const std::optional<Listed> layout = state.catalogue.find(layout_id);
  if (!layout || (in_library && layout->path != path)) return nullptr;

  const std::scoped_lock alone(state.opening);
  lock.lock();
  if (auto lobby = state.use_if_open(layout_id)) return lobby;
  lock.unlock();
  std::shared_ptr<Tenant> tenant = state.make_tenant(*layout);
  lock.lock();
  return state.use(state.tenants[layout_id] = std::move(tenant));
}

void Rooms::close(const std::string& layout_id) {
  std::unique_lock lock(state_->mutex);
  const auto found = state_->tenants.find(layout_id);
  if (found == state_->tenants.end()) return;
  const std::shared_ptr<Lobby> lobby = found->second->lobby;
  state_->retire(found);
  lock.unlock();
  lobby->dismiss({wire::CLOSE_CODE_UNKNOWN_LAYOUT, "This layout has been deleted."});
}

void Rooms::close_if_idle(const std::string& layout_id) {
  if (!state_->catalogue.is_library()) return;
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->tenants.find(layout_id);
  if (found != state_->tenants.end() && found->second->users == 0) state_->retire(found);
}

bool Rooms::is_open(const std::string& layout_id) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->tenants.contains(layout_id);
}

std::vector<std::shared_ptr<Lobby>> Rooms::lobbies() const {
  std::vector<std::shared_ptr<Lobby>> all;
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [id, tenant] : state_->tenants) all.push_back(tenant->lobby);
  return all;
}

size_t Rooms::viewer_count() const {
  size_t count = 0;
  for (const std::shared_ptr<Lobby>& lobby : lobbies()) count += lobby->viewer_count();
  return count;
}

bool Rooms::is_full() const {
  return state_->catalogue.is_library() && viewer_count() >= state_->options.max_total_viewers;
}

Rooms::Counts Rooms::counts() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->counts;
}

Residents& Rooms::residents() const {
  return *state_->options.residents;
}

ChipOptions Rooms::reading(const Listed& layout) const {
  ChipOptions chip = state_->options.chip;
  chip.file = layout.typed.empty() ? layout.path : layout.typed;
  if (layout.typed.empty()) chip.fence = state_->catalogue.fence();
  return chip;
}

}  // namespace diecast
