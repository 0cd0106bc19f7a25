// Runs the 3D kernel's walk.

// clang-format off
#include "renderer/rays/search.glsl"
#include "renderer/rays/nearness.glsl"
// clang-format on

// Does the part of an entry that falls to one of `kFan` lanes.
void open_entry(Entry entry, uint lane) {
  uint kind = kind_of(entry.info);
  bool has_item = lane < count_of(entry.info);
  if (kind == kNode) {
    if (has_item && child_is_near(entry, lane)) search_child(entry, lane);
  } else if (kind == kPage) {
    if (lane < 4u) search_page(entry, lane);
  } else if (kind == kRects && (entry.info & kFree) == 0u) {
    if (has_item) {
      StoredRect rect = stored_rect(entry, lane);
      Bounds part = near_part(entry, rect.x0, rect.y0, rect.x1, rect.y1);
      if (rect_is_sought(entry, rect) && meets_strip(entry, part)) {
        part = part_in_frame(entry, part);
        list_box(vec4(part.x0, part.y0, part.x1, part.y1));
      }
    }
  } else if (has_item) {
    search_shape(entry, lane);
  }
}
