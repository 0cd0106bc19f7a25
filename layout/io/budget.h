#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "layout/io/limits.h"

namespace diecast {

/// Holds the reading of one file to its `Limits`. Any thread may use it. Past a limit, it throws an `InputError` that
/// names the limit and its option.
class Budget {
public:
  Budget(const Limits& limits, uint64_t file_bytes);

  void check_vertices(uint64_t count) const;
  void check_depth(uint64_t levels) const;
  void check_inflated(uint64_t bytes) const;
  void add_inflated(uint64_t bytes) { check_inflated(inflated_bytes_ += bytes); }

private:
  friend class Charge;

  Limits limits_;
  uint64_t most_memory_bytes_;
  uint64_t most_inflated_bytes_;
  std::atomic<uint64_t> memory_bytes_ = 0;
  std::atomic<uint64_t> inflated_bytes_ = 0;
};

/// One thread's claim on a budget's memory, given back on destruction. Cheap enough to call for every shape.
class Charge {
public:
  explicit Charge(Budget& budget) : budget_(budget) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() {
    if (paid_bytes_ != 0) budget_.memory_bytes_ -= paid_bytes_;
  }

  void add(uint64_t bytes) {
    owed_bytes_ += bytes;
    if (owed_bytes_ >= kBatchBytes) pay();
  }

  /// Takes over what `other` has claimed.
  void absorb(Charge& other) {
    paid_bytes_ += std::exchange(other.paid_bytes_, 0);
    add(std::exchange(other.owed_bytes_, 0));
  }

private:
  static constexpr uint64_t kBatchBytes = 1 << 16;

  void pay();

  Budget& budget_;
  uint64_t owed_bytes_ = 0;
  uint64_t paid_bytes_ = 0;
};

}  // namespace diecast
