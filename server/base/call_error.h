#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace diecast {

/// Fails one call, and leaves its connection open. The message is a sentence for the caller, in UTF-8.
class CallError : public std::runtime_error {
public:
  /// The numbers are those of the protocol's `Failure.Kind`.
  enum Kind : uint8_t { kInvalid = 1, kForbidden, kStale, kBusy, kCancelled, kConflict, kUnavailable };

  CallError(Kind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}
  Kind kind;
};

}  // namespace diecast
