// The walk from a tile's top cell to the shapes and texels that show on it. The target pops entries in any order,
// runs these functions for each child, and supplies `push` (whose transform counts only for a free entry).

Entry linked(Entry entry, uint address, uint info) {
  entry.address = address;
  entry.info = (entry.info & ~kLinkBits) | (info & kLinkBits);
  return entry;
}

Entry without_outlines(Entry entry) {
  entry.info = (entry.info & ((1u << kSizeShift) - 1u)) | (kNoSize << kSizeShift);
  return entry;
}

// The coarsest level whose texels are fine enough. Negative if there is none.
int level_for(float zoom) {
  return (floatBitsToInt(frame.texel_limit_px / zoom) >> 23) - 127;
}

// Starts on a cell. Its pyramid takes the layers that it can; geometry draws the other layers and all outlines.
void enter_cell(Entry entry, Affine affine, uint cell) {
  uint from_pyramid = entry.filled & entry.addable;
  if (word(cell, kCellPyramid) != 0u && from_pyramid != 0u) {
    bool is_free = (entry.info & kFree) != 0u;
    int level = level_for(is_free ? zoom_of(affine) : tile.scale / float(kSub));
    // A missing page is made up by geometry clipped to it, and a clip cannot be turned.
    if (level >= int(word(cell, is_free && !is_upright(affine) ? kCellCompleteLevel : kCellFinestLevel))) {
      Entry page = linked(without_outlines(entry), word(cell, kCellPyramid), kPage);
      page.filled = from_pyramid;
      page.window.x = int(cell);  // A page has no use for a window.
      push(page, affine);
      entry.filled &= ~from_pyramid;
    }
  }
  if (entry.filled != 0u || (entry.info >> kSizeShift) != kNoSize) {
    push(linked(entry, word(cell, kCellRoot), word(cell, kCellRootInfo)), affine);
  }
}

// Starts on the tile whose corner is world pixel `corner_px`, for the pixels `clip_px` of it and the buckets `layers`.
void enter_tile(dvec2 corner_px, ivec4 clip_px, uint layers) {
  dvec2 corner_dbu = (corner_px + dvec2(frame.phase_x_px, frame.phase_y_px)) * frame.dbu_per_px;
  dvec2 anchor = floor(corner_dbu);
  double scale = double(kSub) / frame.dbu_per_px;
  tile.scale = float(scale);
  tile.offset_u = float((anchor.x - corner_dbu.x) * scale);
  tile.offset_v = float((anchor.y - corner_dbu.y) * scale);
  tile.layers = layers;

  Entry entry;
  entry.window = ivec4(0);
  entry.anchor = ivec2(0);
  entry.address = 0u;
  entry.info = 0u;
  entry.clip = packed_clip(clip_px * kSub);
  entry.filled = layers;
  entry.addable = layers;
  Affine affine = oriented(frame.orientation, -anchor.x, -anchor.y);
  enter_cell(placed(entry, affine, frame.cell), affine, frame.cell);
}

bool slab_meets_window(Entry entry, uint child) {
  vec2 corner = vec2(float(int(columns(entry, kColumnX0, child))), float(int(columns(entry, kColumnY0, child))));
  vec2 low = vec2(float(entry.window.x), float(entry.window.y)) - corner;
  vec2 high = vec2(float(entry.window.z), float(entry.window.w)) - corner;
  vec2 normal = uintBitsToFloat(uvec2(columns(entry, kColumnNormalX, child), columns(entry, kColumnNormalY, child)));
  vec2 least = min(normal * low, normal * high);
  vec2 most = max(normal * low, normal * high);
  return least.x + least.y <= uintBitsToFloat(columns(entry, kColumnHigh, child)) &&
         most.x + most.y >= uintBitsToFloat(columns(entry, kColumnLow, child));
}

// Pushes a node's child, unless its slab misses the window. Returns true instead if that is a placement to follow.
bool push_unless_placement(Entry entry, uint child, uint address, uint info) {
  if ((entry.info & kSlanted) != 0u && !slab_meets_window(entry, child)) return false;
  if (kind_of(info) >= kPlacement) return true;
  push(linked(entry, address, info), free_affine());
  return false;
}

ivec2 placement_origin(uint address) {
  return ivec2(int(word(address, kPlacementOrigin)), int(word(address, kPlacementOrigin + 1u)));
}

// Follows a node's child that `child_shows` passed.
void enter_child(Entry entry, uint child) {
  uint address = columns(entry, kColumnAddress, child);
  uint info = columns(entry, kColumnInfo, child);
  if (!push_unless_placement(entry, child, address, info)) return;
  uint cell = word(address, kPlacementCell);
  entry.addable &= ~word(address, kPlacementShared);
  if (kind_of(info) == kPlacement && (entry.info & kFree) == 0u) {
    enter_cell(placed_plainly(entry, orientation_of(info), placement_origin(address)), free_affine(), cell);
  } else {
    Affine affine = then(placement_affine(address, info), affine_of(entry));
    enter_cell(placed(entry, affine, cell), affine, cell);
  }
}

double texel_dbu(uint page) {
  return double(intBitsToFloat((127 + int(word(page, kPageLevel))) << 23));
}

ivec4 rounded(dvec4 bounds) {
  vec4 near = vec4(clamp(bounds, double(-65536), double(65536)));
  return ivec4(round_low(near.x), round_low(near.y), round_high(near.z), round_high(near.w));
}

// The part of the entry's clip that a page reaches. Empty unless x < z and y < w. A shape of no size on the far
// edge lies just past it.
ivec4 page_clip(Entry entry, Affine affine, uint page) {
  dvec2 low = dvec2(double_at(page + kPageOrigin), double_at(page + kPageOrigin + 2u));
  dvec2 size = dvec2(vec2(float_at(page, kPageExtent), float_at(page, kPageExtent + 1u))) * texel_dbu(page);
  ivec4 box = rounded(bounds_on_tile(affine, dvec4(low, low + size)));
  int spread = is_upright(affine) ? 0 : kSub;
  ivec4 clip = clip_of(entry);
  return ivec4(max(box.x - spread, clip.x), max(box.y - spread, clip.y), min(box.z + spread + 1, clip.z),
               min(box.w + spread + 1, clip.w));
}

// A run of planes is counted in `window.y`.
Entry planes_from(Entry entry, uint page, uint first_plane) {
  entry.window.y = int(first_plane);
  uint count = min(word(page, kPagePlaneCount) - first_plane, kPlanesPerEntry);
  return linked(entry, page, kTexels | (count << kCountShift));
}

// Looks at one quarter (0 to 3) of a page. If the page itself is the answer, quarter 0 speaks for it.
void enter_quarter(Entry entry, uint quarter) {
  Affine affine = affine_of(entry);
  int level = level_for((entry.info & kFree) != 0u ? zoom_of(affine) : tile.scale / float(kSub));
  uint page = entry.address;
  bool descend = int(word(page, kPageLevel)) > level && word(page, kPageChildren) != 0u;
  if (descend) {
    page = word(page, kPageChildren + quarter);
  } else if (quarter != 0u) {
    return;
  }
  if (page == kEmptyPage) return;
  ivec4 clip = page_clip(entry, affine, page);
  if (clip.x >= clip.z || clip.y >= clip.w) return;

  if (int(word(page, kPageLevel)) <= level) {
    entry = planes_from(entry, page, 0u);
  } else if (word(page, kPageChildren) != 0u) {
    entry.address = page;
  } else {
    uint cell = uint(entry.window.x);
    entry.clip = packed_clip(clip);
    entry.window = shifted_window(window_of(affine, clip), word(cell, kCellShift));
    entry = linked(entry, word(cell, kCellRoot), word(cell, kCellRootInfo));
  }
  push(entry, affine);
}

// The attribute and address of plane `index` of a kTexels entry.
uvec2 plane_of(Entry entry, uint index) {
  uint at = entry.address + kPagePlanes + 2u * (uint(entry.window.y) + index);
  return uvec2(word(at, 0u), word(at, 1u));
}

// Queues the planes that follow those of a kTexels entry.
void continue_planes(Entry entry) {
  uint next = uint(entry.window.y) + kPlanesPerEntry;
  if (next < word(entry.address, kPagePlaneCount)) push(planes_from(entry, entry.address, next), free_affine());
}
