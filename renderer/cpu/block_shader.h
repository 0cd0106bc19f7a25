#pragma once

// Colours one block of a tile and writes it out. Part of kernel.cpp.

#include "renderer/cpu/spans.h"

namespace diecast::cpu::DIECAST_BUILD {

/// The low bytes of a block's eight rows, in order.
inline std::array<uint8_t, kBlockArea> low_bytes(const std::array<Words, kBlockPx>& rows) {
  std::array<uint8_t, kBlockArea> bytes;
#ifdef __AVX2__
  for (size_t row = 0; row < rows.size(); row += 4) {
    const auto upper =
        __builtin_ia32_packusdw256(reinterpret_cast<Ints>(rows[row]), reinterpret_cast<Ints>(rows[row + 1]));
    const auto lower =
        __builtin_ia32_packusdw256(reinterpret_cast<Ints>(rows[row + 2]), reinterpret_cast<Ints>(rows[row + 3]));
    const auto mixed = reinterpret_cast<Words>(__builtin_ia32_packuswb256(upper, lower));
    const Words ordered = __builtin_shufflevector(mixed, mixed, 0, 4, 1, 5, 2, 6, 3, 7);
    std::memcpy(&bytes[row * kBlockPx], &ordered, sizeof ordered);
  }
#else
  for (int at = 0; at < kBlockArea; ++at) bytes[at] = static_cast<uint8_t>(rows[at / kBlockPx][at % kBlockPx]);
#endif
  return bytes;
}

/// A block's colours so far. It stays one colour for as long as every layer covers all of it or none.
class BlockShader {
  using Wide = WideStages;
  using Float = Wide::Float;
  using Uint = Wide::Uint;

public:
  void reset(vec3 background) {
    rows_[0] = Wide::rgb(background.x, background.y, background.z);
    is_flat_ = true;
  }

  /// Paints one layer over block `index`, and clears its planes there.
  void paint(Spans& spans, uint rank, const Marks& marks, Planes& planes, int index, dvec2 tile_px) {
    const auto has = [index](Blocks blocks) { return ((blocks >> index) & 1) != 0; };
    Words* samples = reinterpret_cast<Words*>(planes.samples) + index * kBlockPx;
    Words* extra = reinterpret_cast<Words*>(planes.extra) + index * kBlockPx;
    const vec4 fill = spans.paint_color(rank, kPaintFill);
    const vec2 ramp = spans.paint_ramp(rank);
    const auto coverage = [&](int y, uint all) {
      return Wide::coverage_of(Uint(samples[y] | all), Uint(extra[y]), kVisibleFloor, ramp);
    };
    const auto corner_px = [&] { return tile_px + dvec2(index & ~7, (index & 7) * kBlockPx); };

    if (spans.is_stippled(rank)) {
      const uint all = has(marks.full) ? ~0U : 0;
      const std::array<Floats, kBlockPx> alphas = stipple(spans, rank, corner_px());
      blend(fill, [&](int y) { return coverage(y, all) * Float(alphas[y]); });
    } else if (fill.w == 0) {
      // Outlines only.
    } else if (fill.w > 1) {
      const uint all = has(marks.full) ? ~0U : 0;
      blend(fill, [&](int y) { return min(coverage(y, all) * fill.w, Float(1.0F)); });
    } else if (has(marks.full) && is_flat_) {
      rows_[0] = Wide::over(rows_[0], fill, fill.w);
    } else if (has(marks.full)) {
      blend(fill, [&](int) { return Float(fill.w); });
    } else if (has(marks.added) && has(marks.sampled)) {
      blend(fill, [&](int y) { return coverage(y, 0) * fill.w; });
    } else if (has(marks.added)) {
      blend(fill, [&](int y) { return Wide::with_pyramids(0, Uint(extra[y]), ramp) * fill.w; });
    } else if (has(marks.sampled)) {
      blend(fill, [&](int y) { return Wide::sampled_coverage(Uint(samples[y]), kVisibleFloor) * fill.w; });
    }

    if (has(marks.outlined)) {
      const vec4 line = spans.paint_color(rank, kPaintFrame);
      if (spans.is_dashed(rank)) {
        const std::array<Floats, kBlockPx> alphas = dashes(spans, rank, corner_px());
        blend(line, [&](int y) { return Wide::outline_of(Uint(extra[y])) * Float(alphas[y]); });
      } else {
        blend(line, [&](int y) { return Wide::outline_of(Uint(extra[y])) * line.w; });
      }
    }
    if (has(marks.sampled)) clear(samples);
    if (has(marks.added | marks.outlined)) clear(extra);
  }

  /// Writes the pixels `part` (first and last each way) of the tile, which lie in this block.
  void write(const TileJob& job, ivec4 part) {
    const ivec2 to(part.x - job.clip_px.x, part.y - job.clip_px.y);
    const ivec4 from(part.x & 7, part.y & 7, part.z - part.x + 1, part.w - part.y + 1);
    if (job.format == kOutputRgbx) {
      const std::array<Words, kBlockPx> colors = converted([](const Wide::Rgb& row) { return Wide::rgbx_of(row); });
      copy(reinterpret_cast<const uint32_t*>(colors.data()), from,
           job.pixels + to.y * job.stride_bytes + to.x * sizeof(uint32_t), job.stride_bytes);
      return;
    }
    const auto lumas = low_bytes(converted([](const Wide::Rgb& row) { return Wide::luma_of(row); }));
    copy(lumas.data(), from, job.pixels + to.y * job.stride_bytes + to.x, job.stride_bytes);
    using Pairs = uint16_t __attribute__((vector_size(2 * kLanes)));
    const Pairs pairs[] = {__builtin_convertvector(chromas(0), Pairs), __builtin_convertvector(chromas(4), Pairs)};
    copy(reinterpret_cast<const uint8_t*>(pairs), {from.x, from.y / 2, from.z, from.w / 2},
         job.chroma + to.y / 2 * job.stride_bytes + to.x, job.stride_bytes);
  }

  /// Volatile, or the stores become a slow string instruction.
  static void clear(volatile Words* block) {
    for (int y = 0; y < kBlockPx; ++y) block[y] = Words{};
  }

private:
  [[nodiscard]] const Wide::Rgb& row(int y) const { return rows_[is_flat_ ? 0 : y]; }

  template <class Alpha>
  void blend(vec4 color, const Alpha& alpha_of) {
    const int mask = is_flat_ ? 0 : kBlockPx - 1;
    for (int y = kBlockPx - 1; y >= 0; --y) rows_[y] = Wide::over(rows_[y & mask], color, alpha_of(y));
    is_flat_ = false;
  }

  static std::array<Floats, kBlockPx> stipple(Spans& spans, uint rank, dvec2 corner_px) {
    std::array<uint, kBlockPx> columns;
    for (int x = 0; x < kBlockPx; ++x) columns[x] = spans.stipple_column(rank, corner_px.x + x);
    std::array<Floats, kBlockPx> alphas;
    for (int y = 0; y < kBlockPx; ++y) {
      const uint row = spans.stipple_row(rank, corner_px.y + y);
#pragma omp simd
      for (int x = 0; x < kBlockPx; ++x) alphas[y][x] = spans.fill_alpha(rank, row, columns[x]);
    }
    return alphas;
  }

  static std::array<Floats, kBlockPx> dashes(Spans& spans, uint rank, dvec2 corner_px) {
    std::array<float, 2 * kBlockPx - 1> diagonals;
    for (size_t sum = 0; sum < diagonals.size(); ++sum) {
      diagonals[sum] = spans.dash_alpha(rank, corner_px.x + corner_px.y + static_cast<double>(sum));
    }
    std::array<Floats, kBlockPx> alphas;
    for (int y = 0; y < kBlockPx; ++y) std::memcpy(&alphas[y], &diagonals[y], sizeof(Floats));
    return alphas;
  }

  template <class Convert>
  [[nodiscard]] std::array<Words, kBlockPx> converted(const Convert& convert) const {
    std::array<Words, kBlockPx> pixels;
    for (int y = 0; y < kBlockPx; ++y) pixels[y] = is_flat_ && y != 0 ? pixels[0] : convert(rows_[y]).all;
    return pixels;
  }

  /// Of the four rows from `y`.
  [[nodiscard]] Words chromas(int y) const {
    const auto sums = [&](Float Wide::Rgb::* channel) {
      const Floats upper = (row(y).*channel + row(y + 1).*channel).all;
      const Floats lower = (row(y + 2).*channel + row(y + 3).*channel).all;
      return Float(__builtin_shufflevector(upper, lower, 0, 2, 4, 6, 8, 10, 12, 14) +
                   __builtin_shufflevector(upper, lower, 1, 3, 5, 7, 9, 11, 13, 15));
    };
    return Wide::chroma_of(Wide::rgb(sums(&Wide::Rgb::r), sums(&Wide::Rgb::g), sums(&Wide::Rgb::b))).all;
  }

  /// `area` is x, y, width and height.
  template <class Pixel>
  static void copy(const Pixel* block, ivec4 area, uint8_t* to, size_t stride_bytes) {
    const Pixel* from = block + area.y * kBlockPx + area.x;
    if (area.z == kBlockPx) {
      for (int y = 0; y < area.w; ++y)
        std::memcpy(to + y * stride_bytes, from + y * kBlockPx, kBlockPx * sizeof(Pixel));
    } else {
      for (int y = 0; y < area.w; ++y) std::memcpy(to + y * stride_bytes, from + y * kBlockPx, area.z * sizeof(Pixel));
    }
  }

  std::array<Wide::Rgb, kBlockPx> rows_;  ///< Only the first counts while the block is flat.
  bool is_flat_;
};

}  // namespace diecast::cpu::DIECAST_BUILD
