#pragma once

#include <cstdint>

namespace diecast {

/// What a file may ask of us. docs/formats.md explains each limit.
struct Limits {
  uint32_t max_depth = 1000;           ///< Levels of hierarchy (`--max-depth`).
  uint32_t max_vertices = 10'000'000;  ///< In one shape (`--max-vertices`).
  uint64_t max_inflated_mb = 0;        ///< `--max-inflated`; 0 derives it.
  uint64_t max_memory_mb = 0;          ///< `--max-memory`; 0 derives it from the machine or its cgroup.
  uint64_t held_bytes = 0;             ///< Of that memory, what others take already.
};

/// The bytes that `limits` allow a layout and its scene together.
uint64_t memory_limit_bytes(const Limits& limits);

}  // namespace diecast
