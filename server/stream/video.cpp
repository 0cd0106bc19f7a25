#include "server/stream/video.h"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <bit>
#include <cmath>

#include "protocol/diecast.pb.h"
#include "server/codec/images.h"
#include "server/codec/sps.h"
#include "server/metrics/meters.h"
#include "server/styles/stage.h"

namespace diecast {

Video::Video(Studio& studio, const Chip& chip) : studio_(studio), chip_(chip) {
  ++Studio::videos;
}

Video::~Video() {
  release();
  --Studio::videos;
}

void Video::release() {
  if (!canvas_) return;
  encoder_.reset();
  canvas_.reset();
  malloc_trim(0);  // Otherwise each change of size leaves the heap larger, and a viewer soon holds thrice its need.
}

bool Video::outgrown() const {
  if (!encoder_ || row_->fixed_quantizer) return false;
  // Slow to take threads back, or one viewer that keeps coming and going would have all others send key frames.
  // And slow to give them up: the key frame costs several others, and slices cost little while the host keeps up.
  constexpr double kLateS = 1.0 / EncoderSetup::kFramesPerS;
  return (fair_threads() < threads_ && encode_s_ > kLateS) || (fair_threads() > threads_ && now_s() > opened_s_ + 10);
}

std::optional<FramePlan> Video::plan(FramePlanner& planner, double at_s, const Wishes& wishes,
                                     const LinkState& link) const {
  if (outgrown()) planner.restart();
  planner.set_fixed_quantizer(row_for(wishes) != nullptr && row_for(wishes)->fixed_quantizer);
  return planner.plan(at_s, wishes, link);
}

const EncoderRow* Video::row_for(const Wishes& wishes) const {
  const std::vector<EncoderRow>& rows = studio_.encoders.rows();
  return wishes.h264 && failed_rows_ < rows.size() ? &rows[failed_rows_] : nullptr;
}

int Video::fair_threads() const {
  constexpr size_t kMaxSlices = 8;
  // A power of two, so that few changes in the number of viewers cost everybody a key frame.
  return static_cast<int>(std::bit_floor(std::clamp<size_t>(usable_cores() / Studio::videos, 1, kMaxSlices)));
}

bool Video::make_frame(const FramePlan& plan, const Wishes& wishes, const Style& style, wire::Frame& frame) {
  const WrapWindow& window = plan.window;
  if (plan.key) {
    release();
    row_ = row_for(wishes);
    canvas_ =
        chip_.renderer->make_canvas(static_cast<uint32_t>(window.rect.width), static_cast<uint32_t>(window.rect.height),
                                    row_ != nullptr ? PixelFormat::kNv12 : PixelFormat::kRgbx);
    frame.set_encoder(row_ != nullptr ? row_->name : "jpeg");
  }
  const double started_s = now_s();
  draw_moving(*canvas_, chip_, *wishes.subject, style, window.grid, plan.regions);
  const double drawn_s = now_s();
  if (row_ == nullptr) {
    encode_patches(plan, frame);
  } else if (!encode_h264(plan, frame)) {
    return false;
  }

  frame.set_generation(plan.generation);
  frame.set_camera_sequence(wishes.camera.value().sequence);
  to_wire(window.grid, *frame.mutable_grid());
  to_wire(window.rect, *frame.mutable_window());
  frame.set_seam_x(static_cast<uint32_t>(window.seam_x));
  frame.set_seam_y(static_cast<uint32_t>(window.seam_y));
  frame.set_key(plan.key);
  frame.set_quantizer(static_cast<uint32_t>(plan.quantizer));
  frame.set_render_ms(static_cast<float>((drawn_s - started_s) * 1000));
  frame.set_encode_ms(static_cast<float>((now_s() - drawn_s) * 1000));
  encode_s_ = plan.key ? 0 : std::lerp(encode_s_, now_s() - drawn_s, 0.25);
  time_frame(frame.render_ms() / 1000, frame.encode_ms() / 1000);
  return true;
}

bool Video::encode_h264(const FramePlan& plan, wire::Frame& frame) {
  const Pixels nv12 = pixels_of(*canvas_, plan.window.rect);
  try {
    if (plan.key) {
      threads_ = fair_threads();
      opened_s_ = now_s();
      encoder_ = row_->open({nv12.width_px, nv12.height_px, plan.quantizer, threads_});
    }
    frame.set_h264(encoder_->encode(nv12, plan.quantizer, plan.regions));
    if (plan.key) frame.set_codec(codec_string(frame.h264()));
    return true;
  } catch (const std::runtime_error& error) {
    spdlog::warn("{} gives way to the next encoder: {}", row_->name, error.what());
    encoder_.reset();
    ++failed_rows_;
    return false;
  }
}

void Video::encode_patches(const FramePlan& plan, wire::Frame& frame) const {
  for (const Region& region : plan.regions) {
    wire::Patch& patch = *frame.add_patches();
    patch.set_x(region.canvas_x_px);
    patch.set_y(region.canvas_y_px);
    patch.set_jpeg(encode_jpeg(rgbx_pixels(*canvas_, region), plan.quantizer));
  }
}

void draw_moving(Canvas& canvas, const Chip& chip, const Subject& subject, const Style& style, const Grid& grid,
                 std::span<const Region> regions) {
  if (grid.eye) {
    Stage(chip, subject, style, grid).draw(canvas, Refinement::kMoving, regions);
  } else {
    canvas.draw(view_of(subject, grid), style, Quality::kMoving, regions);
  }
}

double work_s_of(const wire::Frame& frame) {
  return (frame.render_ms() + (frame.key() ? 0 : frame.encode_ms())) / 1000;
}

Refusal drawing_failed() {
  return {wire::CLOSE_CODE_SERVER_ERROR, "The server could not draw this view. Its log says why."};
}

}  // namespace diecast
