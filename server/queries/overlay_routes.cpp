#include "layout/query/cell_boxes.h"
#include "layout/query/labels.h"
#include "layout/text.h"
#include "server/queries/query_routes.h"
#include "server/queries/wire_forms.h"
#include "server/styles/subject.h"

namespace diecast::query {
namespace {

wire::LabelsAnswer answer_labels(const Caller& caller, const wire::LabelsRequest& request) {
  LabelQuery query{.screen = read_screen(request.view()),
                   .texts = !request.without_text(),
                   .instance_names = request.instance_names()};
  if (request.character_px() != 0) query.character_px = request.character_px();
  if (request.line_px() != 0) query.line_px = request.line_px();
  demand(query.character_px >= 4 && query.character_px <= 64 && query.line_px >= 8 && query.line_px <= 128,
         "The font is too small or too large.");
  Selection selection = selection_for(caller, {});
  const std::vector<bool> visible = visible_layers(caller.chip(), *caller.subject);
  for (LayerIndex layer = 0; layer < visible.size(); ++layer) {
    if (visible[layer]) selection.layers.push_back(layer);
  }
  wire::LabelsAnswer answer;
  Labels labels = labels_on(selection, query, caller.stop);
  answer.set_incomplete(labels.incomplete);
  for (Label& label : labels.shown) {
    wire::LabelsAnswer::Label* out = answer.add_labels();
    out->set_text(std::move(label.text));
    out->set_x_dbu(label.at.x);
    out->set_y_dbu(label.at.y);
    out->set_depth(label.depth);
    if (label.layer != kNone) write(caller.chip().layout.layers[label.layer], out->mutable_layer());
  }
  return answer;
}

wire::CellBoxes answer_with(const Layout& layout, const CellBoxes& boxes) {
  constexpr size_t kLongestName = 200;
  wire::CellBoxes answer;
  answer.set_incomplete(boxes.incomplete);
  for (const auto& [instance, name] : boxes.listed) {
    const Cell& cell = layout.cells[instance.cell];
    std::string& cell_name = (*answer.mutable_names())[instance.cell];
    if (cell_name.empty()) cell_name = displayable(std::string_view(cell.name).substr(0, kLongestName));
    wire::CellBoxes::Box* out = answer.add_boxes();
    out->set_cell(instance.cell);
    out->set_instance_name(displayable(name.substr(0, kLongestName)));
    out->set_undefined(cell.placeholder);
    const Area own = footprint(cell);
    write(instance.to_top(own), out->mutable_bounds_dbu());
    if (instance.to_top.keeps_axes()) continue;
    for (const Xy corner : {Xy{own.x0, own.y0}, {own.x1, own.y0}, {own.x1, own.y1}, {own.x0, own.y1}}) {
      out->add_corners_dbu(instance.to_top(corner).x);
      out->add_corners_dbu(instance.to_top(corner).y);
    }
  }
  for (const Area& box : boxes.coarse) {
    for (const double value : {box.x0, box.y0, box.x1, box.y1}) answer.add_coarse_dbu(value);
  }
  return answer;
}

wire::CellBoxes answer_outlines(const Caller& caller, const wire::OutlinesRequest& request) {
  return answer_with(caller.chip().layout,
                     outlines_on(selection_for(caller, {}), read_screen(request.view()), caller.stop));
}

wire::CellBoxes answer_placements(const Caller& caller, const wire::PlacementsRequest& request) {
  return answer_with(caller.chip().layout,
                     placements_on(index_for(caller), top_for(caller), read_cell(caller, request.cell()),
                                   read_screen(request.view()), caller.stop));
}

}  // namespace

void add_overlay_routes(Routes& routes) {
  routes.add<wire::LabelsRequest>(Role::kViewer, Lane::kQuery, answer_labels);
  routes.add<wire::OutlinesRequest>(Role::kViewer, Lane::kQuery, answer_outlines);
  routes.add<wire::PlacementsRequest>(Role::kViewer, Lane::kQuery, answer_placements);
}

}  // namespace diecast::query
