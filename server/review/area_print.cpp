#include "server/review/area_print.h"

#include <algorithm>
#include <map>

#include "layout/diff/fingerprint.h"
#include "server/chip/open_chip.h"
#include "server/queries/wire_box.h"
#include "server/review/record.h"

namespace diecast {
namespace {

using diff::LayerNumber;
using query::Area;

constexpr uint64_t kMaxShapesToPrint = 20'000;
/// The same drawing may have been cut into more pieces since.
constexpr uint64_t kMaxShapesToCheck = 10 * kMaxShapesToPrint;

Area area_of(const Layout& layout, CellIndex top, const wire::NewNote& comment) {
  constexpr double kMarginUm = 0.25;
  constexpr double kWidestReachUm = 5;
  constexpr double kStepsPerUm = 100;  // On every usual grid.
  double reach_um = kMarginUm;
  if (comment.figure().kind() == wire::NoteFigure::POINT) {
    const wire::BoxUm& box = comment.view().box();
    const double view_um = comment.view().has_box()
                               ? std::min(box.x1() - box.x0(), box.y1() - box.y0())
                               : query::footprint(layout.cells[top]).shorter_side() * layout.dbu_um;
    reach_um = std::clamp(view_um / 20, kMarginUm, kWidestReachUm);
  }
  const Window bounds = bounds_um(comment.figure());
  const auto down = [&](double um) { return std::floor((um - reach_um) * kStepsPerUm) / kStepsPerUm; };
  const auto up = [&](double um) { return std::ceil((um + reach_um) * kStepsPerUm) / kStepsPerUm; };
  return {down(bounds.x0), down(bounds.y0), up(bounds.x1), up(bounds.y1)};
}

/// Of the layers that have anything in the box, which must be known to hold few enough shapes.
std::map<LayerNumber, uint64_t> hash_layers(const Chip& chip, CellIndex top, const Area& box_um,
                                            const std::stop_token& stop) {
  const auto hash = [&](LayerNumber number) {
    return diff::fingerprint(chip.index(), top, box_um, {&number, 1}, kMaxShapesToCheck, stop).value_or(0);
  };
  const uint64_t of_nothing = hash({kNone, kNone});
  std::map<LayerNumber, uint64_t> hashes;
  for (const Layer& layer : chip.layout.layers) {
    const LayerNumber number{layer.layer, layer.datatype};
    if (const uint64_t drawn = hash(number); drawn != of_nothing) hashes[number] = drawn;
  }
  return hashes;
}

void describe(LayerNumber number, wire::LayerId& id) {
  id.set_layer(number.layer);
  id.set_datatype(number.datatype);
}

wire::AreaChange check_area(const Chip& chip, const wire::Note& comment, CellHashes& known,
                            const std::stop_token& stop) {
  wire::AreaChange change;
  const auto outcome = [&](wire::AreaChange::Kind kind) {
    change.set_kind(kind);
    return change;
  };
  const std::optional<CellIndex> top = chip.layout.find_cell(comment.top_cell());
  if (!top) return outcome(wire::AreaChange::GONE);
  const wire::AreaPrint& print = comment.area_print();
  const Area box_um{print.box().x0(), print.box().y0(), print.box().x1(), print.box().y1()};
  if (print.has_stored()) {
    const bool same = stored_hash(chip.index(), *top, box_um, known, stop) == print.stored();
    return outcome(same ? wire::AreaChange::SAME : wire::AreaChange::REBUILT);
  }
  const std::optional<uint64_t> drawn = diff::fingerprint(chip.index(), *top, box_um, {}, kMaxShapesToCheck, stop);
  if (!drawn) return outcome(wire::AreaChange::REBUILT);
  if (*drawn == print.drawn()) return outcome(wire::AreaChange::SAME);

  std::map<LayerNumber, uint64_t> differing = hash_layers(chip, *top, box_um, stop);
  for (const wire::AreaPrint::Layer& before : print.layers()) {
    const auto [now, gone] = differing.try_emplace({before.id().layer(), before.id().datatype()});
    if (!gone && now->second == before.drawn()) differing.erase(now);
  }
  for (const auto& [number, hash] : differing) describe(number, *change.add_layers());
  return outcome(wire::AreaChange::CHANGED);
}

}  // namespace

std::optional<wire::AreaPrint> print_area(const Chip& chip, const wire::NewNote& comment, CellHashes& known) {
  const std::optional<CellIndex> top = chip.layout.find_cell(comment.view().top_cell());
  if (!top) return std::nullopt;
  const Area box_um = area_of(chip.layout, *top, comment);
  wire::AreaPrint print;
  *print.mutable_box() = wire_box(box_um);
  if (const std::optional<uint64_t> drawn = diff::fingerprint(chip.index(), *top, box_um, {}, kMaxShapesToPrint)) {
    print.set_drawn(*drawn);
    for (const auto& [number, hash] : hash_layers(chip, *top, box_um, {})) {
      wire::AreaPrint::Layer& layer = *print.add_layers();
      describe(number, *layer.mutable_id());
      layer.set_drawn(hash);
    }
  } else if (const std::optional<uint64_t> stored = stored_hash(chip.index(), *top, box_um, known, {})) {
    print.set_stored(*stored);
  } else {
    return std::nullopt;
  }
  return print;
}

std::vector<Notebook::NotePointer> unchecked_comments(const Notebook& notebook, const std::string& sha256,
                                                      const AreaChanges& known) {
  std::vector<Notebook::NotePointer> comments;
  for (const auto& [id, note] : notebook.notes()) {
    if (note->has_area_print() && note->sha256() != sha256 && !known.contains(id)) comments.push_back(note);
  }
  return comments;
}

AreaChanges check_areas(const Chip& chip, std::span<const Notebook::NotePointer> comments,
                        const std::stop_token& stop) {
  AreaChanges changes;
  CellHashes known;
  for (const Notebook::NotePointer& comment : comments) {
    if (stop.stop_requested()) throw query::Stopped();
    changes[comment->id()] = check_area(chip, *comment, known, stop);
  }
  return changes;
}

}  // namespace diecast
