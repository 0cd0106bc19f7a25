// What the shaders of the 3D kernel add to common.glsl. With `LANES_TOGETHER`, a subgroup's rays take each branch
// together.

#define APART
#define EACH_RAY
#include "renderer/rays/types.glsl"

// clang-format off
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer RayJob { Job job; RayFrame at; };
// clang-format on

#define rays RayJob(dispatch.job).at
#define table_gathered table
#ifdef LANES_TOGETHER
#undef in_any_lane
#define in_any_lane subgroupAny
#endif

uint spent = 0u;  // Turns of loops. Outside a step of a walk, the same in a whole subgroup.

bool afford(uint turns) {
  spent += turns;
  return spent < kSteps;
}

// Takes a float's bits to an integer in the same order, and back.
int in_order(int bits) {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}

float table_floats(uint index) {
  return uintBitsToFloat(table(index));
}

// Where in the job the packets are listed that trace.comp leaves to rays.comp: after the crowded ones of all passes.
uint unsurveyed_at(uint index) {
  return the_job.table_words + dispatch.end_bin + index;
}

bool has_shadows();

// clang-format off
#include "renderer/rays/ray.glsl"
#include "renderer/rays/footprints.glsl"
// clang-format on
