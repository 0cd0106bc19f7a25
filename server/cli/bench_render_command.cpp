#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <nlohmann/json.hpp>

#include "layout/error.h"
#include "server/base/arguments.h"
#include "server/chip/dense_spot.h"
#include "server/chip/open_chip.h"
#include "server/cli/benchmarking.h"
#include "server/cli/space_options.h"

namespace diecast {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::ordered_json;

constexpr uint32_t kMaxSidePx = 8192;

/// Until this runs the process has only been in the dynamic loader, so its processor time is its age.
const Clock::time_point kProcessStart = Clock::now() - std::chrono::microseconds(std::clock());

struct BenchJob {
  ChipOptions chip_options;
  SpaceOptions space;
  std::string views;
  std::string size = "1920x1080";
  bool json = false;
  std::unique_ptr<const Chip> chip;  ///< Kept here so that the process ends without taking it apart.
};

/// Halves from the whole chip until a pixel is 4 to 8 nm. Each view holds the dense spot, and as little as it can of
/// the emptiness around the chip.
std::vector<Window> default_views_dbu(const Chip& chip, PictureSize size) {
  constexpr double kLastUmPerPx = 0.008;
  const Window whole = chip.whole_window_dbu();
  const Step spot = find_dense_spot(chip.layout, chip.top_to_draw());
  const auto start_of = [](double centre, double length, double low, double high) {
    return length >= high - low ? (low + high - length) / 2 : std::clamp(centre - length / 2, low, high - length);
  };
  std::vector<Window> views = {whole};
  double dbu_per_px = std::max((whole.x1 - whole.x0) / size.width_px, (whole.y1 - whole.y0) / size.height_px);
  while (dbu_per_px > std::max(kLastUmPerPx / chip.layout.dbu_um, 4 * kMinDbuPerPx)) {
    dbu_per_px /= 2;
    const double width = dbu_per_px * size.width_px;
    const double height = dbu_per_px * size.height_px;
    const double x0 = start_of(spot.x, width, whole.x0, whole.x1);
    const double y0 = start_of(spot.y, height, whole.y0, whole.y1);
    views.push_back({x0, y0, x0 + width, y0 + height});
  }
  return views;
}

double peak_memory_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

/// Times whole frames of one chip with every layer on. In 3D a settled frame is the first at rest, before it is
/// refined.
class FrameTimer {
public:
  FrameTimer(const Chip& chip, PictureSize size)
      : chip_(chip),
        size_(size),
        style_(every_layer_on(chip.sheet)),
        video_(chip.renderer->make_canvas(size.width_px, size.height_px, PixelFormat::kNv12)) {
    draw(*video_, chip.whole_window_dbu(), Quality::kMoving);
    first_frame_s = std::chrono::duration<double>(Clock::now() - kProcessStart).count();
    still_ = chip.renderer->make_canvas(size.width_px, size.height_px, PixelFormat::kRgbx);
  }

  /// Frames are in 3D from here on. Returns what the first one took, in milliseconds.
  double enter(const SpaceShot& shot) {
    const Clock::time_point start = Clock::now();
    shot_ = shot;
    draw(*video_, chip_.whole_window_dbu(), Quality::kMoving);
    const double ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    // A GPU leaves quick frames to the CPU until its 3D kernel is compiled. A refined one waits for that.
    const Region corner{0, 0, 2, 2};
    video_->draw(shot.view(chip_, {chip_.top_to_draw()}, {}, chip_.whole_window_dbu(), size_), {}, Refinement::kSmooth,
                 {&corner, 1});
    return ms;
  }

  Json measure(const Window& window_dbu) {
    const double um = chip_.layout.dbu_um;
    // A braced list is evaluated in order, so each count is that of the draw before it.
    return {{"box_um", {window_dbu.x0 * um, window_dbu.y0 * um, window_dbu.x1 * um, window_dbu.y1 * um}},
            {"nm_per_px", frame(window_dbu).view.dbu_per_px * um * 1e3},
            {"ms", median_ms([&] { draw(*video_, window_dbu, Quality::kMoving); })},
            {"nodes", video_->work().nodes},
            {"primitives", video_->work().primitives},
            {"handed_over", video_->work().handed_over},
            {"settled_ms", median_ms([&] { draw(*still_, window_dbu, Quality::kSettled); })},
            {"settled_nodes", still_->work().nodes},
            {"settled_primitives", still_->work().primitives},
            {"moving_error", moving_error(window_dbu)}};
  }

  double first_frame_s = 0;

private:
  [[nodiscard]] Framing frame(const Window& window_dbu) const {
    return frame_video(chip_.top_to_draw(), window_dbu, size_);
  }

  void draw(Canvas& canvas, const Window& window_dbu, Quality quality) const {
    const Framing framing = frame(window_dbu);
    if (!shot_) {
      canvas.draw(framing.view, style_, quality, {&framing.region, 1});
      return;
    }
    const Solids solids = shot_->solids(chip_, style_);
    const Region whole{0, 0, size_.width_px, size_.height_px};
    canvas.draw(shot_->view(chip_, framing.view, solids, window_dbu, size_), solids,
                quality == Quality::kMoving ? Refinement::kMoving : Refinement::kSharp, {&whole, 1});
  }

  /// The mean absolute difference, out of 255, between the moving picture and the settled one that `still_` holds.
  double moving_error(const Window& window_dbu) {
    const std::vector<uint8_t> settled(still_->pixels().begin(), still_->pixels().end());
    draw(*still_, window_dbu, Quality::kMoving);
    const std::span<const uint8_t> moving = still_->pixels();
    uint64_t sum = 0;
    for (size_t y = 0; y < size_.height_px; ++y) {
      const size_t row = y * still_->stride_bytes();
      for (size_t i = row; i < row + size_t{4} * size_.width_px; ++i) sum += std::abs(moving[i] - settled[i]);
    }
    return static_cast<double>(sum) / (3.0 * size_.width_px * size_.height_px);
  }

  const Chip& chip_;
  PictureSize size_;
  Style style_;
  std::optional<SpaceShot> shot_;
  std::unique_ptr<Canvas> video_;
  std::unique_ptr<Canvas> still_;
};

void print_table(const Json& report) {
  const auto number = [](const Json& row, const char* key) { return row.at(key).get<double>(); };
  fmt::print("{:>10} {:>10} {:>11} {:>6} {:>12} {:>12}\n", "nm/px", "moving ms", "settled ms", "error", "nodes",
             "primitives");
  for (const Json& view : report["views"]) {
    fmt::print("{:10.1f} {:10.2f} {:11.2f} {:6.2f} {:12.0f} {:12.0f}\n", number(view, "nm_per_px"), number(view, "ms"),
               number(view, "settled_ms"), number(view, "moving_error"), number(view, "nodes"),
               number(view, "primitives"));
  }
  fmt::print("{:>10} {:10.2f} {:11.2f}\n", "median", number(report, "median_ms"), number(report, "median_settled_ms"));
  fmt::print("{:>10} {:10.2f} {:11.2f} {:6.2f}\n", "worst", number(report, "worst_ms"),
             number(report, "worst_settled_ms"), number(report, "moving_error"));
  fmt::print("{}: first frame after {:.2f} s, peak memory {:.0f} MB, scene {:.0f} MB\n",
             report["device"].get<std::string>(), number(report, "first_frame_s"), number(report, "peak_memory_mb"),
             number(report, "scene_bytes") / 1e6);
  if (!report.contains("entering_ms")) return;
  fmt::print("Entering 3D took {:.0f} ms; the peak memory before it was {:.0f} MB\n", number(report, "entering_ms"),
             number(report, "flat_peak_memory_mb"));
}

int bench_render(BenchJob& job) {
  const PictureSize size = parse_size(job.size, kMaxSidePx);
  if (size.width_px % 2 != 0 || size.height_px % 2 != 0) {
    throw InputError(fmt::format("--size {}: the sides of a video frame must be even", job.size));
  }
  std::vector<Window> windows = job.views.empty() ? std::vector<Window>() : read_views_um(job.views);
  const std::optional<SpaceShot> shot = SpaceShot::parse(job.space);

  job.chip = open_chip(job.chip_options);
  const Chip& chip = *job.chip;
  FrameTimer timer(chip, size);
  for (Window& window : windows) window = to_dbu(window, chip.layout.dbu_um);
  if (windows.empty()) windows = default_views_dbu(chip, size);
  Json entering = Json::object();
  if (shot) entering = {{"flat_peak_memory_mb", peak_memory_mb()}, {"entering_ms", timer.enter(*shot)}};
  Json views = Json::array();
  for (const Window& window : windows) views.push_back(timer.measure(window));

  const auto column = [&](const char* key) {
    std::vector<double> values;
    for (const Json& view : views) values.push_back(view[key]);
    return values;
  };
  Json report = {{"device", chip.renderer->device_name()},
                 {"size", {size.width_px, size.height_px}},
                 {"first_frame_s", timer.first_frame_s},
                 {"peak_memory_mb", peak_memory_mb()},
                 {"scene_bytes", chip.renderer->scene_bytes()},
                 {"median_ms", median(column("ms"))},
                 {"worst_ms", std::ranges::max(column("ms"))},
                 {"median_settled_ms", median(column("settled_ms"))},
                 {"worst_settled_ms", std::ranges::max(column("settled_ms"))},
                 {"moving_error", std::ranges::max(column("moving_error"))},
                 {"views", views}};
  report.update(entering);
  if (job.json) {
    fmt::print("{}\n", report.dump(2));
  } else {
    print_table(report);
  }
  return 0;
}

}  // namespace

Command bench_render_command() {
  const auto job = std::make_shared<BenchJob>();
  return {"bench render", "Time whole frames with every layer on, from camera to pixels in host memory",
          join_options({{"--views", "BOXES.json",
                         "A list of [x0, y0, x1, y1]; by default halving from the whole chip to 4 nm a pixel around a "
                         "dense spot",
                         &job->views},
                        {"--size", "WxH", fmt::format("In pixels, even, at most {} a side", kMaxSidePx), &job->size},
                        {"--json", "", "Print JSON", &job->json}},
                       join_options(space_options(job->space), chip_options(job->chip_options, false))),
          [job] { return bench_render(*job); }};
}

}  // namespace diecast
