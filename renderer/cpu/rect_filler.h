#pragma once

// Fills rectangles, some hundreds at a time. Part of kernel.cpp.

#include "renderer/cpu/spans.h"

namespace diecast::cpu::DIECAST_BUILD {

/// The blocks from column (or row) i to j, at index 8 i + j.
constexpr auto kBlockRuns = [] {
  struct {
    Blocks columns[64];
    Blocks rows[64];
  } runs{};
  for (int first = 0; first < 8; ++first) {
    for (int last = first; last < 8; ++last) {
      runs.columns[8 * first + last] = block_range(first, 0, last, 7);
      runs.rows[8 * first + last] = block_range(0, first, 7, last);
    }
  }
  return runs;
}();

/// Most rectangles of a busy frame are a few pixels large, and a leaf has only a handful of each height. Queued, they
/// are measured in full vectors and sorted by kind, and each kind is filled by a long loop without branches.
class RectFiller {
  using Int = WideStages::Int;
  using Uint = WideStages::Uint;

public:
  explicit RectFiller(Spans& spans) : spans_(spans) {}

  /// Queues the fills of the rectangles in `lanes`.
  void add(const WideStages::TileRect& rects, uint lanes, ivec4 clip) {
    const Ints order = set_lanes(lanes);
    const auto append = [&](Column<int>& column, Int values) { store(&column[count_], shuffled(values.all, order)); };
    append(u0_, max(rects.u0, Int(clip.x)));
    append(v0_, max(rects.v0, Int(clip.y)));
    append(u1_, min(rects.u1, Int(clip.z)));
    append(v1_, min(rects.v1, Int(clip.w)));
    append(layers_, Int(rects.attr & (kMaxLayers - 1)));
    count_ += __builtin_popcount(lanes);
  }

  /// Whether `fill` must run before the next leaf is added.
  [[nodiscard]] bool is_full() const { return count_ >= kEnough; }

  [[gnu::flatten, gnu::noinline]] void fill() {
    store(&layers_[count_], Ints{});
    std::array<uint, kKindCount> counts{};
    for (uint first = 0; first < count_; first += kLanes) measure(first, counts);
    count_ = 0;
    const auto each = [&](uint kind, const auto& draw) {
      for (uint place = 0; place < counts[kind]; ++place) draw(sorted_[kind][place]);
    };
    const Target target{spans_.scene, reinterpret_cast<char*>(spans_.scratch.planes), spans_.marks.data()};
    each(0, [&](uint index) { fill_speck<1>(target, index); });
    each(1, [&](uint index) { fill_speck<2>(target, index); });
    each(2, [&](uint index) { fill_speck<3>(target, index); });
    each(3, [&](uint index) { fill_speck<4>(target, index); });
    each(kThin, [&](uint index) { fill_rect<false>(target, index); });
    each(kThick, [&](uint index) { fill_rect<true>(target, index); });
  }

private:
  static constexpr uint kEnough = 192;
  template <class Number>
  using Column = std::array<Number, kEnough + kFan + kLanes>;

  // A speck lies within one strip, and its kind is its height less one. A thick rectangle may cover a block.
  static constexpr int kSpeckRows = 4;
  static constexpr uint kThin = kSpeckRows;
  static constexpr uint kThick = kThin + 1;
  static constexpr uint kKindCount = kThick + 1;

  /// Held in registers, which stores to the planes would otherwise force to be read again.
  struct Target {
    const uint* scene;
    char* planes;
    Marks* marks;
  };

  void measure(uint first, std::array<uint, kKindCount>& counts) {
    const auto read = [&](const Column<int>& column) { return Int(*reinterpret_cast<const Ints*>(&column[first])); };
    const auto write = [&](Column<uint>& column, Int values) { store(&column[first], values.all); };
    const Int u0 = read(u0_);
    const Int v0 = read(v0_);
    const Int u1 = read(u1_);
    const Int v1 = read(v1_);
    const Int x0 = u0 >> kSubShift;
    const Int y0 = v0 >> kSubShift;
    const Int x1 = max(u1 - 1, u0) >> kSubShift;
    const Int y1 = max(v1 - 1, v0) >> kSubShift;
    const uint* ranks = spans_.frame_table + size_t{spans_.frame.paint_count} * kPaintWords;
    const int* layers = &layers_[first];
    const Uint slots = Uint(Words{ranks[layers[0]], ranks[layers[1]], ranks[layers[2]], ranks[layers[3]],
                                  ranks[layers[4]], ranks[layers[5]], ranks[layers[6]], ranks[layers[7]]}) -
                       spans_.first_rank;
    const Int strip_px = x0 & ~7;
    write(slots_, Int(slots));
    write(top_rows_, Int(slots * sizeof(Planes) + Uint((strip_px << 3) + y0) * sizeof(Words)));
    write(lefts_, ((x0 - strip_px) << 5) + WideStages::samples_before(u0, x0));
    write(rights_, ((x1 - strip_px) << 5) + WideStages::samples_before(u1, x1) + 1);
    write(tops_, Int(WideStages::samples_above(v0, y0)));
    write(bottoms_, Int(WideStages::samples_above(v1, y1)));
    write(block_columns_, strip_px | (x1 >> 3));
    write(block_rows_, (y0 & ~7) | (y1 >> 3));

    const Int numbers = Int(Ints{0, 1, 2, 3, 4, 5, 6, 7}) + static_cast<int>(first);
    const uint drawn = (slots < spans_.rank_count && numbers < static_cast<int>(count_)).bits();
    const Int kinds = mix(mix(min(y1 - y0, Int(kThin)), Int(kThin), x1 - strip_px >= kBlockPx), Int(kThick),
                          min(x1 - x0, y1 - y0) >= kBlockPx - 1);
#pragma GCC unroll 8
    for (uint kind = 0; kind < kKindCount; ++kind) {
      const uint lanes = (kinds == static_cast<int>(kind)).bits() & drawn;
      store(&sorted_[kind][counts[kind]], set_lanes(lanes) + static_cast<int>(first));
      counts[kind] += __builtin_popcount(lanes);
    }
  }

  /// The samples between the rectangle's left and right sides, for the eight pixels that start `skipped_px` right of
  /// its first strip.
  [[nodiscard]] Words across(uint index, int skipped_px) const {
    const Int starts = (Int(Ints{0, 1, 2, 3, 4, 5, 6, 7}) + skipped_px) << 5;
    const Words past = ones_from(static_cast<int>(rights_[index]) - starts);
    // Turned by a bit, so that the last column lacks the samples past its edge, but is touched.
    return ones_from(static_cast<int>(lefts_[index]) - starts) & ~((past >> 1) | (past << 31));
  }

  [[nodiscard]] Words below_top(const Target& target, uint index) const {
    return ~twice_over(target.scene + tops_[index]);
  }

  [[nodiscard]] Words above_bottom(const Target& target, uint index) const {
    return twice_over(target.scene + bottoms_[index]) | kTouched;
  }

  [[nodiscard]] Blocks blocks_of(uint index) const {
    return kBlockRuns.columns[block_columns_[index]] & kBlockRuns.rows[block_rows_[index]];
  }

  template <int kRows>
  void fill_speck(const Target& target, uint index) const {
    target.marks[slots_[index]].sampled |= blocks_of(index);
    const Words samples = across(index, 0);
    const Words top = samples & below_top(target, index);
    const Words bottom = samples & above_bottom(target, index);
    Words* rows = reinterpret_cast<Words*>(target.planes + top_rows_[index]);
    if constexpr (kRows == 1) {
      rows[0] |= top & bottom;
    } else {
      rows[0] |= top;
      for (int y = 1; y < kRows - 1; ++y) rows[y] |= samples;
      rows[kRows - 1] |= bottom;
    }
  }

  /// For any rectangle. If `kMayCover`, the blocks that it covers are only marked.
  template <bool kMayCover>
  void fill_rect(const Target& target, uint index) const {
    Marks& mark = target.marks[slots_[index]];
    const Blocks blocks = blocks_of(index);
    Blocks covered = 0;
    if constexpr (kMayCover) {
      covered = blocks_within({u0_[index], v0_[index], u1_[index], v1_[index]}, kSubShift + 3);
      mark.full |= covered;
      if ((blocks & ~mark.full) == 0) return;
    }
    mark.sampled |= blocks & ~covered;
    const int y0 = v0_[index] >> kSubShift;
    const int y1 = max(v1_[index] - 1, v0_[index]) >> kSubShift;
    const uint tall = y0 != y1 ? ~0U : 0;
    const Words top = below_top(target, index) & (above_bottom(target, index) | tall);
    const Words bottom = above_bottom(target, index) & (below_top(target, index) | tall);
    const int strip_px = static_cast<int>(block_columns_[index] & ~7U);
    const int last_px = static_cast<int>(rights_[index] - 1) >> 5;
    Words* rows = reinterpret_cast<Words*>(target.planes + top_rows_[index]) - y0;
    for (int x = 0; x <= last_px; x += kBlockPx, rows += kTilePx) {
      const Words samples = across(index, x);
      const auto fill_rows = [&](int first, int end) {
#pragma GCC unroll 1
        for (int y = first; y < end; ++y) rows[y] |= samples;
      };
      const auto skipped = static_cast<uint8_t>(covered >> (strip_px + x));
      const int skip_from = skipped != 0 ? kBlockPx * findLSB(skipped) : kTilePx;
      const int skip_end = skipped != 0 ? kBlockPx * std::bit_width(skipped) : kTilePx;
      if (y0 < skip_from) rows[y0] |= samples & top;
      if (y1 >= skip_end || skipped == 0) rows[y1] |= samples & bottom;
      fill_rows(y0 + 1, min(y1, skip_from));
      if constexpr (kMayCover) fill_rows(skip_end, y1);
    }
  }

  // The queue: boxes cut to their clips.
  alignas(32) Column<int> u0_, v0_, u1_, v1_, layers_;

  // What `measure` makes of it.
  Column<uint> slots_;
  Column<uint> top_rows_;                        ///< Of the first strip, in bytes from the first plane.
  Column<uint> lefts_, rights_;                  ///< In bits along that strip's row; the right side plus one.
  Column<uint> tops_, bottoms_;                  ///< Where the masks of the samples above these sides are.
  Column<uint> block_columns_, block_rows_;      ///< Into `kBlockRuns`.
  std::array<Column<uint>, kKindCount> sorted_;  ///< Places in the queue.

  Spans& spans_;
  uint count_ = 0;
};

}  // namespace diecast::cpu::DIECAST_BUILD
