#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace prometheus {
struct MetricFamily;
}

// What the whole process counts as it works. Any thread may call these, and none waits for more than a few additions.

namespace diecast {

enum class Lane : uint8_t;

/// A moving frame, or else a piece of a settled picture, has left for one viewer.
void count_picture(bool frame, size_t bytes);
void time_frame(double draw_s, double encode_s);
/// From a call's arrival to its answer.
void time_call(Lane lane, double seconds);
/// `route` must be one of a fixed few.
void count_answer(const std::string& route, unsigned status);

std::vector<prometheus::MetricFamily> read_meters();

}  // namespace diecast
