#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
// A workgroup draws a quarter of a surveyed packet, a thread to a ray, with one ray a pixel and no shadows. Reads the
// surveys and the pyramids; writes pixels, or leaves the packet to rays.comp if a ray gets to a slab that has no list.
// One that takes over `kSteps` turns of loops with all its lists is left to the C++ build.

#define kThreads 64u
#define LANES_TOGETHER
#define SURVEY_ACCESS
// clang-format off
#include "renderer/vulkan/common.glsl"
#include "renderer/vulkan/ray_common.glsl"
#include "renderer/vulkan/surveys.glsl"
// clang-format on

#define packet_in_pass gl_WorkGroupID.y
#define search survey  // For its slack.

shared Rgb colors[kThreads];
shared uint doubtful;
shared uint given_up;

Survey survey;

bool may_go_on() {
  return afford(0u);
}

bool has_shadows() {
  return false;
}

uint end_of(uint sources) {
  return survey.ends[sources];
}

vec4 box_at(uint index) {
  return uintBitsToFloat(survey.rows[index]);
}

uint number_at(uint index) {
  return survey.numbers[index];
}

Extra extra_at(uint row) {
  return Extra(box_at(row), box_at(row + 1u), box_at(row + 2u), survey.rows[row + 3u]);
}

#include "renderer/vulkan/tracer.glsl"

void cross_slab(uint slab, uint pass, vec2 across) {
  survey = survey_of(packet_in_pass, slab);
  uint verdict = survey.verdict;
  if (!afford(1u) || verdict == kNothing) return;
  enter_slab(ray, slab, pass == kFalling);
  while (afford(4u)) {
    plan_stretch(ray, slab, slab_float(slab, kSlabDetail));
    if (!in_any_lane(ray.stretch.rank < kNever)) return;
    if (verdict == kTooMuch) {
      afford(kSteps);
      return;
    }
    cross_stretch(ray, slab, pass, kAnyRank, true);
  }
}

Rgb color_at(ivec2 at) {
  return colors[(at.y & 7) * 8 + (at.x & 7)];
}

#include "renderer/vulkan/canvas.glsl"

void main() {
  if (thread == 0u) doubtful = given_up = 0u;
  barrier();
  for (uint slab = thread; slab < rays.slab_count; slab += kThreads) {
    if (survey_of(packet_in_pass, slab).verdict == kTooMuch) doubtful = 1u;
  }
  barrier();
  if ((doubtful != 0u) != (dispatch.resume == kDoubtfulPackets)) return;

  uint number = dispatch.first_bin + packet_in_pass;
  int index = int(gl_WorkGroupID.x * kThreads + thread);
  ivec2 at = ivec2(ray_column(index), ray_row(index));
  vec2 corner_px = vec2(bin_of(number, kPacketSide).corner_px);
  start_ray(ray, corner_px, index);
  trace_packet(corner_px);
  colors[(at.y & 7) * 8 + (at.x & 7)] = shaded(ray);
  if (!afford(0u)) given_up = 1u;
  barrier();
  if (given_up == 0u) {
    write_pixel(bin_of(number, kPacketSide), at);
  } else if (thread == 0u && atomicExchange(survey_of(packet_in_pass, 0u).given_up, 1u) == 0u) {
    if (doubtful != 0u) JobBuffer(dispatch.job).at[unsurveyed_at(atomicAdd(the_status.unsurveyed, 1u))] = number;
    if (doubtful == 0u) report_crowded(number);
  }
}
