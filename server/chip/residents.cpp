#include "server/chip/residents.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <condition_variable>
#include <fstream>
#include <future>
#include <limits>
#include <list>
#include <mutex>
#include <thread>

#include "layout/error.h"
#include "layout/low_priority.h"
#include "server/base/arguments.h"
#include "server/chip/background.h"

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
/// leave ever more fragmented.
void hand_back_freed_memory() {
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_ARENA_MAX, static_cast<int>(std::max(2U, std::thread::hardware_concurrency())));
}

/// The model, the index that queries build over it, and the scene.
uint64_t chip_bytes(const Chip& chip) {
  return layout_bytes(chip.layout) / 2 * 3 + chip.renderer->scene_bytes();
}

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
    std::shared_ptr<const Chip> chip;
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
    limits.held_bytes += sum(&Resident::bytes, &Claim::bytes);
    return std::min(memory_limit_bytes(limits), available_bytes() / 4 * 3);
  }

  [[nodiscard]] Limits limits_within(uint64_t bytes) const {
    Limits limits = options.limits;
    const uint64_t allowed_bytes = memory_limit_bytes(limits);
    limits.held_bytes += allowed_bytes - std::min(allowed_bytes, bytes);
    return limits;
  }

  Device open_device() {
    if (!device) device.emplace(Device::Options{.choice = options.device});
    return *device;
  }

  /// Has idle rooms leave until `enough` holds, or none is left.
  void evict_until(std::unique_lock<std::mutex>& lock, const Progress& progress, const std::function<bool()>& enough) {
    for (const auto end = Clock::now() + kEvictionPatience; !enough() && Clock::now() < end && evict && evict();) {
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
    return all ? free : std::max(free / 2, std::min(free / 2, expected_bytes) * 2);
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

  bool claim_gpu(Claim& claim, uint64_t scene_bytes, uint64_t capacity_bytes, const Progress& progress) {
    if (options.max_gpu_mb != 0) capacity_bytes = std::min(capacity_bytes >> 20, options.max_gpu_mb) << 20;
    std::unique_lock lock(mutex);
    if (capacity_bytes != kEverything) gpu_budget_bytes = capacity_bytes;  // Else the GPU is still opening.
    if (scene_bytes > capacity_bytes) return false;
    const auto fits = [&] { return sum(&Resident::gpu_bytes, &Claim::gpu_bytes) + scene_bytes <= capacity_bytes; };
    evict_until(lock, progress, fits);
    if (!fits()) return false;
    claim.gpu_bytes = scene_bytes;
    return true;
  }

  const Options options;
  std::mutex mutex;
  std::condition_variable freed;
  std::function<bool()> evict;
  std::optional<Device> device;  ///< Opened for the first chip, and again after it has been lost.
  std::vector<Resident> residents;
  std::list<Claim> claims;
  uint64_t gpu_budget_bytes = 0;
};

Residents::Residents() : Residents(Options()) {}

Residents::Residents(const Options& options) : state_(std::make_unique<State>(options)) {
  hand_back_freed_memory();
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
  for (;; expected_bytes = kEverything) {
    sweep();
    std::unique_lock lock(state.mutex);
    bool all = false;
    const uint64_t bytes = state.make_room(lock, expected_bytes, progress, all);
    const Device device = state.open_device();
    // With one room, a load takes all that is free, and must not keep a link's small part from being made meanwhile.
    const std::shared_ptr<State::Claim> claim = state.claim(state.evict ? bytes : 0);
    const bool first = state.residents.empty();
    lock.unlock();
    const auto make_gpu_room = [&](uint64_t scene_bytes, uint64_t capacity_bytes) {
      return state.claim_gpu(*claim, scene_bytes, capacity_bytes, progress);
    };
    const auto build = [&] { return make(state.limits_within(bytes), {device, make_gpu_room}); };
    try {
      // The first chip starts oneTBB's threads, which would inherit a low priority.
      std::shared_ptr<const Chip> chip = first ? build() : behind_pictures(build);
      // Reading and indexing have kept within the limit, but know nothing of the queries' index.
      if (claim->bytes > 0 && chip_bytes(*chip) > claim->bytes) {
        throw InputError(
            fmt::format("the layout needs {} MB of memory, and {} MB are left; --max-memory raises the limit",
                        (chip_bytes(*chip) >> 20) + 1, claim->bytes >> 20));
      }
      add(chip);
      return chip;
    } catch (const std::exception& error) {
      malloc_trim(0);
      if (all || !is_for_want_of_memory(error)) throw;
    }
  }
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

void Residents::add(std::shared_ptr<const Chip> chip) {
  const uint64_t bytes = chip_bytes(*chip);
  const uint64_t gpu_bytes = chip->renderer->uploaded_bytes();
  const std::scoped_lock lock(state_->mutex);
  if (std::ranges::count(state_->residents, chip, &State::Resident::chip) > 0) return;
  state_->residents.push_back({std::move(chip), bytes, gpu_bytes});
}

void Residents::sweep() {
  std::vector<std::shared_ptr<const Chip>> unused;
  std::optional<Device> lost;
  std::unique_lock lock(state_->mutex);
  for (State::Resident& resident : state_->residents) {
    if (!resident.chip) continue;  // Another thread is freeing it.
    if (resident.gpu_bytes > 0 && resident.chip->renderer->uploaded_bytes() == 0) {
      resident.gpu_bytes = 0;
      if (!lost) lost.swap(state_->device);
    }
    if (resident.gpu_bytes == 0) resident.gpu_bytes = resident.chip->renderer->uploaded_bytes();  // It may go up late.
    if (resident.chip.use_count() <= 1) unused.push_back(std::move(resident.chip));
  }
  if (unused.empty()) return;
  lock.unlock();
  unused.clear();
  malloc_trim(0);
  lock.lock();
  std::erase_if(state_->residents, [](const State::Resident& resident) { return !resident.chip; });
  state_->freed.notify_all();
}

Limits Residents::limits_for_another() {
  sweep();
  std::unique_lock lock(state_->mutex);
  // A load may claim all that is free, and soon gives most of it back.
  const uint64_t ample_bytes = memory_limit_bytes(state_->options.limits) / 16;
  state_->freed.wait_for(lock, kEvictionPatience,
                         [&] { return state_->claims.empty() || state_->free_bytes() >= ample_bytes; });
  return state_->limits_within(state_->free_bytes());
}

Residents::Usage Residents::usage() const {
  const std::scoped_lock lock(state_->mutex);
  return {state_->sum(&State::Resident::bytes, nullptr), memory_limit_bytes(state_->options.limits),
          state_->sum(&State::Resident::gpu_bytes, nullptr), state_->gpu_budget_bytes};
}

}  // namespace diecast
