#pragma once

#include "protocol/view.pb.h"

namespace diecast {

/// Takes any box of micrometres that has `x0`, `y0`, `x1` and `y1`.
template <class BoxOfUm>
wire::BoxUm wire_box(const BoxOfUm& box_um) {
  wire::BoxUm box;
  box.set_x0(box_um.x0);
  box.set_y0(box_um.y0);
  box.set_x1(box_um.x1);
  box.set_y1(box_um.y1);
  return box;
}

}  // namespace diecast
