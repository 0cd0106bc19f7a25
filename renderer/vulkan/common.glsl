// What all shaders start with: the buffers, and the stages that work on pixels. Each sets `kThreads` first.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_KHR_memory_scope_semantics : require

#define SHARED
#define UNROLLED [[unroll]]
#define Address uvec2
#define Int int
#define Uint uint
#define Float float
#define Bool bool
#define words word
#define gathered word
#define in_any_lane bool
#define INOUT(type) inout type

// clang-format off
#include "renderer/kernel/format.glsl"
#include "renderer/kernel/frame.glsl"
#include "renderer/kernel/rect_types.glsl"
#include "renderer/kernel/samples.glsl"
#include "renderer/kernel/types.glsl"
#include "renderer/vulkan/job.glsl"

layout(constant_id = 0) const bool kOneBuffer = true;
layout(constant_id = 1) const uint kSteps = 1u;  // The most that a workgroup walks in one dispatch.
layout(local_size_x = kThreads) in;

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Buffers { Words at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer JobBuffer { Job job; uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer JobWords { Job job; uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer JobVectors { Job job; vec4 at[]; };
layout(push_constant) uniform Constants { Dispatch dispatch; };
// clang-format on

#define frame dispatch.frame
#define thread gl_LocalInvocationIndex
#define the_job JobWords(dispatch.job).job
#define the_status JobBuffer(dispatch.job).job.status

void meet() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                 gl_SemanticsAcquireRelease);
}

uint word(uint address, uint index) {
  uint at = address + index;
  if (kOneBuffer) return Words(dispatch.scene).at[at];
  return Buffers(dispatch.scene).at[at >> kMapShift].at[at & ((1u << kMapShift) - 1u)];
}

uint table(uint index) {
  return JobWords(dispatch.job).at[index];
}

vec4 table_vector(uint index) {
  return JobVectors(dispatch.job).at[index / 4u];
}

int count_bits(uint bits) {
  return bitCount(bits);
}

uint by_column(uint masks, int x) {
  return word(masks, uint(x & 3));
}

#include "renderer/kernel/blend.glsl"
#include "renderer/kernel/cover.glsl"
#include "renderer/kernel/paints.glsl"
#include "renderer/kernel/quads.glsl"
#include "renderer/kernel/texels.glsl"

// Pixel positions count from the bin's corner in all three shaders, so that all draw the very same picture.
struct Bin {
  dvec2 corner_px;
  ivec4 clip_px;
  ivec2 canvas_px;
};

Bin bin_of(uint number, int side_px) {
  uint index = 0u;
  while (number >= the_job.regions[index].end_bin) ++index;
  if (index != 0u) number -= the_job.regions[index - 1u].end_bin;
  JobRegion region = the_job.regions[index];
  ivec2 corner = ivec2(number % region.columns, number / region.columns) * side_px;
  return Bin(region.corner_px + dvec2(corner),
             ivec4(max(region.area_px.xy - corner, 0), min(region.area_px.zw - corner, side_px)),
             region.canvas_px + corner);
}

void report_crowded(uint number) {
  JobBuffer(dispatch.job).at[the_job.table_words + atomicAdd(the_status.crowded_bins, 1u)] = number;
}

Address list_address(uint offset_bytes) {
  uint carry;
  uint low = uaddCarry(dispatch.lists.x, offset_bytes, carry);
  return uvec2(low, dispatch.lists.y + carry);
}

const uint kTileArea = uint(kTilePx * kTilePx);

uint pixel_index(int x, int y) {
  return uint((y & 7) * kTilePx + (x & 7));
}

// For one loop over the rows of `pixels`, so that threads with wide shapes and threads with tall ones keep in step.
ivec2 next_pixel(ivec2 at, ivec4 pixels) {
  return at.x == pixels.z ? ivec2(pixels.x, at.y + 1) : ivec2(at.x + 1, at.y);
}

ivec2 corner_of(uint tile_number) {
  return ivec2(tile_number & 3u, tile_number >> 2u) * kTilePx;
}

ivec4 intersection(ivec4 a, ivec4 b) {
  return ivec4(max(a.xy, b.xy), min(a.zw, b.zw));
}

bool contains(ivec4 outer, ivec4 inner) {
  return all(lessThanEqual(outer.xy, inner.xy)) && all(greaterThanEqual(outer.zw, inner.zw));
}

// The first and last pixel each way that a rectangle's outline leaves clear.
ivec4 hollow_of(vec4 inner) {
  return ivec4(ceil(inner.xy), floor(inner.zw) - 1.0);
}

bool outline_misses(Quad quad, float half_width_px, ivec2 tile_corner) {
  vec2 centre = vec2(tile_corner + kTilePx / 2);
  return outline_distance(quad, centre.x, centre.y) > half_width_px + 0.75 * kTilePx;
}

vec2 tile_depths(Quad quad, ivec2 tile_corner) {
  vec2 centre = vec2(tile_corner + kTilePx / 2);
  return quad_depths(quad, centre.x, centre.y, kTilePx);
}
