#include "renderer/scene/arena.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>

#include "layout/memory_error.h"
#include "renderer/scene/error.h"

namespace diecast {
namespace {

constexpr uint64_t kSlackBytes = 4096;
constexpr uint64_t kMaxWords = (uint64_t{1} << 32) - kSlackBytes;

/// Compute farms often limit address space (`ulimit -v`), which counts reserved pages too.
uint64_t reservable_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur / 3;
}

uint64_t loan_aligned(uint64_t end) {
  return (((end + Arena::kReadableSlackWords) >> Arena::kLoanShift) + 1) << Arena::kLoanShift;
}

}  // namespace

Arena::Arena(uint64_t limit_bytes)
    : limit_words_(std::min(std::min(limit_bytes, reservable_bytes()) / sizeof(uint32_t), kMaxWords)) {
  const size_t bytes = this->limit_bytes() + kSlackBytes;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot reserve the scene");
  // Huge pages make a large scene quicker to build and to walk, and would only waste memory on a small one.
  constexpr size_t kSmallBytes = 16 << 20;
  if (bytes > kSmallBytes) madvise(static_cast<char*>(memory) + kSmallBytes, bytes - kSmallBytes, MADV_HUGEPAGE);
  words_ = static_cast<uint32_t*>(memory);
}

Arena::Arena(Arena* lender) : lender_(lender), words_(lender->words_) {
  const std::scoped_lock lock(lender->loans_mutex_);
  uint64_t gap = loan_aligned(lender->used_words_);
  const auto consider_gap_until = [&](uint64_t end) {
    // Half of it, so that others can borrow while this one is being written.
    const uint64_t words = (end - std::min(gap, end)) / 2;
    if (words <= limit_words_) return;
    first_address_ = static_cast<uint32_t>(gap);
    limit_words_ = words;
  };
  for (const auto& [first, end] : lender->loans_) {
    consider_gap_until(first);
    gap = loan_aligned(end);
  }
  consider_gap_until(lender->limit_words_);
  check_room(1);
  lender->loans_[first_address_] = first_address_ + limit_words_;
}

Arena::~Arena() {
  if (lender_ == nullptr) {
    munmap(words_, limit_bytes() + kSlackBytes);
    return;
  }
  // The next borrower finds zeros.
  madvise(at(first_address_), std::min(size_bytes(), limit_bytes()), MADV_DONTNEED);
  const std::scoped_lock lock(lender_->loans_mutex_);
  lender_->loans_.erase(first_address_);
}

void Arena::finish_loan() {
  const std::scoped_lock lock(lender_->loans_mutex_);
  limit_words_ = used_words_;
  lender_->loans_[first_address_] = first_address_ + limit_words_;
}

uint32_t Arena::allocate(size_t count) {
  const uint64_t address = used_words_.fetch_add(count, std::memory_order_relaxed);
  check_room((address + count) * sizeof(uint32_t));
  return static_cast<uint32_t>(first_address_ + address);
}

void Arena::check_room(uint64_t bytes) const {
  if (bytes <= limit_bytes()) return;
  if (lender_ != nullptr) throw MemoryError("there is no room to draw this view of it; raise --max-memory");
  if (limit_words_ == kMaxWords) throw SceneError("drawing it needs more than 16 GiB, the most that one scene holds");
  throw MemoryError(fmt::format("drawing it needs more than the memory limit of {} MB; raise it with --max-memory",
                                limit_bytes() >> 20));
}

}  // namespace diecast
