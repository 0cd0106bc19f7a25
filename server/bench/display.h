#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/codec/pixels.h"
#include "server/steering/wrap_window.h"
#include "server/stream/studio.h"

// What a viewer's screen would show, and how far that is from the truth. Only luma is compared.

namespace diecast {

namespace wire {
class Frame;
}

class H264Decoder {
public:
  /// 0 takes a thread for each core.
  explicit H264Decoder(int threads = 0);
  ~H264Decoder();

  /// The luma plane, valid until the next call. Throws unless the access unit gives its picture at once.
  Pixels decode(const std::string& access_unit);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The luma of a viewport, rows packed.
using Luma = std::vector<uint8_t>;

WrapWindow window_of(const wire::Frame& frame);

/// Unwraps a coded frame and scales it bilinearly to the camera's grid, as the page does.
Luma displayed_luma(const Pixels& coded, const WrapWindow& window, const Camera& camera);

/// A moving frame of the camera's viewport in the default style, drawn whole and never compressed.
Luma fresh_luma(const Chip& chip, const Camera& camera);

double mean_squared_error(const Luma& first, const Luma& second);
double psnr_db(double mean_squared_error);

}  // namespace diecast
