// The stages that every walk is made of, and the count of its work. The shader supplies `push` and `free_affine`.

shared Tile tile;

// clang-format off
#include "renderer/kernel/place.glsl"
#include "renderer/kernel/rects.glsl"
#include "renderer/kernel/walk.glsl"
#include "renderer/kernel/project.glsl"
// clang-format on

// Counted by the first thread of each team.
uint nodes = 0u;
uint primitives = 0u;

void count_work(Entry entry) {
  bool inner = kind_of(entry.info) == kNode || kind_of(entry.info) == kPage;
  nodes += inner ? 1u : 0u;
  primitives += inner ? 0u : count_of(entry.info);
}

void report_work() {
  if (thread % kFan != 0u || nodes + primitives == 0u) return;
  atomicAdd(the_status.nodes, nodes);
  atomicAdd(the_status.primitives, primitives);
}
