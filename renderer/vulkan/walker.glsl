// Runs the 2D walk on a whole workgroup.

#include "renderer/vulkan/stack.glsl"

// What the shader does with all that the walk finds. A whole team finds a page.
void found_rect(TileRect rect, ivec4 clip);
void found_quad(Quad quad, ivec4 clip);
void found_page(Entry entry);

void start_walk(dvec2 corner_px, ivec4 clip_px, uint layers) {
  push_base = -pushes_seen;
  if (thread == 0u) enter_tile(corner_px, clip_px, layers);
  end_step();
}

void open_entry(Entry entry) {
  uint lane = thread % kFan;
  uint kind = kind_of(entry.info);
  bool has_item = lane < count_of(entry.info);
  if (kind == kNode) {
    if (has_item && child_shows(entry, lane)) enter_child(entry, lane);
  } else if (kind == kRects && (entry.info & kFree) == 0u) {
    if (has_item) found_rect(projected(entry, stored_rect(entry, lane)), clip_of(entry));
  } else if (kind <= kTrapezoids) {
    if (has_item) found_quad(quad_of(entry, corners_of(entry, lane)), clip_of(entry));
  } else if (kind == kPage) {
    if (lane < 4u) enter_quarter(entry, lane);
  } else {
    if (lane == 0u) continue_planes(entry);
    found_page(entry);
  }
  count_work(entry);
}

// Starts a step, which `open_entry` and `end_step` complete.
bool pop_entries(out Entry entry) {
  return pop_for_team(stack_size < kWideStack ? min(stack_size, kTeams) : 1u, entry);
}
