#pragma once

#include <future>
#include <memory>
#include <string>

#include "server/chip/open_chip.h"

namespace diecast {

/// One version of a layout's file, as one audience may see it. Immutable.
struct Revision {
  uint32_t number = 0;  ///< Rises with each reload of this process.
  /// Of the file, in hexadecimal. It may come after the first picture. Empty if the file was overwritten before it had
  /// been hashed, in which case a reload is due.
  std::shared_future<std::string> sha256;
  /// For a link with a scope, a chip that holds nothing outside the scope, so no answer drawn from it can leak.
  std::shared_ptr<const Chip> chip;

  /// Never waits.
  [[nodiscard]] std::optional<std::string> sha256_if_ready() const {
    if (sha256.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
    return sha256.get();
  }
};

/// A `Revision::sha256` that is known already.
inline std::shared_future<std::string> known_hash(std::string sha256) {
  std::promise<std::string> promise;
  promise.set_value(std::move(sha256));
  return promise.get_future();
}

}  // namespace diecast
