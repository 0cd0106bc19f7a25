#pragma once

#include "layout/error.h"
#include "layout/text.h"
#include "server/room/routes.h"

namespace diecast {

/// A handler whose `InputError` is the reason that the caller is given.
template <class Handler>
auto refusing_bad_input(Handler handler) {
  return [handler](const Caller& caller, const auto& request) {
    try {
      return handler(caller, request);
    } catch (const InputError& error) {
      throw CallError(CallError::kInvalid, displayable(error.what()));
    }
  };
}

}  // namespace diecast
