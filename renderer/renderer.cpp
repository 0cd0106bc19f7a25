#include "renderer/renderer.h"

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <mutex>

#include "layout/error.h"
#include "renderer/cpu/painter.h"
#include "renderer/cpu/tile.h"
#include "renderer/excerpts.h"
#include "renderer/pyramid/bake.h"
#include "renderer/space/space_frame.h"
#include "renderer/vulkan/vulkan.h"

namespace diecast {

struct Device::State {
  Options options;
  std::shared_future<std::shared_ptr<vulkan::Gpu>> gpu;  ///< Not valid if the C++ build was chosen.
};

Device::Device(const Options& options) : state_(std::make_shared<State>(options)) {
  if (options.choice != DeviceChoice::kCpu) state_->gpu = std::async(std::launch::async, vulkan::open_gpu, options);
}

struct Renderer::State {
  State(const Layout& layout, const Progress& progress, uint64_t max_scene_bytes)
      : scene(layout, max_scene_bytes, progress) {}

  [[nodiscard]] std::shared_ptr<vulkan::ResidentScene> resident_scene() const {
    const std::scoped_lock lock(mutex);
    return resident;
  }

  /// `excerpt` is the view's, or null.
  [[nodiscard]] DrawnScene drawn_for(const View& view, const Excerpt* excerpt) const {
    const SceneCell& whole = scene.cells.at(view.top);
    return excerpt != nullptr ? DrawnScene{excerpt->scene, excerpt->top, whole.bounds}
                              : DrawnScene{scene, whole, whole.bounds};
  }

  /// From here on, the C++ build draws for everyone.
  void give_up_gpu(const std::string& why) {
    const std::scoped_lock lock(mutex);
    if (!notice.empty()) return;
    resident = nullptr;
    notice = "Drawing on the CPU, because " + why;
  }

  Scene scene;
  std::vector<std::string> warnings;
  mutable std::mutex mutex;
  std::shared_ptr<vulkan::ResidentScene> resident;
  std::string notice;
  Excerpts excerpts{scene, [this] { return resident_scene(); }};
};

/// Draws on the GPU while there is one, and carries its pixels over to the C++ build when there is not.
class Renderer::AnyCanvas final : public Canvas {
public:
  AnyCanvas(State& renderer, const Surface& surface) : renderer_(renderer), surface_(surface) {
    const std::shared_ptr<vulkan::ResidentScene> resident = renderer.resident_scene();
    try {
      if (resident) painter_ = resident->make_painter(surface);
    } catch (const vulkan::DeviceError& error) {
      spdlog::warn("One picture is drawn on the CPU, because the GPU has no room for it: {}", error.what());
    }
    on_gpu_ = painter_ != nullptr;
    if (!on_gpu_) painter_ = cpu::make_painter(renderer.scene, surface);
  }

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

  [[nodiscard]] std::span<const uint8_t> pixels() const override { return painter_->pixels(); }
  [[nodiscard]] size_t stride_bytes() const override { return surface_.stride_bytes(); }
  [[nodiscard]] Work work() const override { return work_; }

private:
  void paint(FrameData data, const Excerpt* excerpt, std::span<const Region> regions) {
    if (excerpt != nullptr && excerpt->resident) data.page_table = excerpt->resident->page_table;
    if (on_gpu_ && renderer_.resident_scene() && (excerpt == nullptr || excerpt->resident)) {
      try {
        work_ = painter_->paint(data, regions);
        return;
      } catch (const vulkan::DeviceError& error) {
        spdlog::error("The GPU failed, so the CPU draws from here on: {}", error.what());
        renderer_.give_up_gpu(std::string("the GPU failed: ") + error.what());
      }
    }
    if (std::exchange(on_gpu_, false)) painter_ = cpu::make_painter(renderer_.scene, surface_, painter_->pixels());
    work_ = painter_->paint(data, regions);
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
  std::unique_ptr<Painter> painter_;
  bool on_gpu_;
  Work work_;
};

Renderer::Renderer(const Layout& layout, const Device& device, const Options& options)
    : state_(std::make_unique<State>(layout, options.progress, options.max_scene_bytes)) {
  const Progress& progress = options.progress;
  std::vector<CellIndex> tops = layout.top_cells;
  if (options.top) tops.push_back(*options.top);
  if (options.on_indexed) options.on_indexed();
  malloc_trim(0);  // Indexing leaves freed memory in every thread's heap.
  if (!bake_pyramids(state_->scene, tops, progress)) {
    state_->warnings.emplace_back(
        "Arrays overlap over too many shapes to unite them; from afar they may look denser than they are");
  }

  const Device::State& chosen = *device.state_;
  if (!chosen.gpu.valid()) return;
  const auto refuse_unless_auto = [&](const vulkan::DeviceError& error) {
    if (chosen.options.choice == DeviceChoice::kAuto) return;
    throw InputError(fmt::format("cannot draw with Vulkan: {}; try --device cpu", error.what()));
  };
  std::shared_ptr<vulkan::Gpu> gpu;
  try {
    gpu = chosen.gpu.get();
    if (progress) progress("Uploading", 0);
    if (options.make_gpu_room && !options.make_gpu_room(scene_bytes(), vulkan::scene_capacity_bytes(*gpu))) {
      throw vulkan::DeviceError("the GPU has no room for this layout beside those in use");
    }
    state_->resident = vulkan::upload(gpu, state_->scene);
  } catch (const vulkan::NoDevice& error) {
    refuse_unless_auto(error);
  } catch (const vulkan::DeviceError& error) {
    if (!gpu) refuse_unless_auto(error);
    state_->give_up_gpu(error.what());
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
  if (const std::shared_ptr<vulkan::ResidentScene> resident = state_->resident_scene()) return resident->device_name();
  const size_t threads = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return fmt::format("CPU ({}, {} thread{})", cpu::instruction_set(), threads, threads == 1 ? "" : "s");
}

std::string Renderer::device_notice() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->notice;
}

const std::vector<std::string>& Renderer::warnings() const {
  return state_->warnings;
}

uint64_t Renderer::scene_bytes() const {
  return state_->scene.arena.size_bytes();
}

uint64_t Renderer::uploaded_bytes() const {
  const std::shared_ptr<vulkan::ResidentScene> resident = state_->resident_scene();
  return resident ? resident->uploaded_bytes() : 0;
}

}  // namespace diecast
