#pragma once

#include <map>

#include "server/base/call_error.h"

namespace diecast {

inline unsigned http_status_of(CallError::Kind kind) {
  const std::map<CallError::Kind, unsigned> statuses = {
      {CallError::kInvalid, 400}, {CallError::kForbidden, 403}, {CallError::kConflict, 409}, {CallError::kBusy, 429}};
  return statuses.contains(kind) ? statuses.at(kind) : 503;
}

}  // namespace diecast
