// The inner loops of search.glsl. This file and those that follow it work on the types of kernel/rect_types.glsl.

Float from_anchor(Int position, int low, int high, int anchor) {
  return Float(Int(Uint(clamp(position, low, high)) - uint(anchor)));
}

// Cut to the entry's window, from its anchor.
Bounds near_part(Entry entry, Int x0, Int y0, Int x1, Int y1) {
  Bounds part;
  part.x0 = from_anchor(x0, entry.window.x, entry.window.z, entry.anchor.x);
  part.y0 = from_anchor(y0, entry.window.y, entry.window.w, entry.anchor.y);
  part.x1 = from_anchor(x1, entry.window.x, entry.window.z, entry.anchor.x);
  part.y1 = from_anchor(y1, entry.window.y, entry.window.w, entry.anchor.y);
  return part;
}

// The anchor of a free entry is up to a unit from its true place.
Bool meets_strip(Entry entry, Bounds part) {
  vec2 strip = uintBitsToFloat(entry.clip);
  return abs((part.x0 + part.x1) * strip.x + (part.y0 + part.y1) * strip.y) <=
         (part.x1 - part.x0 + 2.0f) * abs(strip.x) + (part.y1 - part.y0 + 2.0f) * abs(strip.y) + 2.0f;
}

Bool child_is_near(Entry entry, uint index) {
  Int x0 = Int(columns(entry, kColumnX0, index));
  Int y0 = Int(columns(entry, kColumnY0, index));
  Int x1 = Int(columns(entry, kColumnX1, index));
  Int y1 = Int(columns(entry, kColumnY1, index));
  Uint filled = (((columns(entry, kColumnInfo, index) >> kNoFillShift) & 1u) - 1u) & entry.filled;
  return (columns(entry, kColumnLayers, index) & filled) != 0u && meets_window(entry, x0, y0, x1, y1) &&
         meets_strip(entry, near_part(entry, x0, y0, x1, y1));
}

Bool rect_is_sought(Entry entry, StoredRect rect) {
  Uint key = rect.attr & (kOutlineOnly | (kMaxLayers - 1u));
  Bool sought = key == table(search.layers);
  for (uint index = 1u; index < search.layer_count; ++index) sought = sought || key == table(search.layers + index);
  return sought && ((Uint(entry.filled) >> ((rect.attr >> kBucketShift) & 31u)) & 1u) != 0u &&
         meets_window(entry, rect.x0, rect.y0, rect.x1, rect.y1);
}

// For an entry that is not free. One edge gives the very same float in every cell, so abutting shapes leave no crack.
Bounds part_in_frame(Entry entry, Bounds part) {
  uint orientation = orientation_of(entry.info);
  bool swap = (orientation & kSwap) != 0u;
  float sign_u = (orientation & kNegateU) != 0u ? -1.0f : 1.0f;
  float sign_v = (orientation & kNegateV) != 0u ? -1.0f : 1.0f;
  Float ua = (swap ? part.y0 : part.x0) * sign_u + search.offset.x;
  Float ub = (swap ? part.y1 : part.x1) * sign_u + search.offset.x;
  Float va = (swap ? part.x0 : part.y0) * sign_v + search.offset.y;
  Float vb = (swap ? part.x1 : part.y1) * sign_v + search.offset.y;
  part.x0 = min(ua, ub);
  part.y0 = min(va, vb);
  part.x1 = max(ua, ub);
  part.y1 = max(va, vb);
  return part;
}
