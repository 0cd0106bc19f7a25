#include "server/review/finding_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "layout/find_layer.h"
#include "layout/query/labels.h"
#include "renderer/style/color.h"
#include "server/base/base64.h"
#include "server/queries/wire_box.h"
#include "server/review/annotations.h"
#include "server/review/markup.h"
#include "server/styles/subject.h"

namespace diecast {
namespace {

using query::Area;

LayerIndex layer_of(const wire::NoteFigure& figure, const Layout& layout) {
  if (!figure.has_layer()) return kNone;
  return find_layer(layout, figure.layer().layer(), figure.layer().datatype()).value_or(kNone);
}

/// Of a snapshot in 2D.
query::Screen screen_of(const wire::View& view, const Snapshot& snapshot, double dbu_um) {
  const wire::BoxUm& box = view.box();
  const bool turned = view.orientation() % 2 == 1;
  const double dbu_per_px = 1 / (snapshot.px_per_um * dbu_um);
  query::Xy half{Annotations::kWidthPx * dbu_per_px / 2, Annotations::kHeightPx * dbu_per_px / 2};
  if (turned) std::swap(half.x, half.y);
  const query::Xy centre{(box.x0() + box.x1()) / 2 / dbu_um, (box.y0() + box.y1()) / 2 / dbu_um};
  return {Area::at(centre).grown(half), dbu_per_px, turned};
}

bool has_shapes_in(const query::Selection& selection, const Area& box, const std::stop_token& stop) {
  constexpr uint64_t kMostSteps = 100'000;
  struct FirstInBox : query::Visitor {
    void visit(query::InstancePath /*path*/, const query::Element& /*element*/, LayerIndex /*layer*/) override {
      done = true;
    }
  } visitor;
  visitor.within = box;
  query::Pace pace(stop, kMostSteps);
  return !query::walk_shapes(selection, visitor, pace) || visitor.done;
}

/// Names the layers that have anything in `box`, topmost first, unless highlights dim them. Counts those that are off.
void explain_layers(const Picturing& picturing, const Subject& subject, const Area& box, PictureKey& key) {
  constexpr size_t kMaxNamed = 20;
  constexpr float kFaintest = 0.35F;
  const Chip& chip = picturing.chip;
  const std::vector<bool> visible = visible_layers(chip, subject);
  size_t shown = 0;
  size_t hidden = 0;
  for (const bool background : {false, true}) {
    for (const SheetRow& row : chip.sheet.rows | std::views::reverse) {
      if (!row.paint || row.background != background) continue;
      const LayerIndex index = row.paint->layer;
      if (!has_shapes_in({chip.index(), subject.top_cell, subject.filter, {index}}, box, picturing.stop)) continue;
      if (!visible[index]) ++hidden;
      if (!visible[index] || !subject.highlights.empty() || ++shown > kMaxNamed) continue;
      const Layer& layer = chip.layout.layers[index];
      const LayerPaint paint = drawn_paint(row, subject.theme);
      key.entries.push_back({mix(background_of(subject.theme), paint.fill, std::max(paint.opacity, kFaintest)),
                             row.name.empty() ? fmt::format("{}/{}", layer.layer, layer.datatype) : row.name});
    }
  }
  if (shown > kMaxNamed) key.remarks.push_back(fmt::format("More layers in the picture: {}.", shown - kMaxNamed));
  if (hidden > 0) key.remarks.push_back(fmt::format("Layers switched off here: {}.", hidden));
}

std::string markup_of(const PictureKey& key) {
  std::string html = R"(<p class="key muted">)";
  for (const KeyEntry& entry : key.entries) {
    html += fmt::format(R"(<span><i style="background:#{:06x}"></i><bdi>{}</bdi></span> )", entry.color,
                        escaped(entry.meaning));
  }
  for (const std::string& remark : key.remarks) html += "<em>" + escaped(remark) + "</em> ";
  return html + "</p>";
}

Area area_um_of(const wire::Note& note) {
  const Window box = bounds_um(note.figure());
  return {box.x0, box.y0, box.x1, box.y1};
}

}  // namespace

wire::BoxUm whole_box_um(const Layout& layout, CellIndex cell) {
  const Area dbu = Area::of(layout.cells[cell].bounds);
  const double unit = layout.dbu_um;
  return wire_box(Area{dbu.x0 * unit, dbu.y0 * unit, dbu.x1 * unit, dbu.y1 * unit});
}

wire::View view_to_draw(const Layout& layout, const wire::Note& comment) {
  wire::View view = comment.view();
  if (view.has_space()) return view;  // Its box is not what it shows.
  if (!view.has_box()) {
    const std::optional<CellIndex> top = layout.find_cell(view.top_cell());
    if (!top || layout.cells[*top].bounds.empty()) return view;
    *view.mutable_box() = whole_box_um(layout, *top);
  }
  const wire::PointUm pin = pin_um(comment.figure());
  const Window subject = comment.figure().kind() == wire::NoteFigure::BOX ? bounds_um(comment.figure())
                                                                          : Window{pin.x(), pin.y(), pin.x(), pin.y()};
  wire::BoxUm& box = *view.mutable_box();
  const double margin_um = 0.1 * std::min(box.x1() - box.x0(), box.y1() - box.y0());
  box.set_x0(std::min(box.x0(), subject.x0 - margin_um));
  box.set_y0(std::min(box.y0(), subject.y0 - margin_um));
  box.set_x1(std::max(box.x1(), subject.x1 + margin_um));
  box.set_y1(std::max(box.y1(), subject.y1 + margin_um));
  return view;
}

Illustrator::Illustrator(const Picturing& picturing, const std::vector<wire::Note>& drawings)
    : picturing_(picturing), drawings_(drawings), highlighter_(picturing) {
  for (const wire::Note& drawing : drawings) unpictured_.push_back(&drawing);
}

std::string Illustrator::picture_of(const wire::Note& comment) {
  return draw(view_to_draw(picturing_.chip.layout, comment), &comment);
}

std::vector<const wire::Note*> Illustrator::take_sketch() {
  std::vector<const wire::Note*> sketch;
  Area around;
  std::erase_if(unpictured_, [&](const wire::Note* drawing) {
    const Area own = area_um_of(*drawing);
    const double reach_um = 2 * std::max(own.longer_side(), sketch.empty() ? 0 : around.longer_side());
    if (!sketch.empty() &&
        (drawing->top_cell() != sketch.front()->top_cell() || !own.grown({reach_um, reach_um}).meets(around))) {
      return false;
    }
    around.add(own);
    sketch.push_back(drawing);
    return true;
  });
  return sketch;
}

std::string Illustrator::picture_of(const std::vector<const wire::Note*>& sketch) {
  Area own;
  for (const wire::Note* drawing : sketch) own.add(area_um_of(*drawing));
  wire::View view = sketch.front()->view();
  *view.mutable_box() = wire_box(own.grown({own.longer_side() / 3, own.longer_side() / 3}));
  view.clear_space();
  return draw(view, nullptr);
}

std::string Illustrator::draw(const wire::View& view, const wire::Note* comment) {
  constexpr size_t kMaxDrawings = 200;
  const Chip& chip = picturing_.chip;
  const double dbu_um = chip.layout.dbu_um;
  Subject subject = subject_of(view, chip);
  subject.theme = Theme::kLight;
  PictureKey key = highlighter_.light(view, subject);
  const Snapshot snapshot = take_snapshot(
      chip, view, subject, {.width_px = Annotations::kWidthPx, .height_px = Annotations::kHeightPx, .jpeg = true});
  Annotations annotations(snapshot, comment != nullptr ? layer_of(comment->figure(), chip.layout) : kNone);

  if (!view.has_space()) {  // As in the page, labels and drawings show in 2D only.
    const query::Screen screen = screen_of(view, snapshot, dbu_um);
    explain_layers(picturing_, subject, screen.box, key);
    query::Selection selection{chip.index(), subject.top_cell, subject.filter};
    const std::vector<bool> visible = visible_layers(chip, subject);
    for (LayerIndex layer = 0; layer < visible.size(); ++layer) {
      if (visible[layer]) selection.layers.push_back(layer);
    }
    for (const query::Label& label : query::labels_on(selection, {screen, 10, 24}, picturing_.stop).shown) {
      annotations.add_text(label.at.x * dbu_um, label.at.y * dbu_um, label.text);
    }

    std::vector<const wire::Note*> in_sight;
    for (const wire::Note& drawing : drawings_) {
      if (drawing.top_cell() == view.top_cell() && annotations.shows(drawing.figure())) in_sight.push_back(&drawing);
    }
    const size_t left_out = in_sight.size() - std::min(in_sight.size(), kMaxDrawings);
    if (left_out > 0) key.remarks.push_back(fmt::format("Older drawings left out: {}.", left_out));
    std::set<const wire::Note*> whole;
    for (const wire::Note* drawing : in_sight | std::views::drop(left_out)) {
      annotations.add_drawing(*drawing);
      const Area own = area_um_of(*drawing);
      if (screen.box.holds({own.x0 / dbu_um, own.y0 / dbu_um, own.x1 / dbu_um, own.y1 / dbu_um})) whole.insert(drawing);
    }
    std::erase_if(unpictured_, [&](const wire::Note* drawing) { return whole.contains(drawing); });
  }
  if (comment != nullptr) annotations.add_finding(*comment);
  if (!view.has_space() || view.space().orthographic()) annotations.add_scale_bar();
  if (view.hidden_cells_size() + view.hidden_globs_size() > 0) key.remarks.emplace_back("Some cells are hidden.");
  if (view.has_max_depth()) key.remarks.push_back(fmt::format("Depth is limited to {}.", view.max_depth()));

  return fmt::format(R"(<svg viewBox="0 0 {0} {1}" role="img" aria-label="The layout around {2}">)"
                     R"(<image width="{0}" height="{1}" href="data:image/jpeg;base64,{3}"/>{4}</svg>{5})",
                     Annotations::kWidthPx, Annotations::kHeightPx,
                     comment != nullptr ? fmt::format("comment {}", comment->number()) : "a sketch",
                     to_base64(snapshot.bytes), annotations.svg, markup_of(key));
}

}  // namespace diecast
