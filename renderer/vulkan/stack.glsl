// The stack of a walk that a whole workgroup makes. A team of 16 threads works on one entry, a thread to a child or
// shape. The first `kSharedStack` entries of the stack are in shared memory, and the rest spill to global memory.

const uint kTeams = kThreads / kFan;

// clang-format off
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer Entries { Entry at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer Affines { Affine at[]; };
// clang-format on

shared Entry stack[kSharedStack];
shared Affine popped_affines[kTeams];
shared uint pushed;  // Only ever counts up, so that no step has to wait for a reset.

// The same in every thread.
uint stack_size = 0u;
uint pushes_seen = 0u;
uint push_base = 0u;  // The stack's index for the push that takes ticket 0 from `pushed`.

Affine free_affine() {
  return popped_affines[thread / kFan];
}

uint spill_index(uint index) {
  return gl_WorkGroupID.x * dispatch.stack_capacity + index;
}

#ifndef set_aside
#define set_aside(entry) false
#endif

void push(Entry entry, Affine affine) {
  if (set_aside(entry)) return;
  uint index = push_base + atomicAdd(pushed, 1u);
  if ((entry.info & kFree) != 0u) Affines(dispatch.affines).at[spill_index(index)] = affine;
  if (index < kSharedStack) {
    stack[index] = entry;
  } else {
    Entries(dispatch.entries).at[spill_index(index)] = entry;
  }
}

#include "renderer/vulkan/walk_stages.glsl"

void end_step() {
  meet();
  pushes_seen = pushed;
  stack_size = push_base + pushes_seen;
}

// Starts a step. Returns whether the thread's team has an entry.
bool pop_for_team(uint popped, out Entry entry) {
  uint team = thread / kFan;
  entry = stack[0];  // Left undefined, it would hold on to registers from one step to the next.
  if (team < popped) {
    uint index = stack_size - 1u - team;
    if (index < kSharedStack) {
      entry = stack[index];
    } else {
      entry = Entries(dispatch.entries).at[spill_index(index)];
    }
    if ((entry.info & kFree) != 0u && thread % kFan == 0u)
      popped_affines[team] = Affines(dispatch.affines).at[spill_index(index)];
  }
  push_base = stack_size - popped - pushes_seen;
  meet();
  return team < popped;
}
