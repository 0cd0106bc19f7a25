#include "server/review/audience.h"

#include <algorithm>

#include "layout/model.h"
#include "layout/text.h"
#include "server/compare/confine.h"
#include "server/nets/net_marks.h"
#include "server/steering/technology_wire.h"

namespace diecast {

bool holds(const Revisions& revisions, const std::string& sha256) {
  return std::ranges::count(revisions, sha256, &wire::KnownRevision::sha256) > 0;
}

Audience::Audience(Grant grant, const Layout* layout, std::string sha256, const Revisions& all)
    : grant(std::move(grant)), sha256(std::move(sha256)), revisions(all), layout_(layout) {
  if (!this->grant.revision.empty()) {
    const auto own = std::ranges::find(revisions, this->sha256, &wire::KnownRevision::sha256);
    revisions.erase(own == revisions.end() ? revisions.begin() : own + 1, revisions.end());
  }
  known_.insert(this->sha256);
  for (const wire::KnownRevision& revision : revisions) known_.insert(revision.sha256());
}

bool Audience::covers(const wire::Note& note) const {
  if (note.kind() == wire::Note::DELETED || !knows(note.sha256())) return false;
  if (!has_cell(renamed->name_now(note.top_cell()))) return false;
  if (note.view().has_comparison()) {
    const wire::Comparison& comparison = note.view().comparison();
    if (!sides->has(comparison.other()) || (!comparison.top_a().empty() && !has_cell(comparison.top_a()))) return false;
  }
  if (grant.scope.layers.empty()) return true;
  if (note.figure().kind() == wire::NoteFigure::SHAPE) return has_layer(note.figure().layer());
  return note.view().has_visible() &&
         std::ranges::all_of(note.view().visible().layers(), [&](const wire::LayerId& id) { return has_layer(id); });
}

wire::Note Audience::shown(const wire::Note& note) const {
  wire::Note part;
  part.set_id(note.id());
  part.set_kind(note.kind());
  part.set_number(note.number());
  part.set_former_number(note.former_number());
  part.set_sha256(note.sha256());
  part.set_top_cell(renamed->name_now(note.top_cell()));
  if (note.has_figure()) *part.mutable_figure() = note.figure();
  part.set_compared(note.view().has_comparison());
  if (const std::optional<wire::AreaChange> change = area_change_of(note)) {
    *part.mutable_area_change() = *change;
    // Which layers differ tells of what the other revision held.
    if (!sides->has(note.sha256())) part.mutable_area_change()->clear_layers();
  }
  if (note.kind() == wire::Note::BOOKMARK) *part.mutable_view() = shown_view(note);
  for (const wire::NoteEntry& entry : note.entries()) {
    const wire::NoteEntry* newest = nullptr;
    for (const wire::NoteEntry& former : entry.former()) {
      if (knows(former.sha256())) newest = &former;
    }
    if (knows(entry.sha256())) newest = &entry;
    if (newest == nullptr) continue;
    wire::NoteEntry& sent = *part.add_entries() = *newest;
    sent.clear_former();
    sent.clear_carried_edit_id();
  }
  return part;
}

wire::View Audience::shown_view(const wire::Note& note) const {
  wire::View view = note.view();
  renamed->update(view);
  if (grant.scope.whole()) return view;
  confine_layers(view);
  copy_nets_within(*layout_, note.view(), view);
  if (view.has_comparison()) {
    *view.mutable_comparison() = confined(view.comparison(), *sides, note.entries(0).author().id() == grant.person);
  }
  if (view.has_technology()) *view.mutable_technology() = narrowed_technology(view.technology(), *layout_);
  view.clear_hidden_cells();
  for (const std::string& name : note.view().hidden_cells()) {
    if (has_cell(name)) view.add_hidden_cells(name);
  }
  if (note.entries(0).author().id() != grant.person)
    view.clear_hidden_globs();  // They can spell out other cells' names.
  return view;
}

void Audience::confine_layers(wire::View& view) const {
  if (grant.scope.layers.empty()) return;
  wire::LayerSet kept;
  for (const wire::LayerId& id : view.visible().layers()) {
    if (has_layer(id)) *kept.add_layers() = id;
  }
  if (!view.has_visible()) {
    for (const auto& [layer, datatype] : grant.scope.layers) {
      wire::LayerId& id = *kept.add_layers();
      id.set_layer(layer);
      id.set_datatype(datatype);
    }
  }
  *view.mutable_visible() = std::move(kept);
}

std::optional<wire::AreaChange> Audience::area_change_of(const wire::Note& note) const {
  if (!area_changes || note.sha256() == sha256) return std::nullopt;
  const auto found = area_changes->find(note.id());
  if (found == area_changes->end()) return std::nullopt;
  if (grant.scope.layers.empty()) return found->second;
  if (note.area_print().has_stored() || found->second.kind() == wire::AreaChange::REBUILT) return std::nullopt;
  wire::AreaChange part;
  for (const wire::LayerId& id : found->second.layers()) {
    if (has_layer(id)) *part.add_layers() = id;
  }
  if (!part.layers().empty()) part.set_kind(wire::AreaChange::CHANGED);
  return part;
}

bool Audience::has_cell(const std::string& name) const {
  if (grant.scope.whole()) return true;
  if (cells_.empty()) {
    for (const Cell& cell : layout_->cells) cells_.insert(displayable(cell.name));
  }
  return cells_.contains(name);
}

bool Audience::has_layer(const wire::LayerId& id) const {
  return std::ranges::binary_search(grant.scope.layers, std::pair(id.layer(), id.datatype()));
}

}  // namespace diecast
