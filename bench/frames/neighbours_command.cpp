#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include "bench/commands.h"
#include "server/chip/dense_spot.h"
#include "server/chip/open_chip.h"
#include "server/cli/benchmarking.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;

constexpr PictureSize kSize{1920, 1080};
constexpr std::chrono::seconds kSpan(1);

struct Viewer {
  Window window_dbu;
  Quality quality;
};

struct Timings {
  std::vector<double> frames_ms;
  double fps = 0;
};

/// Has each viewer draw its view again and again on its own thread, all through the same second.
std::vector<Timings> draw_together(const Chip& chip, const std::vector<Viewer>& viewers) {
  const Style style = every_layer_on(chip.sheet);
  std::vector<std::function<void()>> draws;
  for (const Viewer& viewer : viewers) {
    const std::shared_ptr canvas = chip.renderer->make_canvas(kSize.width_px, kSize.height_px, PixelFormat::kNv12);
    const Framing framing = frame_video(chip.top_to_draw(), viewer.window_dbu, kSize);
    draws.emplace_back([=, &style] { canvas->draw(framing.view, style, viewer.quality, {&framing.region, 1}); });
    draws.back()();  // A warm-up.
  }
  const Clock::time_point start = Clock::now();
  const auto repeat = [start](const std::function<void()>& draw) {
    Timings timings;
    Clock::time_point last = Clock::now();
    do {
      draw();
      const Clock::time_point before = std::exchange(last, Clock::now());
      timings.frames_ms.push_back(std::chrono::duration<double, std::milli>(last - before).count());
    } while (last - start < kSpan);
    timings.fps = static_cast<double>(timings.frames_ms.size()) / std::chrono::duration<double>(last - start).count();
    return timings;
  };
  std::vector<std::future<Timings>> threads;
  for (const auto& draw : draws) threads.push_back(std::async(std::launch::async, repeat, draw));
  std::vector<Timings> all;
  for (auto& thread : threads) all.push_back(thread.get());
  return all;
}

int time_neighbours(const ChipOptions& options) {
  const auto chip = open_chip(options);
  const auto [x, y] = find_dense_spot(chip->layout, chip->top_to_draw());
  const double reach_dbu = 0.06 / chip->layout.dbu_um * kSize.width_px / 2;
  const Viewer ordinary{{x - reach_dbu, y, x + reach_dbu, y}, Quality::kMoving};
  const Viewer hog{chip->whole_window_dbu(), Quality::kExact};

  const Timings alone = draw_together(*chip, {ordinary}).front();
  const std::vector<Timings> pair = draw_together(*chip, {ordinary, hog});
  double eight_fps = 0;
  for (const Timings& timings : draw_together(*chip, std::vector(8, ordinary))) eight_fps += timings.fps;
  fmt::print(R"({{"alone_ms": {}, "beside_ms": {}, "beside_worst_ms": {}, "hog_ms": {}, )"
             R"("one_viewer_fps": {}, "eight_viewers_fps": {}}})"
             "\n",
             median(alone.frames_ms), median(pair[0].frames_ms), std::ranges::max(pair[0].frames_ms),
             median(pair[1].frames_ms), alone.fps, eight_fps);
  return 0;
}

}  // namespace

Command neighbours_command() {
  const auto options = std::make_shared<ChipOptions>();
  return {"neighbours", "Time a dense view alone, beside a very costly one, and for eight viewers, and print JSON",
          chip_options(*options, true), [options] { return time_neighbours(*options); }};
}

}  // namespace diecast
