#include "layout/query/side_by_side.h"

#include <tbb/global_control.h>

#include <algorithm>
#include <future>
#include <vector>

namespace diecast::query {

void side_by_side(size_t most, const std::function<void()>& work) {
  constexpr size_t kMostThreads = 16;
  const size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  std::vector<std::future<void>> workers(std::min({allowed, most, kMostThreads}));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

}  // namespace diecast::query
