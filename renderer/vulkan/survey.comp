#version 460
#extension GL_GOOGLE_include_directive : require
// A team of threads lists all that one packet may meet in one slab, before any ray is cast. So the walks of a frame
// run side by side, and none keeps rays waiting. Reads the scene and the job; writes surveys.

#define kThreads 32u
#define SURVEY_ACCESS coherent
// clang-format off
#include "renderer/vulkan/common.glsl"
#include "renderer/vulkan/ray_common.glsl"
#include "renderer/vulkan/surveys.glsl"
// clang-format on

const uint kTeams = kSurveysPerWorkgroup;
// Past this, a walk is better made by rays.comp, which has more threads for it and stops where the rays do.
const uint kMostEntries = 768u;

struct Walk {
  Search sought;
  Affine popped_affine;
  uint stack_size;
  uint listed;
  uint extra_rows;
  uint overflowed;
  uint going;
};

shared Walk walks[kTeams];
shared Entry stacks[kTeams * kSurveyStack];
shared uint finished_teams;

#define team (thread / kFan)
#define walk walks[team]
#define search walk.sought
#define packet_in_pass (gl_WorkGroupID.x * kTeams + team)
#define the_slab gl_WorkGroupID.y
#define survey survey_of(packet_in_pass, the_slab)

bool has_shadows() {
  return false;
}

Affine free_affine() {
  return walk.popped_affine;
}

void push(Entry entry, Affine affine) {
  uint index = atomicAdd(walk.stack_size, 1u);
  if (index >= kSurveyStack) {
    walk.overflowed = 1u;
    return;
  }
  stacks[team * kSurveyStack + index] = entry;
  if ((entry.info & kFree) != 0u) survey.affines[index] = affine;
}

// Whether boxes and extras have met is seen after the step.
void list_item(vec4 box, uint number) {
  uint index = atomicAdd(walk.listed, 1u);
  if (index >= kSurveyRows) return;
  survey.rows[index] = floatBitsToUint(box);
  survey.numbers[index] = number;
}

void list_box(vec4 box) {
  list_item(box, kPlain);
}

void list_extra(vec4 box, Extra extra) {
  uint taken = atomicAdd(walk.extra_rows, kExtraRows) + kExtraRows;
  if (taken > kSurveyRows) return;
  uint row = kSurveyRows - taken;
  survey.rows[row] = floatBitsToUint(extra.a);
  survey.rows[row + 1u] = floatBitsToUint(extra.b);
  survey.rows[row + 2u] = floatBitsToUint(extra.c);
  survey.rows[row + 3u] = extra.d;
  list_item(box, row);
}

// clang-format off
#include "renderer/vulkan/walk_stages.glsl"
#include "renderer/vulkan/searcher.glsl"
// clang-format on

void finish(uint verdict) {
  survey.verdict = verdict;
  walk.going = 0u;
  atomicAdd(finished_teams, 1u);
}

// Sets the search to all that the packet passes over in the slab, and returns kListed, unless one list cannot serve.
// Its corner rays bound the others, provided that all enter through the same plane.
uint plan_search(vec2 corner_px, vec2 across) {
  const uvec4 kCornerRays = uvec4(0u, 0x53u, 0xacu, 0xffu);
  vec4 box = vec4(kNever);
  vec2 strip = vec2(kNever);
  vec2 sizes = vec2(kNever, 0.0);
  float rounding = 0.0;
  uvec3 counts = uvec3(0u);  // Of the corners that fall, that start past the slab's near side, and past its far side.
  for (int corner = 0; corner < 4; ++corner) {
    Ray ray;
    start_ray(ray, corner_px, int(kCornerRays[corner]));
    vec2 sides = (vec2(slab_float(the_slab, kSlabBottom), slab_float(the_slab, kSlabTop)) - ray.z) * ray.per_z;
    vec2 t = max(vec2(min(sides.x, sides.y), max(sides.x, sides.y)), ray.eye);
    counts += uvec3(ray.dz < 0.0, t.x == ray.eye, t.y == ray.eye);
    vec2 x = ray.dx * t + ray.x;
    vec2 y = ray.dy * t + ray.y;
    vec2 aside = x * across.x + y * across.y;
    box = min(box, vec4(min(x.x, x.y), min(y.x, y.y), -max(x.x, x.y), -max(y.x, y.y)));
    strip = min(strip, vec2(min(aside.x, aside.y), -max(aside.x, aside.y)));
    sizes.x = min(sizes.x, footprint_of(ray, the_slab, width_at(ray, t.x)));
    sizes.y = max(sizes.y, footprint_of(ray, the_slab, max(width_at(ray, t.y), (t.y - t.x) * kLeastSpread)));
    rounding = max(rounding, tolerance(ray, max(abs(t.x), abs(t.y))));
  }
  if (counts.z == 4u && counts.x % 4u == 0u) return kNothing;
  float detail = slab_float(the_slab, kSlabDetail);
  if (counts.x % 4u != 0u || counts.y % 4u != 0u || rank_for(sizes.y, detail) > rank_for(sizes.x, detail) * kAlike) {
    return kTooMuch;
  }
  // A footprint between the corners can be a little larger than theirs.
  float reach = sizes.y * 0.55 + rounding;
  box = max(box, vec4(rays.low.xy, -rays.high.xy)) - reach;
  strip -= reach * (abs(across.x) + abs(across.y));
  search =
      search_over(PacketExtent(box, strip.x, strip.y, sizes.x, softness_of(sizes.x, detail), 0.0, 0.0), across, false);
  survey.slack = search.slack;
  return is_nowhere(search) ? kNothing : kListed;
}

void start_survey() {
  walk.stack_size = walk.listed = walk.extra_rows = walk.overflowed = 0u;
  walk.going = 1u;
  uint number = dispatch.first_bin + packet_in_pass;
  if (number >= dispatch.end_bin) {
    walk.going = 0u;
    atomicAdd(finished_teams, 1u);
    return;
  }
  vec2 corner_px = vec2(bin_of(number, kPacketSide).corner_px);
  vec2 across = across_from(packet_heading(corner_px));
  // Without a store between those reads of the camera and start_ray's, lavapipe 22.3 gives the rays wrong headings.
  survey.given_up = survey.ends[0] = 0u;
  uint verdict = plan_search(corner_px, across);
  if (verdict != kListed) {
    finish(verdict);
  } else if (slab_word(the_slab, kSlabInputCount) == 0u) {
    list_box(rays.die);
    survey.ends[1] = 1u;
    finish(kListed);
  }
}

// Known to a team's first thread.
uint sources_started = 0u;
uint listed_before = 0u;
uint entries = 0u;

// Finishes, or leaves an entry to take from just above the stack.
void pop_or_finish() {
  if (walk.overflowed != 0u || walk.listed + walk.extra_rows > kSurveyRows || ++entries > kMostEntries) {
    finish(kTooMuch);
    return;
  }
  while (walk.stack_size == 0u) {
    survey.ends[sources_started] = walk.listed;
    bool lacks_input =
        sources_started != 0u && walk.listed == listed_before && is_needed(the_slab, sources_started - 1u);
    if (lacks_input || sources_started == slab_word(the_slab, kSlabInputCount)) {
      finish(!afford(0u) ? kTooMuch : lacks_input || walk.listed == 0u ? kNothing : kListed);
      return;
    }
    listed_before = walk.listed;
    search = for_input(search, the_slab, sources_started++);
    search_top(rays.anchor);
  }
  uint index = --walk.stack_size;
  if ((stacks[team * kSurveyStack + index].info & kFree) != 0u) walk.popped_affine = survey.affines[index];
}

void main() {
  uint lane = thread % kFan;
  if (thread == 0u) finished_teams = 0u;
  barrier();
  if (lane == 0u) start_survey();
  for (;;) {
    if (lane == 0u && walk.going != 0u) pop_or_finish();
    barrier();
    if (finished_teams == kTeams) break;
    Entry entry = stacks[team * kSurveyStack + min(walk.stack_size, kSurveyStack - 1u)];
    barrier();
    if (walk.going != 0u) {
      open_entry(entry, lane);
      count_work(entry);
      if (!afford(search.layer_count + 6u)) walk.overflowed = 1u;
    }
    meet();
  }
  report_work();
}
