// The walk from the top cell to the shapes and pages of a `Search`. The target pops entries in any order, and supplies
// `search`, `push`, `list_box`, `list_extra` and `afford`, beside the 2D kernel's place.glsl, walk.glsl and
// project.glsl.
//
// An entry's `clip` holds the search's strip in its cell, and its size class the cell's shift. Everything is cut to its
// window, so geometry that stands in for a missing page ends where the page does.

dvec4 moved_box(Affine affine, dvec4 box) {
  dvec4 x = dvec4(box.x, box.z, box.z, box.x);
  dvec4 y = dvec4(box.y, box.y, box.w, box.w);
  dvec4 u = x * affine.ux + y * affine.uy + affine.u;
  dvec4 v = x * affine.vx + y * affine.vy + affine.v;
  return dvec4(min(min(u.x, u.y), min(u.z, u.w)), min(min(v.x, v.y), min(v.z, v.w)), max(max(u.x, u.y), max(u.z, u.w)),
               max(max(v.x, v.y), max(v.z, v.w)));
}

dvec4 shared_box(dvec4 a, dvec4 b) {
  return dvec4(max(a.x, b.x), max(a.y, b.y), min(a.z, b.z), min(a.w, b.w));
}

// The matrix is a rotation or mirror times a scale, so its inverse is its transpose over the scale squared.
Affine undone(Affine affine) {
  double scale = 1.0 / (affine.ux * affine.ux + affine.uy * affine.uy);
  Affine back;
  back.ux = affine.ux * scale;
  back.uy = affine.vx * scale;
  back.vx = affine.uy * scale;
  back.vy = affine.vy * scale;
  back.u = -(back.ux * affine.u + back.uy * affine.v);
  back.v = -(back.vx * affine.u + back.vy * affine.v);
  return back;
}

dvec4 window_dbu(Entry entry) {
  return dvec4(entry.window) * double(intBitsToFloat((127 + int(entry.info >> kSizeShift)) << 23));
}

vec4 in_frame(dvec4 box) {
  return vec4(box) + vec4(search.offset, search.offset);
}

bool is_sought(uint attr) {
  bool sought = false;
  for (uint index = 0u; index < search.layer_count; ++index) {
    sought = sought || table(search.layers + index) == layer_of(attr);
  }
  return sought && (attr & kOutlineOnly) == 0u;
}

int sought_level(Entry entry, Affine affine) {
  float scale = (entry.info & kFree) != 0u ? length(vec2(float(affine.ux), float(affine.uy))) : 1.0f;
  return (floatBitsToInt(search.texel_dbu / scale) >> 23) - 127;
}

// Sets `entry` to lie as `affine` says, in integers where they can hold it. `box` is what is left of the search's.
Entry laid(Entry entry, Affine affine, uint cell, dvec4 box) {
  uint shift = word(cell, kCellShift);
  Affine back = undone(affine);
  dvec4 window = moved_box(back, box);
  entry.window = shifted_window(window, shift);
  double scale = max(abs(back.ux), abs(back.uy));
  bool narrow =
      shift == 0u && max(abs(back.u), abs(back.v)) < double(kNarrowDbu) * 1.25 &&
      double(max(max(-search.box.x, search.box.z), max(-search.box.y, search.box.w))) * scale < double(kNarrowDbu >> 3);
  entry.anchor = narrow ? ivec2(int(floor(back.u)), int(floor(back.v))) : ivec2(0);
  vec2 strip = search.strip * (narrow ? 1.0f : 0.0f);
  entry.clip = uvec2(floatBitsToInt(strip.x * float(affine.ux) + strip.y * float(affine.vx)),
                     floatBitsToInt(strip.x * float(affine.uy) + strip.y * float(affine.vy)));
  entry.info = kFree | (shift << kSizeShift);
  if (narrow && is_upright(affine) && scale == 1.0 && floor(back.u) == back.u && floor(back.v) == back.v) {
    uint orientation = (affine.ux == 0.0 ? kSwap : 0u) | (affine.ux + affine.uy < 0.0 ? kNegateU : 0u) |
                       (affine.vx + affine.vy < 0.0 ? kNegateV : 0u);
    entry.info = orientation << kOrientationShift;
  }
  return entry;
}

dvec4 page_box(uint page) {
  dvec2 low = dvec2(double_at(page + kPageOrigin), double_at(page + kPageOrigin + 2u));
  return dvec4(low, low + dvec2(vec2(float_at(page, kPageExtent), float_at(page, kPageExtent + 1u))) * texel_dbu(page));
}

// Goes down a pyramid for as long as the window lies in one quarter, which saves a step of the walk for each level.
uint page_around(Entry entry, uint page, int level) {
  dvec4 window = window_dbu(entry);
  while (page != kEmptyPage && int(word(page, kPageLevel)) > level && word(page, kPageChildren) != 0u && afford(1u)) {
    dvec2 middle = dvec2(double_at(page + kPageOrigin), double_at(page + kPageOrigin + 2u)) +
                   texel_dbu(page) * double(kPageTexels / 2u);
    if ((window.x < middle.x && window.z > middle.x) || (window.y < middle.y && window.w > middle.y)) break;
    page = word(page, kPageChildren + (window.x < middle.x ? 0u : 1u) + (window.y < middle.y ? 0u : 2u));
  }
  return page;
}

// A page's entry has no use for `addable`, and holds its cell there.
void search_cell(Entry entry, Affine affine, uint cell) {
  uint from_pyramid = entry.filled & entry.addable;
  if (word(cell, kCellPyramid) != 0u && from_pyramid != 0u &&
      sought_level(entry, affine) >= int(word(cell, kCellFinestLevel))) {
    Entry page = linked(entry, page_around(entry, word(cell, kCellPyramid), sought_level(entry, affine)), kPage);
    page.filled = from_pyramid;
    page.addable = cell;
    if (page.address != kEmptyPage) push(page, affine);
    entry.filled &= ~from_pyramid;
  }
  if (entry.filled != 0u) push(linked(entry, word(cell, kCellRoot), word(cell, kCellRootInfo)), affine);
}

void search_top(dvec2 anchor) {
  Entry entry;
  entry.window = ivec4(0);
  entry.anchor = ivec2(0);
  entry.clip = uvec2(0u);
  entry.address = entry.info = 0u;
  entry.filled = search.buckets;
  entry.addable = search.buckets;
  Affine affine = oriented(0u, -anchor.x - double(search.offset.x), -anchor.y - double(search.offset.y));
  uint cell = frame.cell;
  if (search.holder.x != 0u) {
    affine = then(placement_affine(search.holder.x, search.holder.y), affine);
    cell = word(search.holder.x, kPlacementCell);
  }
  search_cell(laid(entry, affine, cell, dvec4(search.box)), affine, cell);
}

APART void search_free_placement(Entry entry, uint address, uint info) {
  uint cell = word(address, kPlacementCell);
  Affine outer = affine_of(entry);
  Affine affine = then(placement_affine(address, info), outer);
  dvec4 box = shared_box(moved_box(outer, window_dbu(entry)), dvec4(search.box));
  search_cell(laid(entry, affine, cell, box), affine, cell);
}

// Follows a node's child that `child_is_near` passed.
void search_child(Entry entry, uint child) {
  uint address = columns(entry, kColumnAddress, child);
  uint info = columns(entry, kColumnInfo, child);
  if (!push_unless_placement(entry, child, address, info)) return;
  entry.addable &= ~word(address, kPlacementShared);
  if (kind_of(info) != kPlacement || (entry.info & kFree) != 0u) {
    search_free_placement(entry, address, info);
    return;
  }
  uint orientation = orientation_of(info);
  uvec2 strip = entry.clip ^ uvec2((orientation & kNegateU) << 30u, (orientation & kNegateV) << 29u);
  entry.clip = (orientation & kSwap) != 0u ? uvec2(strip.y, strip.x) : strip;
  search_cell(placed_plainly(entry, orientation, placement_origin(address)), free_affine(),
              word(address, kPlacementCell));
}

// Lists a trapezoid, or a rectangle of a free entry.
APART void search_shape(Entry entry, uint index) {
  Corners corners = corners_of(entry, index);
  if (!is_sought(corners.attr) || (bucket_bit_of(corners.attr) & entry.filled) == 0u) return;
  dvec4 box = shared_box(dvec4(min(corners.x.x, corners.x.w), corners.y0, max(corners.x.y, corners.x.z), corners.y1),
                         window_dbu(entry));
  if (box.x > box.z || box.y > box.w) return;
  Affine affine = affine_of(entry);
  vec4 bounds = in_frame(moved_box(affine, box));
  if (kind_of(entry.info) == kRects) {
    if (is_upright(affine)) {
      list_box(bounds);
      return;
    }
    corners.x = dvec4(box.x, box.z, box.z, box.x);
    corners.y0 = box.y;
    corners.y1 = box.w;
  }
  if (corners.y0 == corners.y1 || (corners.x.x == corners.x.y && corners.x.z == corners.x.w)) return;

  // Corners may lie far away, so each side's distance is found in doubles.
  dvec4 y = dvec4(corners.y0, corners.y0, corners.y1, corners.y1);
  dvec4 u = corners.x * affine.ux + y * affine.uy + affine.u;
  dvec4 v = corners.x * affine.vx + y * affine.vy + affine.v;
  // From the sides in the cell, which are exact. A compiler may round the two ends of a triangle's apex differently,
  // and a side between those would cut off part of it.
  dvec4 dx = dvec4(corners.x.y, corners.x.z, corners.x.w, corners.x.x) - corners.x;
  dvec4 dy = dvec4(y.y, y.z, y.w, y.x) - y;
  dvec4 du = dx * affine.ux + dy * affine.uy;
  dvec4 dv = dx * affine.vx + dy * affine.vy;
  float winding = affine.ux * affine.vy > affine.uy * affine.vx ? 1.0f : -1.0f;
  vec4 unit = winding / sqrt(max(vec4(du * du + dv * dv), vec4(1e-30f)));
  Extra quad;
  quad.a = -vec4(dv) * unit;
  quad.b = vec4(du) * unit;
  quad.c = vec4(dv * u - du * v) * unit + search.slack * 0.25f;
  vec4 deepest =
      quad.c + max(quad.a * search.box.x, quad.a * search.box.z) + max(quad.b * search.box.y, quad.b * search.box.w);
  if (min(min(deepest.x, deepest.y), min(deepest.z, deepest.w)) < 0.0f) return;
  quad.c -= quad.a * search.offset.x + quad.b * search.offset.y;
  UNROLLED for (int side = 0; side < 4; ++side) quad.d[side] = slants_of(quad.a[side], quad.b[side]);
  list_extra(bounds, quad);
}

APART void list_plane(Entry entry, uint texels) {
  uint page = entry.address;
  dvec4 whole = page_box(page);
  dvec4 part = shared_box(whole, window_dbu(entry));
  if (part.x >= part.z || part.y >= part.w) return;
  Affine affine = affine_of(entry);
  Affine back = undone(affine);
  double per_dbu = 1.0 / texel_dbu(page);
  dvec2 offset = dvec2(search.offset);
  Extra plane;
  plane.a = vec4(dvec4(back.ux, back.uy, back.vx, back.vy) * per_dbu);
  plane.b = vec4(float((back.u - back.ux * offset.x - back.uy * offset.y - whole.x) * per_dbu),
                 float((back.v - back.vx * offset.x - back.vy * offset.y - whole.y) * per_dbu),
                 float_at(page, kPageExtent), float_at(page, kPageExtent + 1u));
  plane.c = vec4((part - dvec4(whole.x, whole.y, whole.x, whole.y)) * per_dbu);
  plane.d = uvec4(texels, words_across(plane.b.z), floatBitsToInt(length(vec2(plane.a.x, plane.a.y))), kPlain);
  list_extra(in_frame(moved_box(affine, part)), plane);
}

bool plane_is_sought(Entry entry, uint plane) {
  uint attr = word(entry.address + kPagePlanes, 2u * plane);
  return (bucket_bit_of(attr) & entry.filled) != 0u && is_sought(attr);
}

// Does one quarter (0 to 3) of a page's work.
void search_page(Entry entry, uint quarter) {
  uint page = entry.address;
  bool coarse = int(word(page, kPageLevel)) > sought_level(entry, free_affine());
  uint planes = word(page, kPagePlaneCount);
  if (coarse && word(page, kPageChildren) != 0u) {
    entry.address = word(page, kPageChildren + quarter);
    if (entry.address == kEmptyPage) return;
    dvec4 part = shared_box(page_box(entry.address), window_dbu(entry));
    if (part.x > part.z || part.y > part.w) return;
    // Only what the window holds of this quarter counts.
    Entry within = entry;
    within.window = shifted_window(part, entry.info >> kSizeShift);
    entry.address = page_around(within, entry.address, sought_level(entry, free_affine()));
    if (entry.address != kEmptyPage) push(entry, free_affine());
  } else if (!coarse) {
    if (!afford((planes / 4u + 1u) * (search.layer_count + 2u))) return;
    for (uint plane = quarter; plane < planes; plane += 4u) {
      if (plane_is_sought(entry, plane)) list_plane(entry, word(page + kPagePlanes, 2u * plane + 1u));
    }
  } else if (quarter == 0u && afford(planes * (search.layer_count + 2u))) {
    // A pyramid never rounds something to nothing, so without a plane there is no geometry either.
    uint plane = 0u;
    while (plane < planes && !plane_is_sought(entry, plane)) ++plane;
    if (plane == planes) return;
    uint cell = entry.addable;
    entry.addable = entry.filled;
    entry.window = shifted_window(shared_box(page_box(page), window_dbu(entry)), entry.info >> kSizeShift);
    push(linked(entry, word(cell, kCellRoot), word(cell, kCellRootInfo)), free_affine());
  }
}
