#include "server/library/thumbnail_picture.h"

#include <webp/encode.h>

#include <algorithm>
#include <cmath>

#include "layout/error.h"
#include "layout/text.h"
#include "server/lobby/reloader.h"

namespace diecast {
namespace {

std::string lossy_webp(const Canvas& canvas) {
  constexpr float kQuality = 82;
  uint8_t* bytes = nullptr;
  const size_t size = WebPEncodeRGBA(canvas.pixels().data(), kThumbnailWidthPx, kThumbnailHeightPx,
                                     static_cast<int>(canvas.stride_bytes()), kQuality, &bytes);
  const std::unique_ptr<uint8_t, decltype(&WebPFree)> owned(bytes, WebPFree);
  if (size == 0) throw std::runtime_error("cannot encode a thumbnail");
  return {reinterpret_cast<const char*>(bytes), size};
}

Thumbnail draw_with(const Chip& chip, const Renderer& renderer) {
  if (!chip.top) return {.problem = "The layout is empty: it has no cells."};
  constexpr double kMargin = 0.05;
  const Window whole = chip.whole_window_dbu();
  const double margin_x = kMargin * (whole.x1 - whole.x0);
  const double margin_y = kMargin * (whole.y1 - whole.y0);
  const Window window{whole.x0 - margin_x, whole.y0 - margin_y, whole.x1 + margin_x, whole.y1 + margin_y};
  const Framing framing = frame_window(*chip.top, window, kThumbnailWidthPx, kThumbnailHeightPx);
  const auto canvas = renderer.make_canvas(kThumbnailWidthPx, kThumbnailHeightPx, PixelFormat::kRgbx);
  canvas->draw(framing.view, style_of(chip.sheet), Quality::kSettled, {&framing.region, 1});

  const Box& bounds = chip.layout.cells[*chip.top].bounds;
  const auto nanometres = [&](auto dbu) {
    return std::llround(std::min(static_cast<double>(dbu) * chip.layout.dbu_um * 1000, 1e18));
  };
  return {.width_nm = nanometres(bounds.empty() ? 0 : bounds.width()),
          .height_nm = nanometres(bounds.empty() ? 0 : bounds.height()),
          .picture = lossy_webp(*canvas)};
}

template <class Make>
Thumbnail or_its_problem(const ChipOptions& options, const Make& make) {
  const auto failed = [&](const std::exception& error) {
    return Thumbnail{.problem =
                         is_for_want_of_memory(error) ? "" : displayable(without_folders(error.what(), options))};
  };
  try {
    return make();
  } catch (const InputError& error) {
    return failed(error);
  } catch (const std::bad_alloc& error) {
    return failed(error);
  }
}

}  // namespace

Thumbnail draw_thumbnail(const Chip& chip) {
  return or_its_problem({}, [&] { return draw_with(chip, *chip.renderer); });
}

Thumbnail read_thumbnail(const ChipOptions& options, const Progress& progress) {
  return or_its_problem(options, [&] {
    const std::unique_ptr<const Chip> chip = read_chip(options);
    Limits beside_model = options.limits;
    beside_model.held_bytes += layout_bytes(chip->layout);
    const Device processor({.choice = DeviceChoice::kCpu});
    return draw_with(*chip, Renderer(chip->layout, processor, {progress, memory_limit_bytes(beside_model), chip->top}));
  });
}

}  // namespace diecast
