#include "server/stream/stills.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "server/codec/images.h"

namespace diecast {
namespace {

constexpr uint32_t kSquarePx = PiecePlanner::kSquarePx;
constexpr uint32_t kSmallBatch = 4;  // For followers, who take turns, and on a small host.
constexpr double kBatchS = 0.01;     // Of the link's time, and of the host's.

uint32_t largest_batch() {
  return static_cast<uint32_t>(std::clamp<size_t>(2 * usable_cores(), kSmallBatch, 32));
}

}  // namespace

Region region_of(const PixelRect& rect, uint32_t canvas_x_px) {
  return {rect.x, rect.y, static_cast<uint32_t>(rect.width), static_cast<uint32_t>(rect.height), canvas_x_px, 0};
}

wire::Piece empty_piece(const Subject& subject, const Grid& grid, const PixelRect& rect, const char* media_type) {
  wire::Piece piece;
  piece.set_generation(subject.generation);
  to_wire(grid, *piece.mutable_grid());
  to_wire(rect, *piece.mutable_rect());
  piece.set_media_type(media_type);
  return piece;
}

std::vector<wire::Piece> Stills::next_pieces(const Wishes& wishes, const Style& style, const LinkState& link,
                                             bool moving) {
  const Camera& camera = wishes.camera.value();
  const Subject& subject = *wishes.subject;
  const double affordable = kBatchS / std::max(piece_bytes_ / link.bytes_per_s, piece_s_);
  const double most = shared_ ? kSmallBatch : largest_batch();
  const auto count = static_cast<size_t>(moving ? std::min(affordable, 1.0) : std::clamp<double>(affordable, 1, most));
  const std::vector<PixelRect> rects = planner_.missing(camera, subject.generation, count, moving);
  if (rects.empty()) return {};

  const double started_s = now_s();
  std::vector<wire::Piece> pieces;
  std::vector<size_t> undrawn;
  std::vector<Region> regions;
  for (const PixelRect& rect : rects) {
    wire::Piece& piece = pieces.emplace_back(empty_piece(subject, camera.grid, rect, kLosslessMediaType));
    to_wire(planner_.on_sent(camera, subject.generation, rect), *piece.mutable_keep());
    if (shared_ && shared_->fill(piece)) continue;
    undrawn.push_back(pieces.size() - 1);
    regions.push_back(region_of(rect, static_cast<uint32_t>(regions.size()) * kSquarePx));
  }
  if (!regions.empty()) {
    if (!canvas_) canvas_ = chip_.renderer->make_canvas(largest_batch() * kSquarePx, kSquarePx, PixelFormat::kRgbx);
    canvas_->draw(view_of(subject, camera.grid), style, Quality::kSettled, regions);
    tbb::parallel_for(size_t{0}, regions.size(), [&](size_t i) {
      pieces[undrawn[i]].set_image(encode_lossless(rgbx_pixels(*canvas_, regions[i])));
      if (shared_) shared_->keep(pieces[undrawn[i]]);
    });
    piece_s_ = (now_s() - started_s) / static_cast<double>(regions.size());
  }
  for (const wire::Piece& piece : pieces)
    piece_bytes_ += (static_cast<double>(piece.image().size()) - piece_bytes_) / 4;
  return pieces;
}

std::optional<wire::Piece> Stills::backdrop(const Subject& subject, const Style& style, const LinkState& link) const {
  constexpr double kBytesPerPx = 0.15;
  constexpr double kBackdropS = 0.05;
  constexpr int kQuantizer = 32;
  const Box& bounds = chip_.layout.cells[subject.top_cell].bounds;
  if (bounds.empty()) return std::nullopt;
  const Window box{static_cast<double>(bounds.x0), static_cast<double>(bounds.y0), static_cast<double>(bounds.x1),
                   static_cast<double>(bounds.y1)};
  double side_px = std::sqrt(link.bytes_per_s * kBackdropS / kBytesPerPx);
  if (shared_) side_px = std::exp2(std::floor(std::log2(side_px)));  // So that few sizes serve everybody.
  side_px = std::clamp(side_px, 256.0, 1020.0);
  const double reach_dbu = std::max({-box.x0, -box.y0, box.x1, box.y1});
  const Grid grid{std::max({(box.x1 - box.x0) / side_px, (box.y1 - box.y0) / side_px, kMinDbuPerPx,
                            2 * reach_dbu / static_cast<double>(kMaxWorldPx)})};
  if (grid.dbu_per_px > kMaxDbuPerPx) return std::nullopt;
  const auto pixel_at = [&](double x_dbu, double y_dbu) {
    return PixelRect{std::llround(std::floor(x_dbu / grid.dbu_per_px)),
                     std::llround(std::floor(-y_dbu / grid.dbu_per_px)), 1, 1};
  };
  const PixelRect rect = pixel_at(box.x0, box.y0).join(pixel_at(box.x1, box.y1));

  wire::Piece piece = empty_piece(subject, grid, rect, "image/jpeg");
  piece.set_backdrop(true);
  if (shared_ && shared_->fill(piece)) return piece;
  const Region region = region_of(rect, 0);
  const auto canvas = chip_.renderer->make_canvas(region.width_px, region.height_px, PixelFormat::kRgbx);
  canvas->draw(view_of(subject, grid), style, Quality::kMoving, {&region, 1});
  piece.set_image(encode_jpeg(rgbx_pixels(*canvas, region), kQuantizer));
  if (shared_) shared_->keep(piece);
  return piece;
}

}  // namespace diecast
