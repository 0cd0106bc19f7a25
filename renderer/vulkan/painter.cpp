#include "renderer/cpu/painter.h"

#include <tbb/parallel_for.h>

#include <cstring>
#include <numeric>
#include <optional>

#include "renderer/rays/packet.h"
#include "renderer/vulkan/gpu_scene.h"

namespace diecast::vulkan {
namespace {

bool is_ready(const std::shared_future<vk::raii::Pipeline>& pipeline) {
  return pipeline.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

RayFrame rays_of(const FrameData& data) {
  RayFrame rays;
  std::memcpy(static_cast<void*>(&rays), data.table.data(), sizeof rays);
  return rays;
}

class GpuPainter final : public Painter {
public:
  GpuPainter(std::shared_ptr<GpuScene> scene, const Surface& surface, std::span<const uint8_t> pixels)
      : scene_(std::move(scene)),
        gpu_(scene_->gpu()),
        surface_(surface),
        device_pixels_(gpu_.allocate(surface.bytes(), Memory::kDevice)),
        host_pixels_(gpu_.allocate(surface.bytes(), Memory::kHost)),
        start_(pixels.empty() ? Start::kBlank : Start::kFromHost) {
    std::fill(std::ranges::copy(pixels, host_pixels_.mapped).out, host_pixels_.mapped + surface.bytes(), 0);
  }

  Work paint(const FrameData& data, std::span<const Region> regions) override {
    return reporting_device_errors([&] {
      // Not while holding what other viewers need.
      pipelines_ = &scene_->pipelines(data);
      if (data.rays) {
        casts_rays_ = await_ray_pipelines(data);
      } else {
        gpu_.compile_flat(scene_->in_one_buffer(data));
        (*pipelines_)[kTileShader].wait();
        (*pipelines_)[kBinShader].wait();
      }
      const std::shared_ptr<Lane> lane = scene_->borrow_lane();
      Work work;
      if (surface_.format == kOutputCoverage) start_ = Start::kBlank;
      while (!regions.empty()) {
        const size_t count = std::min<size_t>(kRegionsPerJob, regions.size());
        const JobStatus status =
            data.rays ? run_rays(*lane, data, regions.first(count)) : run_job(*lane, data, regions.first(count));
        work.nodes += status.nodes;
        work.primitives += status.primitives;
        work.handed_over += data.rays ? status.crowded_bins : 0;
        regions = regions.subspan(count);
      }
      // They are then ready by the time that anybody hides a cell or turns to 3D, and no first frame waits for them.
      if (!gpu_.is_software()) gpu_.compile_the_rest(scene_->in_one_buffer({}));
      return work;
    });
  }

  [[nodiscard]] std::span<const uint8_t> pixels() const override { return {host_pixels_.mapped, surface_.bytes()}; }

private:
  /// What the next job does to the device's pixels before it draws.
  enum class Start : uint8_t { kBlank, kFromHost, kAsTheyAre };

  [[nodiscard]] Job describe_job(const FrameData& data, std::span<const Region> regions) const {
    Job job{.format = surface_.format,
            .stride_bytes = static_cast<uint32_t>(surface_.stride_bytes()),
            .plane_bytes = static_cast<uint32_t>(surface_.plane_bytes()),
            .table_words = static_cast<uint32_t>(data.table.size()),
            .packets_per_workgroup = gpu_.is_software() ? gpu_.shape().packets_per_workgroup : UINT32_MAX};
    uint32_t bin_count = 0;
    for (size_t index = 0; index < regions.size(); ++index) {
      const Region& region = regions[index];
      const TileRange bins(region, data.rays ? cpu::packet_px(data) : kBinPx);
      bin_count += bins.columns * bins.rows;
      job.regions[index] = {dvec2(region.world_x_px - bins.inset_px.x, region.world_y_px - bins.inset_px.y),
                            ivec4(bins.inset_px, bins.inset_px + ivec2(region.width_px, region.height_px)),
                            ivec2(region.canvas_x_px, region.canvas_y_px) - bins.inset_px, bins.columns, bin_count};
    }
    return job;
  }

  /// Whole rows, since one long copy is quicker than many short ones.
  [[nodiscard]] std::vector<vk::BufferCopy> rows_of(std::span<const Region> regions) const {
    uint64_t top = surface_.height_px;
    uint64_t bottom = 0;
    for (const Region& region : regions) {
      top = std::min<uint64_t>(top, region.canvas_y_px);
      bottom = std::max<uint64_t>(bottom, region.canvas_y_px + region.height_px);
    }
    if (bottom - top == surface_.height_px || surface_.format == kOutputCoverage) return {{.size = surface_.bytes()}};
    const uint64_t stride = surface_.stride_bytes();
    std::vector<vk::BufferCopy> copies = {{top * stride, top * stride, (bottom - top) * stride}};
    const uint64_t chroma = surface_.plane_bytes() + top / 2 * stride;
    if (surface_.format == kOutputNv12) copies.push_back({chroma, chroma, copies[0].size / 2});
    return copies;
  }

  /// False if the C++ build must draw: for good, or for a quick frame while the pipelines are being compiled.
  [[nodiscard]] bool await_ray_pipelines(const FrameData& data) const {
    const bool quick = !gpu_.is_software() && cpu::packet_px(data) == kPacketSide && rays_of(data).blur > 0;
    const auto usable = [&](Shader shader) {
      const auto& pipeline = (*pipelines_)[shader];
      return (!quick || is_ready(pipeline)) && *pipeline.get();
    };
    // So once a finer frame has been drawn, the GPU draws all.
    return usable(kSurveyShader) && usable(kTraceShader) && usable(kRayShader);
  }

  /// Of rays.comp, whose items take the start of the lists.
  [[nodiscard]] uint32_t ray_workgroups() const { return (scene_->bins_per_pass() + 4) / 5; }

  /// The packets whose surveys fit in the lists. 0 if the frame is not to be surveyed.
  [[nodiscard]] uint32_t surveyed_per_pass(const FrameData& data) const {
    // Rays stop long before the end of a deeper stack, so most of its surveys would go unread.
    constexpr uint32_t kMostSlabs = 128;
    const uint32_t slabs = rays_of(data).slab_count;
    if (cpu::packet_px(data) != kPacketSide || slabs == 0 || slabs > kMostSlabs) return 0;
    return (scene_->bins_per_pass() * kListBytes - ray_workgroups() * kItemBytes) / kSurveyBytes / slabs;
  }

  void launch(const vk::raii::CommandBuffer& commands, Shader shader, const Dispatch& dispatch, uint32_t across,
              uint32_t down = 1) const {
    commands.bindPipeline(vk::PipelineBindPoint::eCompute, *(*pipelines_)[shader].get());
    commands.pushConstants<Dispatch>(gpu_.pipeline_layout(), vk::ShaderStageFlagBits::eCompute, 0, dispatch);
    commands.dispatch(across, down, 1);
  }

  /// What `once_binned` records runs beside the last pass's tiles.
  void record_passes(const vk::raii::CommandBuffer& commands, Dispatch dispatch, uint32_t bin_count,
                     const std::function<void()>& once_binned) const {
    for (; dispatch.first_bin < bin_count; dispatch.first_bin += scene_->bins_per_pass()) {
      const uint32_t bins = std::min(scene_->bins_per_pass(), bin_count - dispatch.first_bin);
      Gpu::barrier(commands);
      launch(commands, kBinShader, dispatch, bins);
      Gpu::barrier(commands);
      if (dispatch.first_bin + bins == bin_count) once_binned();
      launch(commands, kTileShader, dispatch, kBinTiles, bins);
    }
  }

  void record_rays(const vk::raii::CommandBuffer& commands, Dispatch dispatch, const FrameData& data) const {
    const uint32_t end = dispatch.end_bin;
    const uint32_t surveyed = surveyed_per_pass(data);
    for (; dispatch.first_bin < end; dispatch.first_bin = dispatch.end_bin) {
      if (surveyed != 0) dispatch.end_bin = std::min(dispatch.first_bin + surveyed, end);
      const uint32_t packets = dispatch.end_bin - dispatch.first_bin;
      Dispatch surveys = dispatch;
      surveys.lists += uint64_t{kItemBytes} * ray_workgroups();
      Gpu::barrier(commands);
      commands.fillBuffer(*device_job_.buffer, offsetof(JobStatus, unsurveyed), 2 * sizeof(uint32_t), 0);
      if (surveyed != 0) {
        launch(commands, kSurveyShader, surveys, (packets - 1) / kSurveysPerWorkgroup + 1, rays_of(data).slab_count);
        Gpu::barrier(commands);
        dispatch.resume = surveys.resume = kDoubtfulPackets;
        launch(commands, kTraceShader, surveys, kPacketQuarters, packets);
      }
      Gpu::barrier(commands);
      launch(commands, kRayShader, dispatch, std::min(ray_workgroups(), packets));
      surveys.resume = kOtherPackets;
      if (surveyed != 0) launch(commands, kTraceShader, surveys, kPacketQuarters, packets);
    }
  }

  /// Puts the job and the frame's table where `send_job` takes them from, with room to list `bin_count` bins after
  /// them.
  void write_job(const Job& job, const FrameData& data, uint32_t bin_count) {
    sent_bytes_ = sizeof job + data.table.size() * sizeof(uint32_t);
    const uint64_t job_bytes = sent_bytes_ + bin_count * sizeof(uint32_t);
    if (host_job_.bytes < job_bytes) {
      device_job_ = gpu_.allocate(2 * job_bytes, Memory::kDevice);
      host_job_ = gpu_.allocate(2 * job_bytes, Memory::kHost);
    }
    std::memcpy(host_job_.mapped, &job, sizeof job);
    std::ranges::copy(data.table, reinterpret_cast<uint32_t*>(host_job_.mapped + sizeof job));
  }

  void send_job(const vk::raii::CommandBuffer& commands) {
    commands.copyBuffer(*host_job_.buffer, *device_job_.buffer, vk::BufferCopy{.size = sent_bytes_});
    if (start_ == Start::kBlank) commands.fillBuffer(*device_pixels_.buffer, 0, VK_WHOLE_SIZE, 0);
    if (start_ == Start::kFromHost) {
      commands.copyBuffer(*host_pixels_.buffer, *device_pixels_.buffer, vk::BufferCopy{.size = surface_.bytes()});
    }
    start_ = Start::kAsTheyAre;
  }

  [[nodiscard]] Dispatch for_this_job(Dispatch dispatch) const {
    dispatch.job = device_job_.address;
    dispatch.pixels = device_pixels_.address;
    return dispatch;
  }

  /// Runs what `record` records, and fetches `rows` of pixels.
  template <class Record>
  JobStatus submit(Lane& lane, const std::vector<vk::BufferCopy>& rows, const Record& record) {
    lane.stream.run([&](const vk::raii::CommandBuffer& commands) {
      record(commands);
      Gpu::barrier(commands);
      commands.copyBuffer(*device_job_.buffer, *host_job_.buffer, vk::BufferCopy{.size = sizeof(JobStatus)});
      if (!rows.empty()) commands.copyBuffer(*device_pixels_.buffer, *host_pixels_.buffer, rows);
    });
    JobStatus status;
    std::memcpy(&status, host_job_.mapped, sizeof status);
    return status;
  }

  JobStatus run_job(Lane& lane, const FrameData& data, std::span<const Region> regions) {
    const Job job = describe_job(data, regions);
    const uint32_t bin_count = job.regions[regions.size() - 1].end_bin;
    if (bin_count == 0) return {};
    write_job(job, data, bin_count);
    Dispatch dispatch = for_this_job(scene_->dispatch_in(lane, data));
    const std::vector<vk::BufferCopy> rows = rows_of(regions);
    const auto draw_crowded = [&](const vk::raii::CommandBuffer& commands) {
      launch(commands, kCrowdedShader, dispatch, std::min(scene_->crowded_workgroups(), bin_count * kBinTiles));
      dispatch.resume = 1;
    };

    std::optional<Lists> lists = gpu_.workspace().borrow_lists(bin_count);
    const Dispatch listing = for_this_job(scene_->dispatch_in(*lists, data));
    JobStatus status = submit(lane, rows, [&](const vk::raii::CommandBuffer& commands) {
      send_job(commands);
      record_passes(commands, listing, bin_count, [&] {
        // It is the slowest to compile, and most first frames do without it.
        if (is_ready((*pipelines_)[kCrowdedShader])) draw_crowded(commands);
      });
    });
    lists.reset();
    while (status.finished_tiles != status.crowded_bins * kBinTiles) status = submit(lane, rows, draw_crowded);
    return status;
  }

  /// One submission holds a moving 1080p frame. A finer one takes many, and other viewers' frames run in between.
  JobStatus run_rays(Lane& lane, const FrameData& data, std::span<const Region> regions) {
    const Job job = describe_job(data, regions);
    const uint32_t count = job.regions[regions.size() - 1].end_bin;
    if (count == 0) return {};
    write_job(job, data, 2 * count);  // The crowded packets, and the unsurveyed ones.
    const std::vector<vk::BufferCopy> rows = rows_of(regions);
    const uint32_t batch = casts_rays_ ? ray_workgroups() * gpu_.shape().packets_per_workgroup : count;
    JobStatus status{};
    for (uint32_t first = 0; first < count; first += batch) {
      const Lists lists = gpu_.workspace().borrow_lists(scene_->bins_per_pass());
      Dispatch dispatch = for_this_job(scene_->dispatch_in(lists, data));
      dispatch.first_bin = first;
      dispatch.end_bin = std::min(first + batch, count);
      status =
          submit(lane, dispatch.end_bin == count ? rows : std::vector<vk::BufferCopy>(), [&](const auto& commands) {
            if (first == 0) send_job(commands);
            if (casts_rays_) record_rays(commands, dispatch, data);
          });
    }
    if (!casts_rays_) status.crowded_bins = count;
    if (status.crowded_bins == 0) return status;

    const std::span packets(reinterpret_cast<uint32_t*>(host_job_.mapped + sent_bytes_), status.crowded_bins);
    if (casts_rays_) {
      lane.stream.run([&](const vk::raii::CommandBuffer& commands) {
        commands.copyBuffer(*device_job_.buffer, *host_job_.buffer,
                            vk::BufferCopy{sent_bytes_, sent_bytes_, packets.size_bytes()});
      });
    } else {
      std::iota(packets.begin(), packets.end(), 0);
    }
    paint_on_host(job, data, regions, packets);
    // Later draws fetch whole rows, and must find these pixels in them.
    lane.stream.run(
        [&](const auto& commands) { commands.copyBuffer(*host_pixels_.buffer, *device_pixels_.buffer, rows); });
    return status;
  }

  void paint_on_host(const Job& job, const FrameData& data, std::span<const Region> regions,
                     std::span<const uint32_t> packets) {
    const auto paint_packet = [&](size_t place) {
      size_t index = 0;
      while (packets[place] >= job.regions[index].end_bin) ++index;
      const JobRegion& region = job.regions[index];
      const uint32_t number = packets[place] - (index == 0 ? 0 : job.regions[index - 1].end_bin);
      cpu::paint_tile(
          scene_->scene(), data, surface_, host_pixels_.mapped, regions[index],
          ivec2(number % region.columns, number / region.columns) * cpu::packet_px(data) - ivec2(region.area_px));
    };
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(size_t{0}, packets.size(), paint_packet); });
  }

  std::shared_ptr<GpuScene> scene_;
  Gpu& gpu_;
  Surface surface_;
  Buffer device_pixels_;
  Buffer host_pixels_;
  Start start_;
  Buffer device_job_;
  Buffer host_job_;
  // For the frame in hand.
  const Pipelines* pipelines_ = nullptr;
  bool casts_rays_ = false;
  uint64_t sent_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Painter> GpuScene::make_painter(const Surface& surface, std::span<const uint8_t> pixels) {
  return reporting_device_errors([&] { return std::make_unique<GpuPainter>(shared_from_this(), surface, pixels); });
}

}  // namespace diecast::vulkan
