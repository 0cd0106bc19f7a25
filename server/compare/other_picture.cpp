#include "server/compare/other_picture.h"

#include <cmath>
#include <unordered_set>

#include "layout/find_layer.h"
#include "server/base/call_error.h"
#include "server/codec/images.h"
#include "server/styles/subject.h"

namespace diecast {
namespace {

std::optional<LayerIndex> same_layer(const Layout& layout, const Layer& wanted) {
  return find_layer(layout, wanted.layer, wanted.datatype);
}

Style style_for(const Chip& a, const Chip& b, const Subject& subject) {
  const Style shown = plain_style_of(b, subject);
  Style style{.background = shown.background};
  for (LayerPaint paint : shown.paints) {
    const std::optional<LayerIndex> layer = same_layer(a.layout, b.layout.layers[paint.layer]);
    if (!layer) continue;
    paint.layer = *layer;
    paint.max_typical_size_dbu *= b.layout.dbu_um / a.layout.dbu_um;
    style.paints.push_back(paint);
  }
  for (const SheetRow& row : a.sheet.rows) {
    if (row.visible && row.paint && !same_layer(b.layout, a.layout.layers[row.paint->layer])) {
      style.paints.push_back(drawn_paint(row, subject.theme));
    }
  }
  return style;
}

CellFilter filter_for(const Layout& a, const Layout& b, const CellFilter& of_b) {
  CellFilter filter{.max_depth = of_b.max_depth};
  std::unordered_set<std::string_view> hidden;
  for (CellIndex cell = 0; cell < of_b.hidden.size(); ++cell) {
    if (of_b.hides(cell)) hidden.insert(b.cells[cell].name);
  }
  for (CellIndex cell = 0; !hidden.empty() && cell < a.cells.size(); ++cell) {
    if (hidden.contains(a.cells[cell].name)) filter.hide(cell);
  }
  return filter;
}

/// Where a rectangle of B's grid lies on A's. The offset's fraction of a pixel becomes the phase.
Framing framing_for(const Compared& compared, const Layout& b, const wire::Grid& grid, const wire::PixelRect& rect) {
  constexpr uint32_t kMaxSidePx = 1024;
  const auto require = [](bool condition) {
    if (!condition) throw CallError(CallError::kInvalid, "The other side cannot be drawn at this place and scale.");
  };
  View view{compared.tops.a, grid.dbu_per_px() * (b.dbu_um / compared.a->layout.dbu_um), grid.orientation()};
  require(view.dbu_per_px >= kMinDbuPerPx && view.dbu_per_px <= kMaxDbuPerPx && view.orientation < 8);
  require(std::min(rect.width(), rect.height()) > 0 && std::max(rect.width(), rect.height()) <= kMaxSidePx);

  const query::Affine turn{matrix_of(b.transforms[view.orientation])};
  const query::Xy shift_px = turn(compared.offset_um) * (1 / (grid.dbu_per_px() * b.dbu_um));
  const auto split = [&](double corner_px, double by_px, double& phase_px) {
    const double whole_px = std::floor(by_px + 1e-9);
    phase_px = std::max(by_px - whole_px, 0.0);
    require(std::abs(corner_px + whole_px) < static_cast<double>(kMaxWorldPx - kMaxSidePx));
    return std::llround(corner_px + whole_px);
  };
  const Region region{split(rect.x(), -shift_px.x, view.phase_x_px), split(rect.y(), shift_px.y, view.phase_y_px),
                      rect.width(), rect.height()};
  return {view, region};
}

}  // namespace

wire::OtherPicture draw_other(const Compared& compared, const Chip& b, const Subject& subject,
                              const wire::OtherPictureRequest& request) {
  constexpr int kQuickQuantizer = 28;
  if (subject.top_cell != compared.tops.b) throw CallError(CallError::kStale, "Another cell is on show.");
  const Chip& a = *compared.a;
  auto [view, region] = framing_for(compared, b.layout, request.grid(), request.rect());
  const CellFilter filter = filter_for(a.layout, b.layout, subject.filter);
  view.filter = &filter;

  const auto canvas = a.renderer->make_canvas(region.width_px, region.height_px, PixelFormat::kRgbx);
  canvas->draw(view, style_for(a, b, subject), request.quick() ? Quality::kMoving : Quality::kSettled, {&region, 1});
  const Pixels pixels = rgbx_pixels(*canvas, region);
  wire::OtherPicture picture;
  picture.set_image(request.quick() ? encode_jpeg(pixels, kQuickQuantizer) : encode_lossless(pixels));
  picture.set_media_type(request.quick() ? "image/jpeg" : kLosslessMediaType);
  return picture;
}

}  // namespace diecast
