#include "layout/io/budget.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "layout/memory_error.h"

namespace diecast {
namespace {

constexpr uint64_t kMegabyte = 1 << 20;

// Unless told otherwise, a file may grow to a fixed allowance plus a multiple of its size. Real chips stay far below
// these, while deflate alone lets a hostile file grow 1,000 times.
constexpr uint64_t kAllowanceBytes = 256 * kMegabyte;
constexpr uint64_t kMostMemoryGrowth = 200;
constexpr uint64_t kMostInflation = 100;

uint64_t bytes_in(uint64_t megabytes) {
  return std::min(megabytes, std::numeric_limits<uint64_t>::max() / kMegabyte) * kMegabyte;
}

/// The tightest limit on this process's control group and those above it, in version 2 or version 1.
uint64_t cgroup_limit_bytes() {
  uint64_t tightest = std::numeric_limits<uint64_t>::max();
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    auto group = std::filesystem::path(line.substr(line.find(':', line.find(':') + 1) + 1)).relative_path();
    for (;; group = group.parent_path()) {
      uint64_t limit = 0;
      if (std::ifstream(root / group / (unified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
        tightest = std::min(tightest, limit);
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

uint64_t memory_limit_bytes(const Limits& limits) {
  static const uint64_t kAvailableBytes =
      std::min(static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), cgroup_limit_bytes());
  const uint64_t all_bytes = limits.max_memory_mb != 0 ? bytes_in(limits.max_memory_mb) : kAvailableBytes / 4 * 3;
  return all_bytes - std::min(all_bytes, limits.held_bytes);
}

Budget::Budget(const Limits& limits, uint64_t file_bytes)
    : limits_(limits),
      most_memory_bytes_(memory_limit_bytes(limits)),
      most_inflated_bytes_(bytes_in(limits.max_inflated_mb)) {
  if (limits.max_memory_mb == 0) {
    most_memory_bytes_ = std::min(most_memory_bytes_, kAllowanceBytes + kMostMemoryGrowth * file_bytes);
  }
  if (limits.max_inflated_mb == 0) most_inflated_bytes_ = kAllowanceBytes + kMostInflation * file_bytes;
}

void Budget::check_vertices(uint64_t count) const {
  if (count <= limits_.max_vertices) return;
  throw InputError(fmt::format("a shape has {} vertices or more, past the limit of {}; --max-vertices raises it", count,
                               limits_.max_vertices));
}

void Budget::check_depth(uint64_t levels) const {
  if (levels <= limits_.max_depth) return;
  throw InputError(fmt::format("the hierarchy is {} levels deep, past the limit of {}; --max-depth raises it", levels,
                               limits_.max_depth));
}

void Budget::check_inflated(uint64_t bytes) const {
  if (bytes <= most_inflated_bytes_) return;
  throw InputError(fmt::format("the file inflates past the limit of {} MB; --max-inflated raises it",
                               most_inflated_bytes_ / kMegabyte));
}

void Charge::pay() {
  paid_bytes_ += owed_bytes_;
  if ((budget_.memory_bytes_ += std::exchange(owed_bytes_, 0)) <= budget_.most_memory_bytes_) return;
  throw MemoryError(fmt::format("the layout needs more memory than the limit of {} MB{}; --max-memory raises it",
                                budget_.most_memory_bytes_ / kMegabyte,
                                budget_.limits_.held_bytes == 0 ? "" : " that is left beside what is in use"));
}

}  // namespace diecast
