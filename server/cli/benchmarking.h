#pragma once

#include <functional>
#include <string>
#include <vector>

#include "renderer/style/sheet.h"
#include "server/base/arguments.h"

namespace diecast {

/// `values` must not be empty.
double median(std::vector<double> values);

/// The time of `draw` after a warm-up: the median of up to 25 runs within 0.3 s, or of up to 3 within 2 s.
double median_ms(const std::function<void()>& draw);

/// The style that benchmarks draw with.
Style every_layer_on(const StyleSheet& sheet);

/// As `frame_window`, but moved to start on an even pixel of the world's grid, as a video frame must.
Framing frame_video(CellIndex top, const Window& window_dbu, PictureSize size);

/// Reads a JSON list of [x0, y0, x1, y1]. Throws `InputError`.
std::vector<Window> read_views_um(const std::string& path);

}  // namespace diecast
