#pragma once

// Fills spans of a layer's planes, a block's row at a time. Part of kernel.cpp.

#include <array>

#include "renderer/cpu/lanes.h"

namespace diecast::cpu::DIECAST_BUILD {

/// A bit for each block of a tile, in the order of `pixel_index`.
using Blocks = uint64_t;

inline int pixel_index(int x, int y) {
  return ((x >> 3) * kTilePx + y) * kBlockPx + (x & 7);
}

/// The range must not be empty.
constexpr Blocks block_range(int first_column, int first_row, int last_column, int last_row) {
  constexpr Blocks kEachColumn = 0x0101010101010101;
  const Blocks columns = (kEachColumn << (8 * first_column)) & (kEachColumn >> (56 - 8 * last_column));
  return columns * ((2U << last_row) - (1U << first_row));
}

inline Blocks blocks_meeting(ivec4 pixels) {
  return block_range(pixels.x >> 3, pixels.y >> 3, pixels.z >> 3, pixels.w >> 3);
}

/// The blocks wholly within a box, given in 2^-shift of a block.
inline Blocks blocks_within(ivec4 box, int shift) {
  const int round_up = (1 << shift) - 1;
  const ivec4 blocks(max((box.x + round_up) >> shift, 0), max((box.y + round_up) >> shift, 0),
                     min(box.z >> shift, 8) - 1, min(box.w >> shift, 8) - 1);
  return blocks.x > blocks.z || blocks.y > blocks.w ? 0 : block_range(blocks.x, blocks.y, blocks.z, blocks.w);
}

/// Takes the lowest block out of `blocks`, and returns its pixels within `pixels`.
inline ivec4 take_block(Blocks& blocks, ivec4 pixels) {
  const int block = __builtin_ctzll(blocks);
  blocks &= blocks - 1;
  const int x = block & ~7;
  const int y = (block & 7) * kBlockPx;
  return {max(x, pixels.x), max(y, pixels.y), min(x + 7, pixels.z), min(y + 7, pixels.w)};
}

/// Which blocks of one layer's planes hold something.
struct Marks {
  Blocks sampled;
  Blocks full;  ///< Wholly covered, whatever their samples say.
  Blocks added;
  Blocks outlined;
};

struct Spans : SharedStages {
  using SharedStages::SharedStages;

  static Words& row_of(uint32_t* plane, int x, int y) {
    return *reinterpret_cast<Words*>(plane + pixel_index(x & ~7, y));
  }

  void outline_rect(uint slot, const TileRect& rect, float half_width_px, ivec4 clip) {
    const vec4 outer = outer_box(rect, half_width_px);
    const vec4 inner = inner_box(outer, rect.open, half_width_px);
    const ivec4 pixels = pixels_within(outer, clip);
    if (pixels.x > pixels.z || pixels.y > pixels.w) return;
    const ivec4 hollow(ceil(inner.x), ceil(inner.y), floor(inner.z), floor(inner.w));
    Blocks blocks = blocks_meeting(pixels) & ~blocks_within(hollow, 3);
    marks[slot].outlined |= blocks;
    // `ring_alpha` is a difference of products, so its factors are worked out once for each column and row.
    alignas(32) float outer_x[kTilePx], inner_x[kTilePx], outer_y[kTilePx], inner_y[kTilePx];
    const auto overlaps = [](float* factors, int first, float low, float high, float gain) {
      const WideStages::Float from(Floats{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<float>(first));
      *reinterpret_cast<Floats*>(factors + first) = (max(min(from + 1, {high}) - max(from, {low}), {0}) * gain).all;
    };
    for (int x = pixels.x & ~7; x <= pixels.z; x += kBlockPx) {
      overlaps(outer_x, x, outer.x, outer.z, 255 * rect.outline);
      overlaps(inner_x, x, inner.x, inner.z, 255 * rect.outline);
    }
    for (int y = pixels.y & ~7; y <= pixels.w; y += kBlockPx) {
      overlaps(outer_y, y, outer.y, outer.w, 1);
      overlaps(inner_y, y, inner.y, inner.w, 1);
    }
    using Bytes = uint8_t __attribute__((vector_size(4 * kLanes), may_alias));
    auto* rows = reinterpret_cast<Bytes*>(scratch.planes[slot].extra);
    for (; blocks != 0; blocks &= blocks - 1) {
      const int block = __builtin_ctzll(blocks);
      const Floats outer_row = *reinterpret_cast<Floats*>(outer_x + (block & ~7));
      const Floats inner_row = *reinterpret_cast<Floats*>(inner_x + (block & ~7));
      const int top = (block & 7) * kBlockPx;
      for (int y = 0; y < kBlockPx; ++y) {
        const Floats alpha = outer_row * outer_y[top + y] + 0.5F - inner_row * inner_y[top + y];
        const auto raised = reinterpret_cast<Bytes>(__builtin_convertvector(alpha, Ints) << kOutlineShift);
        Bytes& row = rows[block * kBlockPx + y];
        row = row > raised ? row : raised;
      }
    }
  }

  void fill_quad(uint slot, const Quad& quad, ivec4 clip) {
    Marks& mark = marks[slot];
    const ivec4 box = filled_box(quad.box, clip);
    const ivec4 pixels = pixels_of(box);
    const Blocks inside = blocks_within(box, kSubShift + 3);
    Blocks judged = ~inside;
    using Int = WideStages::Int;
    WideStages wide(*this);
    const Int lanes(Ints{0, 1, 2, 3, 4, 5, 6, 7});
    for (int top = pixels.y; top <= pixels.w; top += kLanes) {
      Int first = pixels.x;
      Int last = pixels.z;
      wide.narrow_to_quad(quad, lanes + top, first, last);
      uint rows = ((first <= last) && (lanes + top <= pixels.w)).bits();
      for (; rows != 0; rows &= rows - 1) {
        const uint row = findLSB(rows);
        const int y = top + static_cast<int>(row);
        for (int x = first[row] & ~7; x <= last[row]; x += kBlockPx) {
          const Blocks block = Blocks{1} << (x | (y >> 3));
          if ((judged & block) == 0 && x >= first[row] && x + kBlockPx - 1 <= last[row]) {
            judged |= block;
            if (quad_depths(quad, x + 4, (y & ~7) + 4, kBlockPx).y >= 0) mark.full |= block;
          }
          if ((mark.full & block) != 0) continue;
          mark.sampled |= block;
          const Mask within = (lanes + x >= first[row]) && (lanes + x <= last[row]);
          row_of(scratch.planes[slot].samples, x, y) |= mix(0U, wide.quad_samples(quad, lanes + x, y), within).all;
        }
      }
    }
  }

  void outline_quad(uint slot, const Quad& quad, float half_width_px, ivec4 clip) {
    const ivec4 pixels = pixels_within(outer_box(quad.box, half_width_px), clip);
    if (pixels.x > pixels.z || pixels.y > pixels.w) return;
    for (Blocks blocks = blocks_meeting(pixels); blocks != 0;) {
      const Blocks block = blocks & -blocks;
      const ivec4 part = take_block(blocks, pixels);
      if (outline_distance(quad, (part.x & ~7) + 4, (part.y & ~7) + 4) > half_width_px + 6) continue;
      marks[slot].outlined |= block;
      const int left = part.x & ~7;
      for (int y = part.y; y <= part.w; ++y) {
        uint32_t* __restrict extra = scratch.planes[slot].extra + pixel_index(left, y);
#pragma omp simd
        for (int x = left; x < left + kBlockPx; ++x) {
          const uint alpha = x >= part.x && x <= part.z ? side_alpha(quad, half_width_px, x, y) : 0;
          extra[x - left] = max(extra[x - left], (extra[x - left] & kAddedMask) | (alpha << kOutlineShift));
        }
      }
    }
  }

  // The batch of layers in hand. Each has a slot: its rank less the first.
  uint first_rank = 0;
  uint rank_count = 0;
  std::array<Marks, kBatchLayers> marks;
};

}  // namespace diecast::cpu::DIECAST_BUILD
