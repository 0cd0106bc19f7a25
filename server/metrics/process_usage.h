#pragma once

#include <cstdint>

namespace diecast {

struct ProcessUsage {
  double cpu_s = 0;
  uint64_t resident_bytes = 0;
  uint64_t descriptors = 0;
  uint64_t max_descriptors = 0;
  uint64_t threads = 0;
};

/// This process's, now.
ProcessUsage process_usage();

}  // namespace diecast
