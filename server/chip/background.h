#pragma once

#include <tbb/task_arena.h>

namespace diecast {

/// Runs `job`, whose parallel parts get only the worker threads that no picture wants.
template <class Job>
auto in_background(const Job& job) {
  return tbb::task_arena(tbb::task_arena::automatic, 1, tbb::task_arena::priority::low).execute(job);
}

}  // namespace diecast
