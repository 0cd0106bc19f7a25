#pragma once

#include <gmock/gmock.h>

#include <string>

#include "layout/error.h"

namespace diecast {

/// Matches a function that throws an `InputError` with these words.
inline auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

}  // namespace diecast
