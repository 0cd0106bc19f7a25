#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup walks the scene for one bin. Reads the scene and the job; writes the bin's lists, or adds the bin to the
// crowded ones.

#define kThreads 128u
#define kSharedStack 96u
#define LIST_ACCESS writeonly
// clang-format off
#include "renderer/vulkan/common.glsl"
#include "renderer/vulkan/lists.glsl"
#include "renderer/vulkan/leaves.glsl"
#include "renderer/vulkan/walker.glsl"
// clang-format on

shared uint speck_counts[kBinTiles];
shared uint shape_counts[kBinTiles];
shared uint page_counts[kBinTiles];
shared uint partial[kRankWords * kBinTiles];
shared uint full[kRankWords * kBinTiles];
shared uint quad_count;
shared uint bin_page_count;
shared uint crowded;
shared uint crowded_at_step;  // Unlike that, it holds still between steps of the stack.
shared Entry found_pages[kTeams];

#define lists lists_of(gl_WorkGroupID.x)

uint rank_word(uint tile_number, uint rank) {
  return (rank >> 5u) * kBinTiles + tile_number;
}

void mark_partial(uint tile_number, uint rank) {
  atomicOr(partial[rank_word(tile_number, rank)], 1u << (rank & 31u));
}

void mark_full(uint tile_number, uint rank) {
  atomicOr(full[rank_word(tile_number, rank)], 1u << (rank & 31u));
}

bool has_room(uint index, uint capacity) {
  if (index >= capacity) crowded = 1u;
  return index < capacity;
}

// A bit for each tile that holds any of these pixels.
uint tiles_meeting(ivec4 pixels) {
  if (any(greaterThan(pixels.xy, pixels.zw))) return 0u;
  uvec4 tiles = uvec4(pixels) >> 3u;
  return ((2u << tiles.z) - (1u << tiles.x)) * (((16u << (4u * tiles.w)) - (1u << (4u * tiles.y))) & 0x1111u);
}

// The same for the tiles that lie wholly between these first and last pixels.
uint tiles_within(ivec4 pixels) {
  return tiles_meeting(ivec4(max((pixels.xy + 7) & ~7, 0), min(((pixels.zw + 1) & ~7) - 1, kBinPx - 1)));
}

uint tiles_covered_by(ivec4 box) {
  return tiles_within(ivec4((box.xy + kSub - 1) >> kSubShift, (box.zw >> kSubShift) - 1));
}

void list_shape(uint tile_number, uint rank, uvec4 shape) {
  mark_partial(tile_number, rank);
  uint index = atomicAdd(shape_counts[tile_number], 1u);
  if (has_room(index, kMostShapes)) lists.tiles[tile_number].shapes[index] = shape;
}

void list_speck(uint tile_number, uint rank, uvec2 speck) {
  mark_partial(tile_number, rank);
  uint index = atomicAdd(speck_counts[tile_number], 1u);
  if (has_room(index, kMostSpecks)) lists.tiles[tile_number].specks[index] = speck;
}

void found_rect(TileRect rect, ivec4 clip) {
  if (rect.filled == 0u && rect.outline == 0.0) return;
  uint rank = rank_of(rect.attr);
  if (rank >= frame.paint_count) return;
  ivec4 box = filled_box(rect, clip);
  ivec4 touched = pixels_of(box);
  if (rect.outline == 0.0 && all(lessThan(touched.zw - touched.xy, ivec2(4)))) {
    // Nearly all shapes of a busy frame end here. tile.comp cuts them to each tile.
    uvec4 tiles = uvec4(touched) >> 3u;
    uint first = tiles.y * 4u + tiles.x;
    for (uint left = (tiles.x != tiles.z ? 3u : 1u) * (tiles.y != tiles.w ? 17u : 1u); left != 0u; left &= left - 1u) {
      list_speck(first + findLSB(left), rank, packed_speck(box, rank));
    }
    return;
  }
  uint filled = rect.filled != 0u ? tiles_meeting(touched) : 0u;
  uint covered = min(box.z - box.x, box.w - box.y) >= kTilePx * kSub ? tiles_covered_by(box) & filled : 0u;
  uint outlined = 0u;
  if (rect.outline > 0.0) {
    float half_width_px = paint_float(rank, kPaintHalfWidth);
    vec4 outer = outer_box(rect, half_width_px);
    outlined = tiles_meeting(pixels_within(outer, clip)) &
               ~tiles_within(hollow_of(inner_box(outer, rect.open, half_width_px)));
    if (half_width_px == 0.0) outlined = 0u;
  }
  for (uint left = covered; left != 0u; left &= left - 1u) mark_full(findLSB(left), rank);
  filled &= ~covered;

  for (uint left = filled | outlined; left != 0u; left &= left - 1u) {
    uint tile_number = findLSB(left);
    uint flags = rank | (((filled >> tile_number) & 1u) != 0u ? kShapeFilled : 0u);
    ivec2 corner = corner_of(tile_number) * kSub;
    ivec4 part = intersection(box, ivec4(corner, corner + kTilePx * kSub));
    ivec4 pixels = pixels_of(part);
    if (((outlined >> tile_number) & 1u) != 0u) {
      // Only a fill without outline is ever clipped short of the region, so this one can do without its clip.
      flags |= rect.open << kShapeOpenShift;
      list_shape(tile_number, rank, packed_shape(ivec4(rect.u0, rect.v0, rect.u1, rect.v1), flags, rect.outline));
    } else if ((pixels.z - pixels.x + 1) * (pixels.w - pixels.y + 1) > kSpeckPixels) {
      list_shape(tile_number, rank, packed_shape(part, flags, 0.0));
    } else {
      list_speck(tile_number, rank, packed_speck(part, rank));
    }
  }
}

void found_quad(Quad quad, ivec4 clip) {
  if (quad.box.filled == 0u && quad.box.outline == 0.0) return;
  uint rank = rank_of(quad.box.attr);
  if (rank >= frame.paint_count) return;
  ivec4 box = filled_box(quad.box, clip);
  ivec4 touched = pixels_of(box);
  ivec2 size = touched.zw - touched.xy + 1;
  if (quad.box.outline == 0.0 && size.x * size.y <= kSampledPixels) {
    for (ivec2 at = touched.xy; at.y <= touched.w; at = next_pixel(at, touched)) {
      uint mask = quad_samples(quad, at.x, at.y);
      if (mask != 0u) list_speck(uint((at.y >> 3) * 4 + (at.x >> 3)), rank, sampled_speck(at.x, at.y, rank, mask));
    }
    return;
  }
  uint filled = quad.box.filled != 0u ? tiles_meeting(touched) : 0u;
  uint covered = tiles_covered_by(box);
  float half_width_px = quad.box.outline > 0.0 ? paint_float(rank, kPaintHalfWidth) : 0.0;
  uint outlined = half_width_px > 0.0 ? tiles_meeting(pixels_within(outer_box(quad.box, half_width_px), clip)) : 0u;

  uint number = kHidden;
  for (uint left = filled | outlined; left != 0u; left &= left - 1u) {
    uint tile_number = findLSB(left);
    vec2 depths = tile_depths(quad, corner_of(tile_number));
    bool fills = ((filled >> tile_number) & 1u) != 0u && depths.x > -1.0;
    if (fills && depths.y >= 0.0 && ((covered >> tile_number) & 1u) != 0u) {
      mark_full(tile_number, rank);
      fills = false;
    }
    bool outlines =
        ((outlined >> tile_number) & 1u) != 0u && !outline_misses(quad, half_width_px, corner_of(tile_number));
    if (!fills && !outlines) continue;
    if (number == kHidden) number = atomicAdd(quad_count, 1u);
    uint flags = rank | kShapeIsQuad | (fills ? kShapeFilled : 0u) | (number << kShapeQuadShift);
    list_shape(tile_number, rank, packed_shape(box, flags, outlines ? quad.box.outline : 0.0));
  }
  if (number != kHidden && has_room(number, kMostQuads)) lists.quads[number] = quad;
}

// The team needs one number for the page, so it lists the page after the step's barrier.
shared uint page_numbers[kTeams];
bool holds_page = false;

void found_page(Entry entry) {
  holds_page = true;
  if (thread % kFan != 0u) return;
  found_pages[thread / kFan] = entry;
  page_numbers[thread / kFan] = atomicAdd(bin_page_count, 1u);
}

void list_page() {
  uint lane = thread % kFan;
  Entry entry = found_pages[thread / kFan];
  uint number = page_numbers[thread / kFan];
  if (!has_room(number, kMostBinPages)) return;
  PageMap map = page_map(entry);
  uint tiles = tiles_meeting(pixels_of(map.clip));
  if (lane == 0u) {
    lists.pages[number].map = map;
    lists.pages[number].clip = clip_of(entry);
    lists.pages[number].count = count_of(entry.info);
  }
  if (((tiles >> lane) & 1u) != 0u) {
    uint index = atomicAdd(page_counts[lane], 1u);
    if (has_room(index, kMostPages)) lists.tiles[lane].pages[index] = number;
  }
  for (uint index = lane; index < count_of(entry.info); index += kFan) {
    uvec2 plane = plane_of(entry, index);
    uint rank = rank_of(plane.x);
    bool wanted = rank < frame.paint_count && (bucket_bit_of(plane.x) & entry.filled) != 0u;
    lists.pages[number].planes[index] = uvec2(plane.y, wanted ? rank : kHidden);
    for (uint left = wanted ? tiles : 0u; left != 0u; left &= left - 1u) mark_partial(findLSB(left), rank);
  }
}

void main() {
  uint rank_words = min((frame.paint_count + 31u) / 32u, kRankWords);
  for (uint index = thread; index < rank_words * kBinTiles; index += kThreads) partial[index] = full[index] = 0u;
  if (thread < kBinTiles) speck_counts[thread] = shape_counts[thread] = page_counts[thread] = 0u;
  if (thread == 0u) pushed = quad_count = bin_page_count = crowded = leaves_added[0] = leaves_added[1] = 0u;
  uint number = dispatch.first_bin + gl_WorkGroupID.x;
  Bin bin = bin_of(number, kBinPx);
  meet();
  start_walk(bin.corner_px, bin.clip_px, frame.layers);
  count_leaves();

  bool gave_up = frame.paint_count > kListedRanks;
  uint pages_listed = 0u;
  for (uint steps = 0u; (stack_size != 0u || leaves_taken != leaves_seen) && !gave_up; ++steps) {
    Entry entry;
    uint leaves = take_leaves(stack_size != 0u ? kTeams : 1u, entry);
    bool has_entry = thread / kFan < leaves;
    if (leaves == 0u) has_entry = pop_entries(entry);
    if (has_entry) open_entry(entry);
    gave_up = steps == kSteps;
    if (leaves != 0u) continue;
    if (thread == 0u) crowded_at_step = crowded;
    end_step();
    count_leaves();
    if (bin_page_count != pages_listed) {
      pages_listed = bin_page_count;
      if (holds_page) list_page();
      holds_page = false;
      meet();  // The next step replaces the transforms that this has read.
    }
    gave_up = gave_up || crowded_at_step != 0u || stack_size + 2u * kThreads > dispatch.stack_capacity;
  }
  meet();
  gave_up = gave_up || crowded != 0u;

  if (thread < kBinTiles) {
    lists.tiles[thread].counts = uvec4(speck_counts[thread], shape_counts[thread], page_counts[thread], gave_up);
  }
  for (uint index = thread; index < rank_words * kBinTiles; index += kThreads) {
    lists.tiles[index % kBinTiles].partial[index / kBinTiles] = partial[index];
    lists.tiles[index % kBinTiles].full[index / kBinTiles] = full[index];
  }
  if (thread == 0u && gave_up) report_crowded(number);
  report_work();
}
