#include "renderer/frame.h"

#include <bit>
#include <cstring>

namespace diecast {
namespace {

using namespace kernel;

constexpr uint32_t kMaxLineWidthPx = 16;

/// The share of the low `width` bits that are set.
float tone_of(std::span<const uint32_t> rows, uint32_t width) {
  int set = 0;
  for (const uint32_t row : rows) set += std::popcount(row << (32 - width));
  return static_cast<float>(set) / static_cast<float>(rows.size() * width);
}

void put_color(uint32_t* words, Color color, float alpha) {
  const vec4 channels((color >> 16) & 255, (color >> 8) & 255, color & 255, alpha);
  std::memcpy(words, &channels, sizeof channels);
}

/// `detail` runs from 0, where the layer's shapes are too small to show a pattern, to 1.
void put_paint(std::vector<uint32_t>& table, uint32_t at, const LayerPaint& paint, float detail, bool patterns) {
  float flat_alpha = paint.opacity * detail;
  if (paint.stipple) {
    const uint32_t width = std::clamp(paint.stipple->width_px, 1U, 32U);
    const auto rows = std::span(paint.stipple->rows).first(std::clamp(paint.stipple->height_px, 1U, 32U));
    if (patterns && detail > 0) {
      table[at + kPaintPatterns] = width | (static_cast<uint32_t>(rows.size()) << 8);
      table[at + kPaintStippleAlpha] = std::bit_cast<uint32_t>(flat_alpha);
      table[at + kPaintStipple] = static_cast<uint32_t>(table.size());
      table.insert(table.end(), rows.begin(), rows.end());
    }
    flat_alpha *= patterns ? 0 : tone_of(rows, width);
  }
  put_color(&table[at + kPaintFill], paint.fill, flat_alpha + paint.far_opacity * (1 - detail));

  const uint32_t period = std::clamp(paint.line_period_px, 1U, 32U);
  const float dash_tone = tone_of({&paint.line_dashes, 1}, period);
  if (patterns && dash_tone < 1) table[at + kPaintPatterns] |= period << 16;
  table[at + kPaintDashes] = paint.line_dashes;
  put_color(&table[at + kPaintFrame], paint.frame, patterns ? 1 : glm::mix(kGapAlpha, 1.0F, dash_tone));
}

/// The filter spreads a texel over more pixels than its shapes touch, so a plain floor would light up most pixels
/// beside a wire. The floor goes instead by how likely a pixel is to be touched: by what it gets, against what a
/// typical shape would give it. Whatever gets anything still shows, and more so at rest, when texels are narrow.
vec2 floor_ramp(const SceneLayer& layer, const LayerPaint& paint, double dbu_per_px, Quality quality) {
  const float least_share = quality == Quality::kMoving && paint.far_opacity <= 1 ? 0.17F : 0.65F;
  const dvec2 sides_px = glm::clamp(dvec2(layer.typical_size_dbu, layer.typical_length_dbu) / dbu_per_px, 1e-3, 1.0);
  return vec2(least_share, 1 / (sides_px.x * sides_px.y)) * kVisibleFloor;
}

}  // namespace

FrameData describe_frame(const Scene& scene, const View& view, const Style& style, Quality quality) {
  // The orientations of `Layout::transforms`, with v pointing down.
  constexpr std::array<uint32_t, 8> kOrientations = {
      kNegateV,         kSwap | kNegateU | kNegateV, kNegateU,        kSwap, 0,
      kSwap | kNegateV, kNegateU | kNegateV,         kSwap | kNegateU};
  constexpr std::array kTexelLimitsPx = {1.0F, 0.5F, 0.0F};
  FrameData data;
  Frame& frame = data.frame;
  frame.dbu_per_px = view.dbu_per_px;
  frame.phase_x_px = view.phase_x_px;
  frame.phase_y_px = view.phase_y_px;
  frame.orientation = kOrientations.at(view.orientation);
  frame.texel_limit_px = kTexelLimitsPx.at(static_cast<size_t>(quality));
  frame.paint_count = static_cast<uint32_t>(style.paints.size());
  frame.background = style.background;

  const size_t ranks = style.paints.size() * kPaintWords;
  data.table.resize(ranks);
  data.table.resize(ranks + scene.layers.size(), kHidden);
  for (uint32_t rank = 0; rank < frame.paint_count; ++rank) {
    const LayerPaint& paint = style.paints[rank];
    const SceneLayer& layer = scene.layers.at(paint.layer);
    const uint32_t at = rank * kPaintWords;
    const auto typical_px =
        static_cast<float>(std::min<double>(layer.typical_size_dbu, paint.max_typical_size_dbu) / view.dbu_per_px);
    const float detail = glm::smoothstep(1.0F, kOutlineFullPx, typical_px);
    put_paint(data.table, at, paint, detail, quality != Quality::kMoving);
    // From afar, wide outlines would bury the shapes between them.
    const auto width_px = static_cast<float>(std::min(paint.line_width_px, kMaxLineWidthPx));
    const float half_width_px = glm::mix(std::min(width_px, 1.0F), width_px, detail) / 2;
    data.table[at + kPaintHalfWidth] = std::bit_cast<uint32_t>(half_width_px);
    data.table[at + kPaintBucketBit] = 1U << layer.bucket;
    const vec2 ramp = floor_ramp(layer, paint, view.dbu_per_px, quality);
    std::memcpy(&data.table[at + kPaintRamp], &ramp, sizeof ramp);
    data.table[ranks + paint.layer] = rank;
    frame.patterned |= data.table[at + kPaintPatterns];
    frame.layers |= 1U << layer.bucket;
    frame.line_reach_px = std::max(frame.line_reach_px, half_width_px);
  }
  return data;
}

Style coverage_style(std::span<const LayerIndex> layers) {
  Style style;
  for (const LayerIndex layer : layers) style.paints.push_back({.layer = layer, .line_width_px = 0});
  return style;
}

TileRange::TileRange(const Region& region, int tile_px)
    : inset_px(region.world_x_px & (tile_px - 1), region.world_y_px & (tile_px - 1)),
      columns(region.width_px == 0 ? 0 : (inset_px.x + region.width_px - 1) / tile_px + 1),
      rows(region.height_px == 0 ? 0 : (inset_px.y + region.height_px - 1) / tile_px + 1) {}

}  // namespace diecast
