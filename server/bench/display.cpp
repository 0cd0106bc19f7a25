#include "server/bench/display.h"

#include <cmath>
#include <numeric>

#include "protocol/diecast.pb.h"
#include "server/codec/ffmpeg.h"
#include "server/stream/video.h"

namespace diecast {
namespace {

/// The two coded rows or columns that one of the viewport's lies between.
struct Tap {
  size_t first;
  size_t second;
  double weight;  // Of the second.
};

/// A frame in 3D has no seam.
std::vector<Tap> taps_for(int64_t viewport_start, int64_t viewport_size, double scale, int64_t window_start,
                          int64_t window_size, std::optional<int64_t> seam) {
  const int64_t hidden = seam ? WrapWindow::kHiddenPx : 0;
  const auto coded = [&](int64_t px) {
    return static_cast<size_t>(seam ? (*seam + px) % window_size : std::clamp<int64_t>(px, 0, window_size - 1));
  };
  std::vector<Tap> taps;
  for (int64_t i = 0; i < viewport_size; ++i) {
    const double at = (static_cast<double>(viewport_start + i) + 0.5) * scale - 0.5 - static_cast<double>(window_start);
    const auto whole = static_cast<int64_t>(std::floor(at));
    if (whole < hidden - 1 || whole >= window_size - hidden) {
      throw std::runtime_error("a frame does not cover its camera");
    }
    taps.push_back({coded(whole), coded(whole + 1), at - std::floor(at)});
  }
  return taps;
}

}  // namespace

struct H264Decoder::State {
  FfmpegPtr<AVCodecContext> context = own(ffmpeg().avcodec_alloc_context3(nullptr));
  FfmpegPtr<AVFrame> frame = own(ffmpeg().av_frame_alloc());
  std::string padded;
};

H264Decoder::H264Decoder(int threads) : state_(std::make_unique<State>()) {
  state_->context->err_recognition = AV_EF_EXPLODE;
  state_->context->thread_type = FF_THREAD_SLICE;
  state_->context->thread_count = threads;
  check_ffmpeg(ffmpeg().avcodec_open2(state_->context.get(), ffmpeg().avcodec_find_decoder(AV_CODEC_ID_H264), nullptr),
               "open the H.264 decoder");
}

H264Decoder::~H264Decoder() = default;

Pixels H264Decoder::decode(const std::string& access_unit) {
  state_->padded.assign(access_unit).append(AV_INPUT_BUFFER_PADDING_SIZE, '\0');
  const auto packet = own(ffmpeg().av_packet_alloc());
  packet->data = reinterpret_cast<uint8_t*>(state_->padded.data());
  packet->size = static_cast<int>(access_unit.size());
  AVFrame& frame = *state_->frame;
  check_ffmpeg(ffmpeg().avcodec_send_packet(state_->context.get(), packet.get()), "decode a frame");
  check_ffmpeg(ffmpeg().avcodec_receive_frame(state_->context.get(), &frame), "get a decoded frame at once");
  return {frame.data[0], static_cast<size_t>(frame.linesize[0]), static_cast<uint32_t>(frame.width),
          static_cast<uint32_t>(frame.height)};
}

WrapWindow window_of(const wire::Frame& frame) {
  return {from_wire(frame.grid()), from_wire(frame.window()), frame.seam_x(), frame.seam_y()};
}

Luma displayed_luma(const Pixels& coded, const WrapWindow& window, const Camera& camera) {
  const PixelRect& viewport = camera.viewport;
  const PixelRect& rect = window.rect;
  if (coded.width_px != rect.width || coded.height_px != rect.height) {
    throw std::runtime_error("a frame is not the size of its window");
  }
  const double scale = camera.grid.dbu_per_px / window.grid.dbu_per_px;
  const auto seam = [&](int64_t px) { return window.grid.eye ? std::nullopt : std::optional(px); };
  const std::vector<Tap> columns = taps_for(viewport.x, viewport.width, scale, rect.x, rect.width, seam(window.seam_x));
  Luma luma;
  luma.reserve(static_cast<size_t>(viewport.area()));
  for (const Tap& row : taps_for(viewport.y, viewport.height, scale, rect.y, rect.height, seam(window.seam_y))) {
    const uint8_t* upper = coded.bytes + row.first * coded.stride_bytes;
    const uint8_t* lower = coded.bytes + row.second * coded.stride_bytes;
    for (const Tap& column : columns) {
      const auto across = [&](const uint8_t* line) {
        return line[column.first] + (line[column.second] - line[column.first]) * column.weight;
      };
      luma.push_back(static_cast<uint8_t>(std::lrint(across(upper) + (across(lower) - across(upper)) * row.weight)));
    }
  }
  return luma;
}

Luma fresh_luma(const Chip& chip, const Camera& camera) {
  const WrapWindow window = WrapWindow::around(camera.grid, camera.viewport);
  const std::vector<Region> whole = window.regions_outside({});
  const auto canvas = chip.renderer->make_canvas(whole[0].width_px, whole[0].height_px, PixelFormat::kNv12);
  draw_moving(*canvas, chip, {.top_cell = chip.top_to_draw()}, style_of(chip.sheet), camera.grid, whole);
  return displayed_luma(pixels_of(*canvas, window.rect), window, camera);
}

double mean_squared_error(const Luma& first, const Luma& second) {
  const auto square = [](int a, int b) { return int64_t{(a - b) * (a - b)}; };
  const int64_t sum =
      std::transform_reduce(first.begin(), first.end(), second.begin(), int64_t{0}, std::plus(), square);
  return static_cast<double>(sum) / static_cast<double>(first.size());
}

double psnr_db(double mean_squared_error) {
  return 10 * std::log10(255.0 * 255.0 / std::max(mean_squared_error, 1e-5));
}

}  // namespace diecast
