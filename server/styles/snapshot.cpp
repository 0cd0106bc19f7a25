#include "server/styles/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "layout/error.h"
#include "layout/query/cell_graph.h"
#include "layout/query/layout_index.h"
#include "layout/text.h"
#include "protocol/view.pb.h"
#include "server/base/arguments.h"
#include "server/chip/png_writer.h"
#include "server/codec/images.h"
#include "server/steering/technology_wire.h"
#include "server/styles/stage.h"
#include "server/styles/subject.h"

namespace diecast {
namespace {

Window window_dbu_of(const wire::View& view, const Layout& layout, CellIndex top) {
  const wire::BoxUm& box = view.box();
  if (view.has_box()) return to_dbu({box.x0(), box.y0(), box.x1(), box.y1()}, layout.dbu_um);
  const Box bounds = layout.cells[top].bounds.empty() ? Box{0, 0, 0, 0} : layout.cells[top].bounds;
  return {static_cast<double>(bounds.x0), static_cast<double>(bounds.y0), static_cast<double>(bounds.x1),
          static_cast<double>(bounds.y1)};
}

/// Widened a little if it has no area.
Window turned(const Window& window, const Matrix& turn) {
  const auto [x0, x1] =
      std::minmax({turn.xx * window.x0 + turn.xy * window.y0, turn.xx * window.x1 + turn.xy * window.y1});
  const auto [y0, y1] =
      std::minmax({turn.yx * window.x0 + turn.yy * window.y0, turn.yx * window.x1 + turn.yy * window.y1});
  const double pad_dbu = x0 == x1 && y0 == y1 ? 32 : 0;
  return {x0 - pad_dbu, y0 - pad_dbu, x1 + pad_dbu, y1 + pad_dbu};
}

std::string encode(const Pixels& rgbx, bool jpeg) {
  constexpr int kFineQuantizer = 23;
  if (jpeg) return encode_jpeg(rgbx, kFineQuantizer);
  std::string bytes;
  PngWriter png(rgbx.width_px, rgbx.height_px, [&bytes](std::string_view part) { bytes += part; });
  png.add_rows(rgbx.bytes, rgbx.stride_bytes, rgbx.height_px);
  return bytes;
}

/// Gives `snapshot` its bytes.
Snapshot develop(Snapshot snapshot, Pixels rgbx, const SnapshotOptions& options) {
  std::vector<uint8_t> marked;
  if (!options.outlines.empty()) {
    const size_t row_bytes = size_t{rgbx.width_px} * 4;
    marked.resize(row_bytes * rgbx.height_px);
    for (size_t row = 0; row < rgbx.height_px; ++row) {
      std::copy_n(rgbx.bytes + (row * rgbx.stride_bytes), row_bytes, &marked[row * row_bytes]);
    }
    const auto pixel_of = [&](double x_um, double y_um) { return snapshot.locate(x_um, y_um, kNone); };
    draw_outlines(options.outlines, pixel_of, marked, rgbx.width_px);
    rgbx = {marked.data(), row_bytes, rgbx.width_px, rgbx.height_px};
  }
  snapshot.bytes = encode(rgbx, options.jpeg);
  return snapshot;
}

Grid grid_in_space(const wire::SpaceView& space, const Window& window_dbu, double dbu_per_px, double dbu_um,
                   const SnapshotOptions& options) {
  const std::optional<Staging> staging = checked_staging(space.staging());
  const double z_dbu = space.height_um() / dbu_um;
  const bool usable = space.tilt_deg() >= 0 && space.tilt_deg() <= 180 && std::abs(space.turn_deg()) <= 1e6;
  if (!staging || !usable || !(std::abs(z_dbu) <= 1e19)) throw InputError("the view's 3D camera is out of range");
  const double nearness = space.orthographic() ? 0 : usual_nearness(dbu_per_px, options.width_px, options.height_px);
  const std::array target = {(window_dbu.x0 + window_dbu.x1) / 2, (window_dbu.y0 + window_dbu.y1) / 2, z_dbu};
  return {dbu_per_px, 0, Eye{target, space.tilt_deg(), space.turn_deg(), nearness, *staging}};
}

Snapshot snapshot_in_space(const Chip& chip, const Subject& subject, const Grid& grid, const SnapshotOptions& options) {
  const PixelRect viewport = centred_viewport(options.width_px, options.height_px);
  const Region region{viewport.x, viewport.y, options.width_px, options.height_px};
  const Stage stage(chip, subject, style_of(chip, subject), grid);
  const auto canvas = chip.renderer->make_canvas(options.width_px, options.height_px, PixelFormat::kRgbx);
  // A report may hold hundreds, so they go without the last refinement.
  stage.draw(*canvas, Refinement::kSmooth, {&region, 1});
  const auto locate = [stage, viewport, dbu_um = chip.layout.dbu_um](double x_um, double y_um, LayerIndex layer) {
    std::optional<std::array<double, 2>> px = stage.locate({x_um / dbu_um, y_um / dbu_um, stage.top_dbu(layer)});
    if (px) px = {(*px)[0] - static_cast<double>(viewport.x), (*px)[1] - static_cast<double>(viewport.y)};
    return px;
  };
  return develop({{}, locate, 1 / (grid.dbu_per_px * chip.layout.dbu_um)}, rgbx_pixels(*canvas, region), options);
}

}  // namespace

Subject subject_of(const wire::View& view, const Chip& chip) {
  const Layout& layout = chip.layout;
  const std::optional<CellIndex> top = view.top_cell().empty() ? chip.top_to_draw() : layout.find_cell(view.top_cell());
  if (!top) throw InputError(fmt::format("{} has no cell {}", chip.name, in_quotes(view.top_cell())));
  Subject subject = default_subject(chip);
  subject.top_cell = *top;

  if (view.has_visible()) {
    std::set<std::pair<uint32_t, uint32_t>> visible;
    for (const wire::LayerId& id : view.visible().layers()) visible.emplace(id.layer(), id.datatype());
    for (size_t row = 0; row < chip.sheet.rows.size(); ++row) {
      const std::optional<LayerPaint>& paint = chip.sheet.rows[row].paint;
      if (!paint) continue;
      const Layer& layer = layout.layers[paint->layer];
      subject.row_visible[row] = visible.contains({layer.layer, layer.datatype});
    }
  }

  if (view.has_max_depth()) subject.filter.max_depth = view.max_depth();
  constexpr int kMostGlobs = 256;
  if (view.hidden_globs_size() > kMostGlobs) throw InputError("the view hides cells by too many patterns");
  for (const std::string& glob : view.hidden_globs()) {
    for (const CellIndex cell : chip.index().graph({}).matching(glob, {})) subject.filter.hide(cell);
  }
  if (view.hidden_cells().empty()) return subject;
  const std::set<std::string> hidden(view.hidden_cells().begin(), view.hidden_cells().end());
  for (CellIndex cell = 0; cell < layout.cells.size(); ++cell) {
    if (hidden.contains(displayable(layout.cells[cell].name))) subject.filter.hide(cell);
  }
  return subject;
}

Snapshot take_snapshot(const Chip& chip, const wire::View& view, const SnapshotOptions& options) {
  Subject subject = subject_of(view, chip);
  subject.theme = options.theme;
  return take_snapshot(chip, view, std::move(subject), options);
}

Snapshot take_snapshot(const Chip& chip, const wire::View& view, Subject subject, const SnapshotOptions& options) {
  const uint32_t orientation = view.orientation() % 8;
  const Matrix turn = matrix_of(chip.layout.transforms[orientation]);
  const Window window_dbu = window_dbu_of(view, chip.layout, subject.top_cell);
  auto [drawn, region] = frame_window(subject.top_cell, turned(window_dbu, turn), options.width_px, options.height_px);
  if (view.has_space()) {
    if (view.has_technology()) subject.technology = technology_from(view.technology());
    const Grid grid = grid_in_space(view.space(), window_dbu, drawn.dbu_per_px, chip.layout.dbu_um, options);
    return snapshot_in_space(chip, subject, grid, options);
  }
  drawn.orientation = orientation;
  drawn.filter = &subject.filter;
  drawn.annexes = &subject.highlights;

  const auto canvas = chip.renderer->make_canvas(options.width_px, options.height_px, PixelFormat::kRgbx);
  canvas->draw(drawn, style_of(chip, subject), Quality::kSettled, {&region, 1});
  const double px_per_um = 1 / (drawn.dbu_per_px * chip.layout.dbu_um);
  const double left_px = static_cast<double>(region.world_x_px) + drawn.phase_x_px;
  const double top_px = static_cast<double>(region.world_y_px) + drawn.phase_y_px;
  const auto locate = [=](double x_um, double y_um, LayerIndex /*layer*/) {
    return std::array{(turn.xx * x_um + turn.xy * y_um) * px_per_um - left_px,
                      -(turn.yx * x_um + turn.yy * y_um) * px_per_um - top_px};
  };
  return develop({{}, locate, px_per_um}, rgbx_pixels(*canvas, region), options);
}

}  // namespace diecast
