#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "bench/commands.h"
#include "layout/query/cell_graph.h"
#include "layout/query/layout_index.h"
#include "server/chip/dense_spot.h"
#include "server/chip/open_chip.h"
#include "server/cli/benchmarking.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;

constexpr PictureSize kSize{1920, 1080};

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

CellFilter hiding(const Chip& chip, const std::string& pattern) {
  CellFilter filter;
  for (const CellIndex cell : chip.index().graph({}).matching(pattern, {})) filter.hide(cell);
  return filter;
}

int time_hiding(const ChipOptions& options) {
  const auto chip = open_chip(options);
  const Style style = every_layer_on(chip->sheet);
  const auto canvas = chip->renderer->make_canvas(kSize.width_px, kSize.height_px, PixelFormat::kNv12);
  const auto draw = [&](Framing framing, const CellFilter* filter) {
    framing.view.filter = filter;
    canvas->draw(framing.view, style, Quality::kMoving, {&framing.region, 1});
  };

  // From the whole chip to 60 nm a pixel on a dense spot, a quarter at a time.
  const Window whole_dbu = chip->whole_window_dbu();
  const auto [x, y] = find_dense_spot(chip->layout, chip->top_to_draw());
  std::vector<Framing> framings = {frame_video(chip->top_to_draw(), whole_dbu, kSize)};
  for (double dbu_per_px = framings[0].view.dbu_per_px / 4; dbu_per_px * chip->layout.dbu_um > 0.015; dbu_per_px /= 4) {
    const double reach_dbu = dbu_per_px * kSize.width_px / 2;
    framings.push_back(frame_video(chip->top_to_draw(), {x - reach_dbu, y, x + reach_dbu, y}, kSize));
  }
  std::vector<double> usual_ms;
  for (const Framing& framing : framings) usual_ms.push_back(median_ms([&] { draw(framing, nullptr); }));

  std::vector<std::string> cases;
  const auto measure = [&](const std::string& name, const CellFilter& filter) {
    const Clock::time_point start = Clock::now();
    draw(framings.back(), &filter);
    const double first_ms = ms_since(start);
    View view = framings[0].view;
    view.filter = &filter;
    while (!chip->renderer->is_baked(view)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const double baked_ms = ms_since(start);
    double worst = 0;
    for (size_t zoom = 0; zoom < framings.size(); ++zoom) {
      worst = std::max(worst, median_ms([&] { draw(framings[zoom], &filter); }) / usual_ms[zoom]);
    }
    cases.push_back(fmt::format(R"({{"name": "{}", "first_close_frame_ms": {}, "baked_ms": {}, "worst_ratio": {}}})",
                                name, first_ms, baked_ms, worst));
  };
  for (const char* pattern : {"*fill*", "*via*"}) measure(fmt::format("hide {}", pattern), hiding(*chip, pattern));
  for (const uint32_t depth : {1, 2, 3}) measure(fmt::format("depth {}", depth), {.max_depth = depth});
  fmt::print("[{}]\n", fmt::join(cases, ",\n "));
  return 0;
}

}  // namespace

Command hiding_command() {
  const auto options = std::make_shared<ChipOptions>();
  return {"hiding", "Time how soon and how fast a chip is drawn with cells hidden or its depth limited, and print JSON",
          chip_options(*options, true), [options] { return time_hiding(*options); }};
}

}  // namespace diecast
