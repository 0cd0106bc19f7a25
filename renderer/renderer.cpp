#include "renderer/renderer.h"

#include <fmt/core.h>
#include <malloc.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <mutex>

#include "layout/error.h"
#include "renderer/cpu/tile.h"
#include "renderer/excerpts.h"
#include "renderer/pyramid/bake.h"
#include "renderer/pyramid/forerunner.h"
#include "renderer/residence.h"
#include "renderer/space/space_frame.h"

namespace diecast {

struct Device::State {
  Options options;
  OpeningGpu gpu;             ///< Not valid if the C++ build was chosen.
  std::promise<void> needed;  ///< After that, so that breaking it ends the wait below.
  std::once_flag needing;

  [[nodiscard]] bool has_tried_gpu() const {
    return gpu.valid() && gpu.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  /// Waits until it is open. Throws `vulkan::DeviceError`.
  std::shared_ptr<vulkan::Gpu> await_gpu() {
    std::call_once(needing, [this] { needed.set_value(); });
    return gpu.get();
  }
};

Device::Device(const Options& options) : state_(std::make_shared<State>(options)) {
  if (options.choice == DeviceChoice::kCpu) return;
  state_->gpu = std::async(std::launch::async, [options, needed = state_->needed.get_future()] {
    // While a driver is read from disk, the dynamic loader holds up other threads. A small layout's first picture
    // comes before that.
    constexpr std::chrono::milliseconds kHeadStart(150);
    if (options.choice == DeviceChoice::kAuto) needed.wait_for(kHeadStart);
    return vulkan::open_gpu(options);
  });
}

std::optional<uint64_t> Device::gpu_capacity_bytes() const try {
  return state_->has_tried_gpu() ? std::optional(vulkan::scene_capacity_bytes(*state_->gpu.get())) : std::nullopt;
} catch (const vulkan::DeviceError&) {
  return std::nullopt;
}

struct Renderer::State {
  State(const Layout& layout, const Progress& progress, uint64_t max_scene_bytes)
      : scene(layout, max_scene_bytes, progress) {}

  /// `excerpt` is the view's, or null.
  [[nodiscard]] DrawnScene drawn_for(const View& view, const Excerpt* excerpt) const {
    const SceneCell& whole = scene.cells.at(view.top);
    return excerpt != nullptr ? DrawnScene{excerpt->scene, excerpt->top, whole.bounds}
                              : DrawnScene{scene, whole, whole.bounds};
  }

  Scene scene;
  std::vector<std::string> warnings;
  Residence residence{scene};
  Excerpts excerpts{scene, [this] { return residence.in_the_end(); }};
};

class Renderer::AnyCanvas final : public Canvas {
public:
  AnyCanvas(State& renderer, const Surface& surface)
      : renderer_(renderer), surface_(surface), painter_(renderer.residence, surface) {}

  void draw(const View& view, const Style& style, Quality quality, std::span<const Region> regions) override {
    for (const Region& region : regions) check(region);
    const std::shared_ptr<const Excerpt> excerpt = renderer_.excerpts.to_draw(view, quality, regions);
    const DrawnScene stage = renderer_.drawn_for(view, excerpt.get());
    FrameData data = describe_frame(stage.scene, view, style, quality);
    data.frame.cell = stage.top.address;
    paint(std::move(data), excerpt.get(), regions);
  }

  void draw(const SpaceView& view, const Solids& solids, Refinement refinement,
            std::span<const Region> regions) override {
    for (const Region& region : regions) check(region);
    const std::shared_ptr<const Excerpt> excerpt = renderer_.excerpts.to_draw(view.subject, Quality::kSettled, {});
    paint(describe_space(renderer_.drawn_for(view.subject, excerpt.get()), view, solids, refinement), excerpt.get(),
          regions);
  }

  [[nodiscard]] std::span<const uint8_t> pixels() const override { return painter_.pixels(); }
  [[nodiscard]] size_t stride_bytes() const override { return surface_.stride_bytes(); }
  [[nodiscard]] Work work() const override { return work_; }

private:
  void paint(FrameData data, const Excerpt* excerpt, std::span<const Region> regions) {
    if (excerpt != nullptr && excerpt->resident) data.page_table = excerpt->resident->page_table;
    work_ = painter_.paint(data, regions, excerpt == nullptr || excerpt->resident);
  }

  void check(const Region& region) const {
    const bool inside = uint64_t{region.canvas_x_px} + region.width_px <= surface_.width_px &&
                        uint64_t{region.canvas_y_px} + region.height_px <= surface_.height_px;
    const int64_t odd = region.world_x_px | region.world_y_px | region.width_px | region.height_px |
                        region.canvas_x_px | region.canvas_y_px;
    if (!inside || (surface_.format == kernel::kOutputNv12 && (odd & 1) != 0)) {
      throw std::invalid_argument("a region does not fit its canvas");
    }
  }

  State& renderer_;
  Surface surface_;
  RovingPainter painter_;
  Work work_;
};

Renderer::Renderer(const Layout& layout, const Device& device, const Options& options)
    : state_(std::make_unique<State>(layout, options.progress, options.max_scene_bytes)) {
  const Progress& progress = options.progress;
  std::vector<CellIndex> tops = layout.top_cells;
  if (options.top) tops.push_back(*options.top);
  std::optional<EarlierScene> earlier;
  // Overlaps that were too many to unite may be fewer now.
  if (options.earlier != nullptr && options.earlier->warnings().empty()) {
    earlier.emplace(options.earlier->state_->scene, diff::find_edits(*options.earlier_layout, layout));
  }
  if (options.on_indexed) options.on_indexed();
  malloc_trim(0);  // Indexing leaves freed memory in every thread's heap.
  if (!bake_pyramids(state_->scene, tops, progress, earlier ? &*earlier : nullptr)) {
    state_->warnings.emplace_back(
        "Arrays overlap over too many shapes to unite them; from afar they may look denser than they are");
  }

  Device::State& chosen = *device.state_;
  if (!chosen.gpu.valid()) return;
  const auto refuse_unless_auto = [&](const vulkan::DeviceError& error) {
    if (chosen.options.choice == DeviceChoice::kAuto) return;
    throw InputError(fmt::format("cannot draw with Vulkan: {}; try --device cpu", error.what()));
  };
  const auto make_room = [&] {
    if (options.make_gpu_room && !options.make_gpu_room(scene_bytes())) {
      throw vulkan::DeviceError("the GPU has no room for this layout beside those in use");
    }
  };
  const bool in_haste =
      chosen.options.may_come_late && chosen.options.choice == DeviceChoice::kAuto && !chosen.has_tried_gpu();
  std::shared_ptr<vulkan::Gpu> gpu;
  try {
    if (in_haste) {
      make_room();
      state_->residence.move_in_later(chosen.gpu);
      return;
    }
    gpu = chosen.await_gpu();
    if (progress) progress("Uploading", 0);
    make_room();
    state_->residence.move_in(gpu);
  } catch (const vulkan::NoDevice& error) {
    refuse_unless_auto(error);
  } catch (const vulkan::DeviceError& error) {
    if (!gpu) refuse_unless_auto(error);
    state_->residence.give_up(error.what());
  }
}

Renderer::~Renderer() = default;

std::unique_ptr<Canvas> Renderer::make_canvas(uint32_t width_px, uint32_t height_px, PixelFormat format) const {
  const uint32_t output = format == PixelFormat::kRgbx ? kernel::kOutputRgbx : kernel::kOutputNv12;
  return std::make_unique<AnyCanvas>(*state_, Surface{output, width_px, height_px});
}

void Renderer::coverage(const View& view, Quality quality, const Region& region, std::span<const LayerIndex> layers,
                        const std::function<void(LayerIndex, std::span<const uint8_t>)>& sink) const {
  constexpr size_t kBatchBytes = 64 << 20;
  if (layers.empty() || region.width_px == 0 || region.height_px == 0) return;
  Surface surface{kernel::kOutputCoverage, region.width_px, region.height_px};
  surface.planes = std::clamp<size_t>(kBatchBytes / surface.plane_bytes(), 1, layers.size());
  AnyCanvas canvas(*state_, surface);
  const Region whole{region.world_x_px, region.world_y_px, region.width_px, region.height_px};
  std::vector<uint8_t> packed(size_t{region.width_px} * region.height_px);
  for (size_t first = 0; first < layers.size(); first += surface.planes) {
    const auto batch = layers.subspan(first, std::min<size_t>(surface.planes, layers.size() - first));
    canvas.draw(view, coverage_style(batch), quality, {&whole, 1});
    for (size_t rank = 0; rank < batch.size(); ++rank) {
      const uint8_t* plane = canvas.pixels().data() + rank * surface.plane_bytes();
      for (size_t row = 0; row < region.height_px; ++row) {
        std::memcpy(&packed[row * region.width_px], plane + row * surface.stride_bytes(), region.width_px);
      }
      if (std::ranges::any_of(packed, [](uint8_t coverage) { return coverage != 0; })) sink(batch[rank], packed);
    }
  }
}

std::optional<SpaceHit> Renderer::pick(const SpaceView& view, const Solids& solids, double x_px, double y_px) const {
  const std::shared_ptr<const Excerpt> excerpt = state_->excerpts.to_draw(view.subject, Quality::kSettled, {});
  return pick_in_space(state_->drawn_for(view.subject, excerpt.get()), view, solids, {x_px, y_px});
}

bool Renderer::is_baked(const View& view) const {
  return state_->excerpts.is_baked(view);
}

std::string Renderer::device_name() const {
  if (const std::shared_ptr<vulkan::ResidentScene> resident = state_->residence.now()) return resident->device_name();
  const size_t threads = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return fmt::format("CPU ({}, {} thread{})", cpu::instruction_set(), threads, threads == 1 ? "" : "s");
}

std::string Renderer::device_notice() const {
  return state_->residence.notice();
}

const std::vector<std::string>& Renderer::warnings() const {
  return state_->warnings;
}

uint64_t Renderer::scene_bytes() const {
  return state_->scene.arena.size_bytes();
}

uint64_t Renderer::uploaded_bytes() const {
  const std::shared_ptr<vulkan::ResidentScene> resident = state_->residence.now();
  return resident ? resident->uploaded_bytes() : 0;
}

}  // namespace diecast
