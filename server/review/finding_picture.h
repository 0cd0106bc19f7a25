#pragma once

#include "server/review/record.h"

namespace diecast {

/// The cell must have bounds.
wire::BoxUm whole_box_um(const Layout& layout, CellIndex cell);

/// The comment's view, widened if it does not hold what the comment is about.
wire::View view_to_draw(const Layout& layout, const wire::Note& comment);

/// An SVG element that shows a comment's view of `chip`, with its pin, its box or shape, a scale bar, and the latest
/// 200 of the `drawings` that are in sight. Throws `InputError` if the view cannot be drawn.
std::string finding_picture(const Chip& chip, const wire::Note& comment, const std::vector<wire::Note>& drawings);

}  // namespace diecast
