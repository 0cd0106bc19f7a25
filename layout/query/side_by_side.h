#pragma once

#include <cstddef>
#include <functional>

namespace diecast::query {

/// Runs `work` on as many threads as `--threads` allows, but no more than `most`, and throws what any of them throws.
/// They are threads of its own, which take the caller's priority and keep the renderer's pool free.
void side_by_side(size_t most, const std::function<void()>& work);

}  // namespace diecast::query
