#pragma once

#include <soci/soci.h>

namespace diecast {

/// Runs an UPDATE or a DELETE.
inline bool changes_a_row(soci::statement change) {
  change.execute(true);
  return change.get_affected_rows() > 0;
}

}  // namespace diecast
