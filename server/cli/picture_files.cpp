#include "server/cli/picture_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "layout/error.h"
#include "server/base/terminal.h"
#include "server/chip/png_writer.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

/// Cuts `whole` into strips from the top down, each to be drawn at the top of a canvas.
std::vector<Region> bands_of(const Region& whole) {
  constexpr uint32_t kBandPixels = 1 << 21;
  const uint32_t band_px = kBandPixels / whole.width_px / 16 * 16;
  std::vector<Region> bands;
  for (uint32_t y = 0; y < whole.height_px; y += band_px) {
    bands.push_back({whole.world_x_px, whole.world_y_px + y, whole.width_px, std::min(band_px, whole.height_px - y)});
  }
  return bands;
}

[[noreturn]] void cannot_write(const fs::path& path, std::error_code cause = {errno, std::generic_category()}) {
  throw InputError(fmt::format("{}: cannot write: {}", path.string(), cause.message()));
}

}  // namespace

void write_png(const Renderer& renderer, const Region& whole,
               const std::function<void(Canvas&, std::span<const Region>)>& draw, const fs::path& path) {
  std::ofstream file(path, std::ios::binary);
  PngWriter png(whole.width_px, whole.height_px, [&](std::string_view bytes) {
    if (!(file << bytes)) cannot_write(path);
  });
  const std::vector<Region> bands = bands_of(whole);
  const auto canvas = renderer.make_canvas(bands.front().width_px, bands.front().height_px, PixelFormat::kRgbx);
  ProgressLine line;
  for (size_t band = 0; band < bands.size(); ++band) {
    if (band > 0) line.show("Drawing", static_cast<double>(band) / static_cast<double>(bands.size()));
    draw(*canvas, {&bands[band], 1});
    png.add_rows(canvas->pixels().data(), canvas->stride_bytes(), bands[band].height_px);
  }
  file.close();
  if (!file) cannot_write(path);
}

void write_coverage(const Renderer& renderer, const Framing& framing, const Layout& layout,
                    std::span<const LayerIndex> layers, const fs::path& folder) {
  const Region& whole = framing.region;
  const std::string header = fmt::format("P5\n{} {}\n255\n", whole.width_px, whole.height_px);
  const auto path_of = [&](LayerIndex index) {
    return folder / fmt::format("{}_{}.pgm", layout.layers[index].layer, layout.layers[index].datatype);
  };
  const auto offset_of_row = [&](int64_t row) { return std::ssize(header) + row * whole.width_px; };
  try {
    fs::create_directories(folder);
    for (const LayerIndex layer : layers) fs::remove(path_of(layer));
    for (const Region& band : bands_of(whole)) {
      const auto write_band = [&](LayerIndex layer, std::span<const uint8_t> coverage) {
        const fs::path path = path_of(layer);
        if (!fs::exists(path)) {
          if (!(std::ofstream(path, std::ios::binary) << header)) cannot_write(path);
          fs::resize_file(path, offset_of_row(whole.height_px));  // Bands without this layer stay zero.
        }
        std::ofstream file(path, std::ios::binary | std::ios::in);
        file.seekp(offset_of_row(band.world_y_px - whole.world_y_px));
        if (!file.write(reinterpret_cast<const char*>(coverage.data()), std::ssize(coverage)).flush()) {
          cannot_write(path);
        }
      };
      renderer.coverage(framing.view, Quality::kSettled, band, layers, write_band);
    }
  } catch (const fs::filesystem_error& error) {
    cannot_write(error.path1(), error.code());
  }
}

}  // namespace diecast
