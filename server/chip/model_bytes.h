#pragma once

#include "server/chip/chip.h"

namespace diecast {

/// Roughly what a layout takes together with the index that queries build over it.
inline uint64_t model_bytes(const Layout& layout) {
  return layout_bytes(layout) / 2 * 3;
}

}  // namespace diecast
