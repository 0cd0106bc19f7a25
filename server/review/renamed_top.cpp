#include "server/review/renamed_top.h"

#include <utility>

#include "layout/model.h"
#include "layout/text.h"

namespace diecast {

std::string main_cell_of(const Layout& layout) {
  const auto area = [&](size_t rank) {
    const Box& bounds = layout.cells[layout.top_cells[rank]].bounds;
    return static_cast<double>(bounds.width()) * static_cast<double>(bounds.height());
  };
  if (layout.top_cells.empty() || (layout.top_cells.size() > 1 && area(0) <= 2 * area(1))) return "";
  constexpr size_t kMaxBytes = 2000;  // PostgreSQL's keys hold little more.
  const std::string name = displayable(layout.cells[layout.top_cells[0]].name);
  return name.size() <= kMaxBytes ? name : "";
}

RenamedTop::RenamedTop(const Layout& whole, std::set<std::string> names)
    : now_(main_cell_of(whole)), gone_(std::move(names)) {
  gone_.erase(now_);
  if (now_.empty()) gone_.clear();
  for (auto cell = whole.cells.begin(); cell != whole.cells.end() && !gone_.empty(); ++cell) {
    gone_.erase(displayable(cell->name));
  }
}

void RenamedTop::update(wire::View& view) const {
  view.set_top_cell(name_now(view.top_cell()));
  if (view.has_comparison()) view.mutable_comparison()->set_top_b(name_now(view.comparison().top_b()));
}

std::vector<std::shared_ptr<const wire::Note>> RenamedTop::updated(
    std::vector<std::shared_ptr<const wire::Note>> notes) const {
  for (std::shared_ptr<const wire::Note>& note : notes) {
    if (!gone_.contains(note->top_cell())) continue;
    const auto copy = std::make_shared<wire::Note>(*note);
    copy->set_top_cell(now_);
    update(*copy->mutable_view());
    note = copy;
  }
  return notes;
}

}  // namespace diecast
