// Runs the stages of the 3D kernel that work on rays, a thread to a ray. Each subgroup picks from a slab's list what
// its own rays may meet. The shader supplies that list through `end_of`, `box_at`, `number_at` and `extra_at`.

// NVIDIA has one instruction for this on integers, and none on floats.
float least_of(float value) {
  return intBitsToFloat(in_order(subgroupMin(in_order(floatBitsToInt(value)))));
}

uint lowest_samples(int count) {
  return word(kSamplesAbove, uint(4 * count));
}

vec4 subgroup_box;

bool choose_items(vec4 box, uint inputs, uint needed) {
  subgroup_box = box;
  return may_go_on();
}

struct Item {
  vec4 box;
  uint extra;
  uint next;
  uint end;
  uvec4 pending;  // Of the items before `next` that were tested last, those that are near and not yet handed out.
};

Item items_of(uint source) {
  return Item(vec4(0.0), 0u, end_of(source), end_of(source + 1u), uvec4(0u));
}

// A thread tests an item, and all then take those that passed.
bool next_item(inout Item item) {
  uint width = subgroupBallotBitCount(subgroupBallot(true));
  while (item.pending == uvec4(0u) && item.next < item.end && afford(1u)) {
    uint index = item.next + gl_SubgroupInvocationID;
    bool near = index < item.end;
    if (near) {
      vec4 box = box_at(index);
      near = all(lessThanEqual(vec4(box.xy, subgroup_box.xy), vec4(subgroup_box.zw, box.zw)));
    }
    item.pending = subgroupBallot(near);
    item.next += width;
  }
  if (!afford(3u) || item.pending == uvec4(0u)) return false;
  uint lane = subgroupBallotFindLSB(item.pending);
  item.pending &= ~mix(uvec4(0u), uvec4(1u << (lane & 31u)), equal(uvec4(lane >> 5u), uvec4(0u, 1u, 2u, 3u)));
  uint index = item.next - width + lane;
  item.box = box_at(index);
  item.extra = number_at(index);
  return true;
}

Ray ray;

void cross_slab(uint slab, uint pass, vec2 across);

// clang-format off
#include "renderer/rays/prisms.glsl"
#include "renderer/rays/opacity.glsl"
#include "renderer/rays/stretches.glsl"
#include "renderer/rays/shadows.glsl"
#include "renderer/rays/trace.glsl"
#include "renderer/rays/shade.glsl"
// clang-format on
