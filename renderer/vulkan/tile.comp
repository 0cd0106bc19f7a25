#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup draws one tile, with a thread for each pixel. Reads the lists and the pyramids; writes pixels.

#define kThreads 64u
#define kSlots 20u
#define LIST_ACCESS readonly
// clang-format off
#include "renderer/vulkan/common.glsl"
#include "renderer/vulkan/lists.glsl"
#include "renderer/vulkan/planes.glsl"
// clang-format on

#define lists lists_of(gl_WorkGroupID.y)
#define list lists.tiles[gl_WorkGroupID.x]

// For 32 ranks: those that need planes, and how many lower ranks do. Such layers take slots in draw order.
shared uvec2 partial[kRankWords];

uint first_slot = 0u;

// At least `kSlots` if the layer belongs to another batch.
uint slot_of(uint rank) {
  uvec2 ranks = partial[rank >> 5u];
  return ranks.y + bitCount(ranks.x & ((1u << (rank & 31u)) - 1u)) - first_slot;
}

// The planes of one page that the batch draws: the texels' address, and where they go.
shared uvec2 page_planes[32];
shared uint page_plane_count;

void add_coverage(uint planes, uint added) {
  extras[planes + thread] = with_added(extras[planes + thread], added);
}

void draw_page(uint number, ivec2 at) {
  if (thread == 0u) page_plane_count = 0u;
  barrier();
  if (thread < lists.pages[number].count) {
    uvec2 plane = lists.pages[number].planes[thread];
    uint slot = plane.y == kHidden ? kHidden : slot_of(plane.y);
    if (slot < kSlots) page_planes[atomicAdd(page_plane_count, 1u)] = uvec2(plane.x, slot * kPlaneWords);
  }
  barrier();
  uint count = page_plane_count;
  PageMap map = lists.pages[number].map;
  bool more = count != 0u && within(at, pixels_of(map.clip));
  for (uint part = 0u; more && part < 4u; ++part) {
    Taps taps = taps_of(map, lists.pages[number].clip, at.x, at.y, part);
    more = part < taps.last_patch;
    // Four planes at a time, so that their loads are in flight together. Written out, because lavapipe 22.3
    // mixes them up in an unrolled loop with a break.
    for (uint first = 0u; first < count; first += 4u) {
      uvec4 planes = min(first + uvec4(0u, 1u, 2u, 3u), count - 1u);
      uvec4 added = uvec4(filtered(taps, page_planes[planes.x].x), filtered(taps, page_planes[planes.y].x),
                          filtered(taps, page_planes[planes.z].x), filtered(taps, page_planes[planes.w].x));
      add_coverage(page_planes[planes.x].y, added.x);
      if (first + 1u < count) add_coverage(page_planes[planes.y].y, added.y);
      if (first + 2u < count) add_coverage(page_planes[planes.z].y, added.z);
      if (first + 3u < count) add_coverage(page_planes[planes.w].y, added.w);
    }
  }
  barrier();
}

// Eight threads draw a shape, each its own column `x`.
void draw_shape(uvec4 shape, ivec4 tile_box, int x) {
  uint rank = shape.z & (kListedRanks - 1u);
  uint slot = slot_of(rank);
  if (slot >= kSlots) return;
  uint planes = slot * kPlaneWords;
  TileRect rect = rect_of_shape(shape);
  ivec4 box = filled_box(rect, tile_box);
  ivec4 pixels = pixels_of(box);
  bool fills = rect.filled != 0u && x >= pixels.x && x <= pixels.z;
  float half_width_px = rect.outline > 0.0 ? paint_float(rank, kPaintHalfWidth) : 0.0;

  if ((shape.z & kShapeIsQuad) != 0u) {
    Quad quad = lists.quads[shape.z >> kShapeQuadShift];
    for (int y = pixels.y; fills && y <= pixels.w; ++y)
      atomicOr(samples[planes + pixel_index(x, y)], quad_samples(quad, x, y));
    pixels = pixels_within(outer_box(quad.box, half_width_px), tile_box);
    if (rect.outline == 0.0 || x < pixels.x || x > pixels.z) return;
    for (int y = pixels.y; y <= pixels.w; ++y)
      raise_outline(planes + pixel_index(x, y), side_alpha(quad, half_width_px, x, y));
    return;
  }
  for (int y = pixels.y; fills && y <= pixels.w; ++y) {
    atomicOr(samples[planes + pixel_index(x, y)], box_samples(box, x, y) | kTouched);
  }
  if (rect.outline == 0.0) return;
  vec4 outer = outer_box(rect, half_width_px);
  vec4 inner = inner_box(outer, rect.open, half_width_px);
  pixels = pixels_within(outer, tile_box);
  for (int y = pixels.y; y <= pixels.w; ++y)
    raise_outline(planes + pixel_index(x, y), ring_alpha(outer, inner, rect.outline, x, y));
}

void main() {
  uvec4 counts = list.counts;
  if (counts.w != 0u) return;
  Bin bin = bin_of(dispatch.first_bin + gl_WorkGroupID.y, kBinPx);
  ivec2 corner = corner_of(gl_WorkGroupID.x);
  ivec2 at = corner + position_of(thread);
  if (any(greaterThanEqual(corner, bin.clip_px.zw)) || any(lessThanEqual(corner + kTilePx, bin.clip_px.xy))) return;

  ivec4 tile_box = ivec4(corner, corner + kTilePx) * kSub;
  uint rank_words = (frame.paint_count + 31u) / 32u;
  uint slot_count = 0u;
  for (uint index = 0u; index < rank_words; ++index) {
    if (thread == 0u) partial[index] = uvec2(list.partial[index], slot_count);
    slot_count += bitCount(list.partial[index]);
  }
  bool coverage = the_job.format == kOutputCoverage;
  Rgb color = background();
  uint next_word = 0u;
  uint unshaded = 0u;  // Of the word before that.
  uint partial_ranks;
  uint full_ranks;
  do {
    uint batch = min(slot_count - first_slot, kSlots);
    for (uint slot = 0u; slot < batch; ++slot)
      samples[slot * kPlaneWords + thread] = extras[slot * kPlaneWords + thread] = 0u;
    barrier();
    for (uint index = 0u; index < counts.z; ++index) draw_page(list.pages[index], at);
    for (uint index = thread; index < counts.x; index += kTileArea) {
      uvec2 speck = list.specks[index];
      uint slot = slot_of(rank_of_speck(speck));
      if (slot >= kSlots) continue;
      if (is_sampled(speck)) {
        atomicOr(samples[slot * kPlaneWords + pixel_of_speck(speck)], speck.y);
      } else {
        fill_box(slot * kPlaneWords, intersection(box_of_speck(speck), tile_box));
      }
    }
    for (uint index = thread / kTilePx; index < counts.y; index += kTilePx) {
      draw_shape(list.shapes[index], tile_box, at.x);
    }
    barrier();

    for (uint slot = 0u; unshaded != 0u || next_word < rank_words;) {
      if (unshaded == 0u) {
        partial_ranks = partial[next_word].x;
        full_ranks = list.full[next_word++];
        unshaded = partial_ranks | full_ranks;
        continue;
      }
      uint bit = unshaded & -unshaded;
      uint rank = 32u * (next_word - 1u) + findMSB(bit);
      uint mask = (full_ranks & bit) != 0u ? ~0u : 0u;
      uint extra = 0u;
      if ((partial_ranks & bit) != 0u) {
        if (slot == kSlots) break;
        mask |= samples[slot * kPlaneWords + thread];
        extra = extras[slot++ * kPlaneWords + thread];
      }
      unshaded ^= bit;
      if (coverage) {
        write_coverage(bin, at, rank, mask, extra);
      } else {
        color = painted(color, bin, at, rank, mask, extra);
      }
    }
    first_slot += kSlots;
  } while (first_slot < slot_count);

  colors[thread] = color;
  barrier();
  write_pixel(bin, at);
}
