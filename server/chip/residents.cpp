#include "server/chip/residents.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <fstream>
#include <future>
#include <limits>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "layout/low_priority.h"
#include "layout/markers/marker_limits.h"
#include "server/base/arguments.h"
#include "server/chip/background.h"
#include "server/chip/model_bytes.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr uint64_t kEverything = std::numeric_limits<uint64_t>::max();
constexpr auto kEvictionPatience = 30s;

/// What the kernel could hand out without swapping.
uint64_t available_bytes() {
  std::ifstream report("/proc/meminfo");
  for (std::string word; report >> word;) {
    if (uint64_t kibibytes = 0; word == "MemAvailable:" && report >> kibibytes) return kibibytes << 10;
  }
  return kEverything;
}

/// Left alone, glibc raises both limits with each large block that is freed, until every thread's heap may keep 64 MB
/// at its end, where `malloc_trim` does not reach. It also keeps eight heaps for each core, which short-lived threads
/// leave ever more fragmented. But libwebp takes and frees 2 MB for every lossless piece, and handing that back each
/// time would triple a piece's cost.
void hand_back_freed_memory() {
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_ARENA_MAX, static_cast<int>(std::max(2U, std::thread::hardware_concurrency())));
}

/// Wakes the thread that frees chips. It may be rung under any lock.
struct Bell {
  void ring() {
    const std::scoped_lock lock(mutex);
    rung = true;
    ringing.notify_one();
  }

  void wait(const std::stop_token& stop, Clock::duration patience) {
    std::unique_lock lock(mutex);
    ringing.wait_for(lock, stop, patience, [&] { return std::exchange(rung, false); });
  }

  std::mutex mutex;
  std::condition_variable_any ringing;
  bool rung = false;
};

/// On a thread of its own, since a priority cannot be raised again, and threads inherit it.
template <class Job>
auto behind_pictures(const Job& job) {
  const auto lowered = [&] {
    lower_thread_priority();
    return in_background(job);
  };
  return std::async(std::launch::async, lowered).get();
}

/// What real chips take, give or take a factor of two.
uint64_t expected_bytes_of(const std::filesystem::path& file) {
  std::error_code missing;
  const uint64_t bytes = file_size(file, missing);
  const bool compressed = !lower_case(file.extension().native()).starts_with(".gds");
  return missing ? 0 : bytes * (compressed ? 40 : 2);
}

}  // namespace

struct Residents::State {
  struct Resident {
    std::shared_ptr<const Chip> chip;  ///< Null while it is being freed.
    std::weak_ptr<const Chip> users;
    uint64_t bytes = 0;
    uint64_t gpu_bytes = 0;
  };

  /// What is set aside for a chip that is being made.
  struct Claim {
    uint64_t bytes = 0;
    uint64_t gpu_bytes = 0;
  };

  // All of these need the lock.

  [[nodiscard]] uint64_t sum(uint64_t Resident::* of_resident, uint64_t Claim::* of_claim) const {
    uint64_t total = 0;
    for (const Resident& resident : residents) total += resident.*of_resident;
    for (const Claim& claim : claims) total += of_claim == nullptr ? 0 : claim.*of_claim;
    return total;
  }

  [[nodiscard]] uint64_t free_bytes() const {
    Limits limits = options.limits;
    limits.held_bytes += sum(&Resident::bytes, &Claim::bytes) + *marker_bytes;
    return std::min(memory_limit_bytes(limits), available_bytes() / 4 * 3);
  }

  [[nodiscard]] uint64_t rest_of_markers_share() const {
    const uint64_t share = memory_limit_bytes(options.limits) / 2;
    return share - std::min<uint64_t>(share, *marker_bytes);
  }

  [[nodiscard]] bool is_freeing() const {
    return std::ranges::any_of(residents, [](const Resident& resident) { return resident.users.expired(); });
  }

  [[nodiscard]] Limits limits_within(uint64_t bytes) const {
    Limits limits = options.limits;
    const uint64_t allowed_bytes = memory_limit_bytes(limits);
    limits.held_bytes += allowed_bytes - std::min(allowed_bytes, bytes);
    return limits;
  }

  Device open_device() {
    if (!device) device.emplace(Device::Options{.choice = options.device, .may_come_late = true});
    return *device;
  }

  /// Has idle rooms leave until `enough` holds, or none is left.
  void evict_until(std::unique_lock<std::mutex>& lock, const Progress& progress, const std::function<bool()>& enough) {
    // The last room may let go of its chip while it is being asked.
    const auto more_will_come = [&] { return is_freeing() || (evict && evict()) || is_freeing(); };
    for (const auto end = Clock::now() + kEvictionPatience; !enough() && Clock::now() < end && more_will_come();) {
      pause(lock, progress, "Making room in memory");
    }
  }

  void pause(std::unique_lock<std::mutex>& lock, const Progress& progress, std::string_view stage) {
    lock.unlock();
    if (progress) progress(stage, 0);
    lock.lock();
    freed.wait_for(lock, 50ms);
  }

  /// How much a load may take. `all` is set if no more could be had.
  uint64_t make_room(std::unique_lock<std::mutex>& lock, uint64_t expected_bytes, const Progress& progress, bool& all) {
    const auto fits = [&] { return free_bytes() >= expected_bytes; };
    // What other loads have claimed is mostly more than they keep, so they are waited for before anybody leaves.
    while (evict && !fits() && !claims.empty()) pause(lock, progress, "Waiting for other layouts to load");
    evict_until(lock, progress, fits);
    const uint64_t free = free_bytes();
    all = !evict || (!fits() && claims.empty());
    return all ? free : std::max(free / 2, std::min(free, std::min(free, expected_bytes) * 2));
  }

  /// Let go of it without the lock.
  std::shared_ptr<Claim> claim(uint64_t bytes) {
    const auto place = claims.insert(claims.end(), {bytes});
    return {&*place, [this, place](Claim* /*claim*/) {
              const std::scoped_lock lock(mutex);
              claims.erase(place);
              freed.notify_all();
            }};
  }

  /// What scenes may take of a GPU that offers so much.
  [[nodiscard]] uint64_t gpu_budget_of(uint64_t capacity_bytes) const {
    return options.max_gpu_mb == 0 ? capacity_bytes : std::min(capacity_bytes >> 20, options.max_gpu_mb) << 20;
  }

  bool claim_gpu(Claim& claim, uint64_t scene_bytes, const Device& gpu, const Progress& progress) {
    const uint64_t capacity_bytes = gpu_budget_of(gpu.gpu_capacity_bytes().value_or(kEverything));
    std::unique_lock lock(mutex);
    if (scene_bytes > capacity_bytes) return false;
    const auto fits = [&] { return sum(&Resident::gpu_bytes, &Claim::gpu_bytes) + scene_bytes <= capacity_bytes; };
    evict_until(lock, progress, fits);
    if (!fits()) return false;
    claim.gpu_bytes = scene_bytes;
    return true;
  }

  // These two take the lock.

  /// Frees the chips that nobody uses, and notices what the GPU has gained or lost. On return, no other thread is
  /// halfway through that.
  void sweep() {
    const std::scoped_lock alone(sweeping);
    std::vector<std::shared_ptr<const Chip>> unused;
    std::optional<Device> lost;
    std::unique_lock lock(mutex);
    for (Resident& resident : residents) {
      const uint64_t uploaded_bytes = resident.chip->renderer->uploaded_bytes();  // It may go up late.
      if (std::exchange(resident.gpu_bytes, uploaded_bytes) > 0 && uploaded_bytes == 0 && !lost) lost.swap(device);
      if (resident.users.expired()) unused.push_back(std::move(resident.chip));
    }
    if (unused.empty()) return;
    lock.unlock();
    unused.clear();
    malloc_trim(0);
    lock.lock();
    std::erase_if(residents, [](const Resident& resident) { return !resident.chip; });
    freed.notify_all();
  }

  /// Runs `job` within a claim. If it wants more memory, it runs again with as much of `most_bytes` as can be had.
  void run_with_room(uint64_t expected_bytes, uint64_t most_bytes, const Progress& progress,
                     const std::function<void(uint64_t bytes, Claim& claim)>& job) {
    for (;; expected_bytes = most_bytes) {
      sweep();
      std::unique_lock lock(mutex);
      bool all = false;
      const uint64_t bytes = std::min(most_bytes, make_room(lock, expected_bytes, progress, all));
      // With one room, a load takes all that is free, and must not keep a link's small part from being made meanwhile.
      const std::shared_ptr<Claim> own = claim(evict ? bytes : 0);
      lock.unlock();
      try {
        return job(bytes, *own);
      } catch (const std::exception& error) {
        malloc_trim(0);
        if (all || bytes == most_bytes || !is_for_want_of_memory(error)) throw;
      }
    }
  }

  const Options options;
  std::mutex sweeping;  ///< Taken before `mutex`.
  std::mutex mutex;
  std::condition_variable freed;
  std::function<bool()> evict;
  std::optional<Device> device;  ///< Opened for the first chip, and again after it has been lost.
  std::vector<Resident> residents;
  std::list<Claim> claims;
  // What is handed out refers to these two, and may outlive the rest.
  const std::shared_ptr<Bell> bell = std::make_shared<Bell>();
  const std::shared_ptr<std::atomic<uint64_t>> marker_bytes = std::make_shared<std::atomic<uint64_t>>();
  std::jthread sweeper;
};

Residents::Residents() : Residents(Options()) {}

Residents::Residents(const Options& options) : state_(std::make_unique<State>(options)) {
  hand_back_freed_memory();
  state_->sweeper = std::jthread([&state = *state_](const std::stop_token& stop) {
    for (; !stop.stop_requested(); state.bell->wait(stop, 1s)) state.sweep();
  });
}

Residents::~Residents() = default;

void Residents::set_evictor(std::function<bool()> evict) {
  const std::scoped_lock lock(state_->mutex);
  state_->evict = std::move(evict);
}

Device Residents::device() {
  const std::scoped_lock lock(state_->mutex);
  return state_->open_device();
}

std::shared_ptr<const Chip> Residents::admit(uint64_t expected_bytes, const Progress& progress, const Make& make) {
  State& state = *state_;
  std::shared_ptr<const Chip> chip;
  state.run_with_room(expected_bytes, kEverything, progress, [&](uint64_t bytes, State::Claim& claim) {
    std::unique_lock lock(state.mutex);
    const Device device = state.open_device();
    const bool first = state.residents.empty();
    lock.unlock();
    const auto make_gpu_room = [&](uint64_t scene_bytes) {
      return state.claim_gpu(claim, scene_bytes, device, progress);
    };
    const auto build = [&] { return make(state.limits_within(bytes), {device, make_gpu_room}); };
    // The first chip starts oneTBB's threads, which would inherit a low priority.
    chip = add(first ? build() : behind_pictures(build));
  });
  return chip;
}

void Residents::admit_markers(const Progress& progress, const std::function<void(uint64_t max_bytes)>& read) {
  state_->run_with_room(0, state_->rest_of_markers_share(), progress,
                        [&](uint64_t bytes, State::Claim& /*claim*/) { read(bytes); });
}

std::shared_ptr<const void> Residents::count_markers(uint64_t bytes) {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  // Claims are left out: they are soon given back, and one of them may be for these very markers.
  Limits limits = state.options.limits;
  limits.held_bytes += state.sum(&State::Resident::bytes, nullptr) + *state.marker_bytes;
  const uint64_t left_bytes = std::min(memory_limit_bytes(limits), state.rest_of_markers_share());
  if (bytes > left_bytes) refuse_markers_past(left_bytes);
  *state.marker_bytes += bytes;
  return {nullptr, [total = state.marker_bytes, bytes](const void* /*nothing*/) { *total -= bytes; }};
}

void Residents::lend(uint64_t most_bytes, const std::function<void(const Limits&)>& job) {
  std::unique_lock lock(state_->mutex);
  const std::shared_ptr<State::Claim> claim = state_->claim(std::min(most_bytes, state_->free_bytes() / 2));
  lock.unlock();
  job(state_->limits_within(claim->bytes));
  malloc_trim(0);
}

std::shared_ptr<const Chip> Residents::open(ChipOptions options, const Progress& progress) {
  return admit(expected_bytes_of(options.file), progress, [&](const Limits& limits, const SharedDevice& shared) {
    options.limits = limits;
    return open_chip(options, progress, shared);
  });
}

std::shared_ptr<const Chip> Residents::add(std::shared_ptr<const Chip> chip) {
  if (chip.use_count() == 0) return chip;  // It is only borrowed.
  const uint64_t bytes = model_bytes(chip->layout) + chip->renderer->scene_bytes();
  const uint64_t gpu_bytes = chip->renderer->uploaded_bytes();
  const std::scoped_lock lock(state_->mutex);
  for (const State::Resident& resident : state_->residents) {
    if (auto used = resident.chip == chip ? resident.users.lock() : nullptr) return used;
  }
  std::shared_ptr<const Chip> used(chip.get(), [kept = chip, bell = state_->bell](const Chip* /*chip*/) mutable {
    kept.reset();
    bell->ring();
  });
  state_->residents.push_back({std::move(chip), used, bytes, gpu_bytes});
  return used;
}

void Residents::await_release(const std::vector<std::weak_ptr<const Chip>>& chips, std::chrono::seconds patience) {
  std::unique_lock lock(state_->mutex);
  state_->freed.wait_for(lock, patience,
                         [&] { return std::ranges::all_of(chips, [](const auto& chip) { return chip.expired(); }); });
}

Limits Residents::limits_for_another() {
  state_->sweep();
  std::unique_lock lock(state_->mutex);
  // A load may claim all that is free, and soon gives most of it back.
  const uint64_t ample_bytes = memory_limit_bytes(state_->options.limits) / 16;
  state_->freed.wait_for(lock, kEvictionPatience,
                         [&] { return state_->claims.empty() || state_->free_bytes() >= ample_bytes; });
  return state_->limits_within(state_->free_bytes());
}

Residents::Usage Residents::usage() const {
  const std::scoped_lock lock(state_->mutex);
  const uint64_t capacity_bytes = state_->device ? state_->device->gpu_capacity_bytes().value_or(0) : 0;
  return {state_->sum(&State::Resident::bytes, nullptr) + *state_->marker_bytes,
          memory_limit_bytes(state_->options.limits), state_->sum(&State::Resident::gpu_bytes, nullptr),
          state_->gpu_budget_of(capacity_bytes)};
}

}  // namespace diecast
