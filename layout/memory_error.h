#pragma once

#include <string>

#include "layout/error.h"

namespace diecast {

/// The input may be sound, but it takes more memory than it was given.
class MemoryError : public InputError {
public:
  using InputError::InputError;
};

inline bool is_memory_error(const std::exception& error) {
  return dynamic_cast<const MemoryError*>(&error) != nullptr;
}

/// Passes `cause` on in other words, such as those that say where it was met. A `MemoryError` stays one.
[[noreturn]] inline void throw_reworded(const InputError& cause, const std::string& message) {
  if (is_memory_error(cause)) throw MemoryError(message);
  throw InputError(message);
}

}  // namespace diecast
