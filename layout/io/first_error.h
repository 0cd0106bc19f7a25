#pragma once

#include <atomic>
#include <exception>
#include <utility>

namespace diecast {

/// oneTBB leaks the items that are waiting in a pipeline when a filter throws, so an error must drain it instead.
class FirstError {
public:
  /// A filter that keeps what `filter` throws, and then hands on an empty item. It must not outlive this.
  template <class Filter>
  auto guarding(Filter filter) {
    return [this, filter](auto&& item) {
      using Result = decltype(filter(std::forward<decltype(item)>(item)));
      try {
        return filter(std::forward<decltype(item)>(item));
      } catch (...) {
        if (!happened_.exchange(true)) error_ = std::current_exception();
        return Result();
      }
    };
  }

  [[nodiscard]] bool happened() const { return happened_; }

  /// Once the pipeline has ended.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

private:
  std::atomic<bool> happened_ = false;
  std::exception_ptr error_;
};

}  // namespace diecast
