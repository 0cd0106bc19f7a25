#include "server/presence/visibility.h"

#include <unordered_set>

#include "layout/find_layer.h"
#include "layout/text.h"
#include "server/compare/confine.h"
#include "server/nets/net_marks.h"
#include "server/steering/technology_wire.h"

namespace diecast {
namespace {

bool same_revision(const Attendee& listener, const Attendee& other) {
  return listener.showing.revision && other.showing.revision &&
         listener.showing.revision->number == other.showing.revision->number;
}

const Layout& layout_of(const Attendee& attendee) {
  return attendee.showing.revision->chip->layout;
}

/// Whether all that `other` could know, `listener` may.
bool covers(const Attendee& listener, const Attendee& other) {
  const Scope& scope = listener.seat->grant.scope;
  return scope.whole() || scope == other.seat->grant.scope;
}

/// Built from nothing, so that a field that this does not know is left out. The leader's globs may spell names from
/// outside the scope, so the cells that they hide are listed instead.
wire::View narrowed_view(const Attendee& listener, const Attendee& leader) {
  const wire::View& view = leader.lead.value().view();
  const Layout& layout = layout_of(listener);
  wire::View narrowed;
  narrowed.set_top_cell(view.top_cell());
  if (view.has_max_depth()) narrowed.set_max_depth(view.max_depth());
  if (view.has_visible()) narrowed.mutable_visible();
  for (const wire::LayerId& id : view.visible().layers()) {
    if (!find_layer(layout, id.layer(), id.datatype())) continue;
    wire::LayerId& kept = *narrowed.mutable_visible()->add_layers();
    kept.set_layer(id.layer());
    kept.set_datatype(id.datatype());
  }
  if (view.has_technology()) *narrowed.mutable_technology() = narrowed_technology(view.technology(), layout);
  copy_nets_within(layout, view, narrowed);
  std::unordered_set<std::string_view> hidden;
  const CellFilter& filter = leader.showing.wishes.subject->filter;
  for (CellIndex cell = 0; cell < filter.hidden.size(); ++cell) {
    if (filter.hides(cell)) hidden.insert(layout_of(leader).cells[cell].name);
  }
  if (hidden.empty()) return narrowed;
  for (const Cell& cell : layout.cells) {
    if (hidden.contains(cell.name)) narrowed.add_hidden_cells(displayable(cell.name));
  }
  return narrowed;
}

}  // namespace

bool same_place(const Attendee& listener, const Attendee& other) {
  return !other.top_cell.empty() && listener.top_cell == other.top_cell && same_revision(listener, other);
}

bool within_reach(const Attendee& listener, const Attendee& other) {
  if (other.top_cell.empty() || !same_revision(listener, other)) return false;
  if (covers(listener, other) || same_place(listener, other)) return true;
  const auto [known, added] = other.top_cell_in.try_emplace(listener.seat->grant.scope);
  if (added) {
    const std::vector<Cell>& cells = layout_of(listener).cells;
    const std::string& name = layout_of(other).cells[other.showing.wishes.subject->top_cell].name;
    known->second = std::ranges::find(cells, name, &Cell::name) != cells.end();
  }
  return known->second;
}

std::optional<wire::Lead> lead_for(const Attendee& listener, const Attendee& leader) {
  if (!leader.lead || leader.lead->view().top_cell() != leader.top_cell || !within_reach(listener, leader)) {
    return std::nullopt;
  }
  const bool covered = covers(listener, leader);
  wire::Lead lead = covered ? *leader.lead : wire::Lead();
  if (!covered) *lead.mutable_view() = narrowed_view(listener, leader);
  if (const wire::View& view = leader.lead->view(); view.has_comparison()) {
    *lead.mutable_view()->mutable_comparison() =
        confined(view.comparison(), *listener.seat->grant.sides->get(), covered);
  }
  return lead;
}

wire::Member member_for(const Attendee& listener, const Attendee& other) {
  wire::Member member;
  member.set_seat(other.seat->id);
  *member.mutable_person() = other.seat->nameplate.person();
  member.set_role(static_cast<wire::Role>(other.seat->grant.role));
  member.set_follows(other.follows);
  member.set_away(other.showing.wishes.hidden);
  if (within_reach(listener, other)) member.set_top_cell(other.top_cell);
  return member;
}

}  // namespace diecast
