#include "server/metrics/process_usage.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

namespace diecast {
namespace {

uint64_t entries_of(const char* folder) {
  using Entries = std::filesystem::directory_iterator;
  return std::distance(Entries(folder), Entries());
}

}  // namespace

ProcessUsage process_usage() {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return {.cpu_s = static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
          .resident_bytes = resident_pages * sysconf(_SC_PAGESIZE),
          .descriptors = entries_of("/proc/self/fd") - 1,  // Listing them takes one.
          .max_descriptors = limit.rlim_cur,
          .threads = entries_of("/proc/self/task")};
}

}  // namespace diecast
