#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
// A workgroup draws packets that were not surveyed, a thread to a ray. It walks the scene together, so no ray has a
// stack; each subgroup then picks from the list what its own rays may meet. Reads the scene and the job; writes pixels,
// or adds the packet to those that the C++ build must draw, if it outgrows its list, its stack or `kSteps` turns of
// loops.

#define kThreads 256u
#define kSharedStack 64u
#define LANES_TOGETHER
// clang-format off
#include "renderer/vulkan/common.glsl"
#include "renderer/vulkan/ray_common.glsl"
#include "renderer/vulkan/stack.glsl"
// clang-format on

shared uint taken;
shared Search search;
shared Rgb colors[kPacketRays];

bool stopped;  // The same in every thread.

bool may_go_on() {
  return !stopped;
}

bool has_shadows() {
  return rays.sky != 0.0;
}

// clang-format off
#include "renderer/vulkan/items.glsl"
#include "renderer/vulkan/searcher.glsl"
// clang-format on

// Three sets of least values take turns, so that one barrier serves: one is gathered, one read and one reset.
const uint kLeastCount = 11u;
shared int leasts[3u * kLeastCount];
uint least_turn = 0u;

PacketExtent packet_extent(Extent own) {
  float values[kLeastCount] = {own.box.x0,    own.box.y0,     own.box.x1, own.box.y1,
                               own.strip_low, own.strip_high, own.size,   own.softness,
                               own.rank_low,  own.rank_high,  0.0};
  uint first = least_turn * kLeastCount;
  if (!afford(16u)) leasts[first + 10u] = 0;
  if (subgroupAny(own.rank_low != kNever)) {
    // Leaving the subgroup's part to the atomic gave wrong pictures with NVIDIA's driver 580.
    UNROLLED for (uint index = 0u; index < 10u; ++index) {
      int least = subgroupMin(in_order(floatBitsToInt(values[index])));
      if (subgroupElect()) atomicMin(leasts[first + index], least);
    }
  }
  meet();
  UNROLLED for (uint index = 0u; index < kLeastCount; ++index) values[index] =
      intBitsToFloat(in_order(leasts[first + index]));
  if (thread < kLeastCount) leasts[(least_turn + 2u) % 3u * kLeastCount + thread] = floatBitsToInt(kNever);
  least_turn = (least_turn + 1u) % 3u;
  stopped = stopped || values[10] == 0.0;
  return PacketExtent(vec4(values[0], values[1], values[2], values[3]), values[4], values[5], values[6], values[7],
                      stopped ? kNever : values[8], stopped ? kNever : values[9]);
}

bool list_input(uint source, Search sought, uint most_entries) {
  push_base = -pushes_seen;
  if (thread == 0u) {
    search = sought;
    search_top(rays.anchor);
  }
  end_step();
  uint entries = 0u;
  while (stack_size != 0u && entries <= most_entries && !stopped) {
    // An entry pushes at most two for each child.
    uint popped = min(min(stack_size, kTeams), (dispatch.stack_capacity - stack_size) / (4u * kFan));
    entries += popped;
    Entry entry;
    if (pop_for_team(popped, entry)) {
      open_entry(entry, thread % kFan);
      count_work(entry);
    }
    if (popped == 0u || !afford(3u * sought.layer_count + 48u)) overflowed = 1u;
    end_step();
    stopped = overflowed != 0u;
  }
  spent = subgroupMax(spent);
  if (thread == 0u) ends[source + 1u] = stopped ? ends[source] : listed;
  meet();
  return entries <= most_entries || stopped;
}

#include "renderer/vulkan/tracer.glsl"
// clang-format off
#include "renderer/rays/rounds.glsl"
// clang-format on

Rgb color_at(ivec2 at) {
  int side = 1 << rays.ray_shift;
  vec3 sum = vec3(0.0);
  for (int index = 0; index < side * side; ++index) {
    Rgb color = colors[(at.y * side + (index >> rays.ray_shift)) * kPacketSide + at.x * side + (index & (side - 1))];
    sum += vec3(color.r, color.g, color.b);
  }
  sum /= float(side * side);
  return rgb(sum.r, sum.g, sum.b);
}

#include "renderer/vulkan/canvas.glsl"

void main() {
  if (thread < 3u * kLeastCount) leasts[thread] = floatBitsToInt(kNever);
  if (thread == 0u) pushed = ends[0] = 0u;
  bool after_survey = dispatch.resume != kNoSurvey;
  uint count = after_survey ? the_job.status.unsurveyed : dispatch.end_bin - dispatch.first_bin;
  for (uint turn = 0u; turn < the_job.packets_per_workgroup; ++turn) {
    if (thread == 0u) {
      overflowed = 0u;
      taken = atomicAdd(the_status.taken_packets, 1u);
    }
    spent = 0u;
    stopped = false;
    meet();
    if (taken >= count) break;
    uint number = after_survey ? table(unsurveyed_at(taken)) : dispatch.first_bin + taken;
    int side_px = kPacketSide >> rays.ray_shift;
    vec2 corner_px = vec2(bin_of(number, side_px).corner_px);
    start_ray(ray, corner_px, int(thread));
    trace_packet(corner_px);
    colors[ray_row(int(thread)) * kPacketSide + ray_column(int(thread))] = shaded(ray);
    if (!afford(0u)) overflowed = 1u;
    meet();
    if (overflowed == 0u) {
      write_pixel(bin_of(number, side_px), ivec2(thread, thread / kPacketSide) & (kPacketSide - 1));
    } else if (thread == 0u) {
      report_crowded(number);
    }
    meet();
  }
  report_work();
}
