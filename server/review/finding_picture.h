#pragma once

#include "server/review/highlighter.h"
#include "server/review/record.h"

namespace diecast {

/// The cell must have bounds.
wire::BoxUm whole_box_um(const Layout& layout, CellIndex cell);

/// The comment's view, widened if it does not hold what the comment is about.
wire::View view_to_draw(const Layout& layout, const wire::Note& comment);

/// Draws a report's pictures: each an SVG element with the layout's labels, the drawings in sight and a scale bar, and
/// then a paragraph that is its key. Those that return markup throw `InputError` if the view cannot be drawn.
class Illustrator {
public:
  /// Both must outlive this.
  Illustrator(const Picturing& picturing, const std::vector<wire::Note>& drawings);

  /// The comment's view, with its nets and differences, its pin, and its box or shape.
  std::string picture_of(const wire::Note& comment);

  /// The oldest drawing that no picture has shown whole, and the like ones near it. Empty once there is none.
  std::vector<const wire::Note*> take_sketch();
  std::string picture_of(const std::vector<const wire::Note*>& sketch);

  [[nodiscard]] size_t unpictured_count() const { return unpictured_.size(); }

private:
  std::string draw(const wire::View& view, const wire::Note* comment);

  const Picturing& picturing_;
  const std::vector<wire::Note>& drawings_;
  std::vector<const wire::Note*> unpictured_;
  Highlighter highlighter_;
};

}  // namespace diecast
