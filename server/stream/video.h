#pragma once

#include <memory>

#include "server/net/peer.h"
#include "server/steering/frame_planner.h"
#include "server/stream/studio.h"

namespace diecast {

namespace wire {
class Frame;
}

/// Carries out a stream's frame plans: owns the wrap-around canvas and the encoder.
class Video {
public:
  Video(Studio& studio, const Chip& chip);
  ~Video();
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;

  /// As `FramePlanner::plan`, once the planner has been told what the encoder needs.
  std::optional<FramePlan> plan(FramePlanner& planner, double at_s, const Wishes& wishes, const LinkState& link) const;

  /// Draws and encodes all of `frame` but its id. The first plan must be for a key frame. False if the encoder failed:
  /// the next plan must then be for a key frame too, and goes to the next row of the table.
  bool make_frame(const FramePlan& plan, const Wishes& wishes, const Style& style, wire::Frame& frame);

private:
  /// Whether the encoder should be replaced, because viewers have come or gone and its share of the cores has changed.
  [[nodiscard]] bool outgrown() const;
  /// Null for JPEG.
  [[nodiscard]] const EncoderRow* row_for(const Wishes& wishes) const;
  [[nodiscard]] int fair_threads() const;
  void release();
  bool encode_h264(const FramePlan& plan, wire::Frame& frame);
  void encode_patches(const FramePlan& plan, wire::Frame& frame) const;

  Studio& studio_;
  const Chip& chip_;
  size_t failed_rows_ = 0;
  const EncoderRow* row_ = nullptr;
  int threads_ = 0;
  double opened_s_ = 0;
  double encode_s_ = 0;  ///< Of the last few frames since the key frame.
  std::unique_ptr<Canvas> canvas_;
  std::unique_ptr<H264Encoder> encoder_;
};

/// Draws what a frame shows, in 2D or in 3D.
void draw_moving(Canvas& canvas, const Chip& chip, const Subject& subject, const Style& style, const Grid& grid,
                 std::span<const Region> regions);

/// The time that a frame took, as far as that foretells the next: opening an encoder does not.
double work_s_of(const wire::Frame& frame);

/// Ends a connection whose pictures cannot be made.
Refusal drawing_failed();

}  // namespace diecast
