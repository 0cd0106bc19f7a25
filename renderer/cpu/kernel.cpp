// Schedules the shared kernel for one tile on one thread. Compiled once for each instruction set, which
// DIECAST_BUILD names.

#include "renderer/cpu/block_shader.h"
#include "renderer/cpu/page_filter.h"
#include "renderer/cpu/rect_filler.h"

namespace diecast::cpu::DIECAST_BUILD {
namespace {

class TileDrawer : Spans {
public:
  TileDrawer(const TileJob& job, const Scratch& scratch) : Spans(job, scratch), job_(job) {}

  Work draw() {
    const ivec4 pixels = job_.clip_px - ivec4(0, 0, 1, 1);
    do {
      rank_count = min(frame.paint_count - first_rank, kBatchLayers);
      walk();
      const bool last = first_rank + rank_count == frame.paint_count;
      if (job_.sink != nullptr) {
        report_coverage();
      } else {
        shade(pixels, last);
      }
      first_rank += rank_count;
    } while (first_rank < frame.paint_count);
    return work_;
  }

private:
  /// At least `rank_count` if the layer is hidden or in another batch.
  uint slot_of(uint attr) { return rank_of(attr) - first_rank; }

  [[gnu::flatten, gnu::noinline]] void walk() {
    uint layers = rank_count == frame.paint_count ? frame.layers : 0;
    for (uint slot = 0; slot < rank_count; ++slot) {
      marks[slot] = {};
      if (rank_count != frame.paint_count) layers |= paint_word(first_rank + slot, kPaintBucketBit);
    }
    enter_tile(job_.corner_px, job_.clip_px, layers);
    while (stack_size != 0) {
      const Entry entry = pop();
      const uint kind = kind_of(entry.info);
      if (kind == kNode) {
        open_node(entry);
      } else if (kind == kRects && (entry.info & kFree) == 0) {
        open_rects(entry);
      } else if (kind == kPage) {
        open_page(entry);
      } else if (kind == kTexels) {
        draw_texels(entry);
      } else {
        draw_quads(entry);
      }
      if (fills_.is_full()) fills_.fill();
    }
    fills_.fill();
  }

  /// Leaves and nodes are read a whole vector at a time whatever their count; the rest is masked off.
  static uint lanes_of(const Entry& entry) { return (1U << count_of(entry.info)) - 1; }

  void open_node(const Entry& entry) {
    ++work_.nodes;
    WideStages wide(*this);
    uint showing = wide.child_shows(entry, 0).bits();
    if (count_of(entry.info) > kLanes) showing |= wide.child_shows(entry, kLanes).bits() << kLanes;
    for (showing &= lanes_of(entry); showing != 0; showing &= showing - 1) enter_child(entry, findLSB(showing));
  }

  [[gnu::flatten, gnu::noinline]] void open_page(const Entry& entry) {
    ++work_.nodes;
    for (uint quarter = 0; quarter < 4; ++quarter) enter_quarter(entry, quarter);
  }

  void open_rects(const Entry& entry) {
    work_.primitives += count_of(entry.info);
    WideStages wide(*this);
    for (uint first = 0; first < count_of(entry.info); first += kLanes) {
      const WideStages::StoredRect stored = wide.stored_rect(entry, first);
      const uint meeting =
          wide.meets_window(entry, stored.x0, stored.y0, stored.x1, stored.y1).bits() & (lanes_of(entry) >> first);
      if (meeting == 0) continue;
      const WideStages::TileRect rects = wide.projected(entry, stored);
      fills_.add(rects, (rects.filled != 0).bits() & meeting, clip_of(entry));
      if (const uint outlined = (rects.outline > 0).bits() & meeting; outlined != 0) {
        outline_rects(entry, first, outlined);
      }
    }
  }

  /// Projects them again, which keeps all that only outlines need out of the walk.
  [[gnu::flatten, gnu::noinline]] void outline_rects(const Entry entry, uint first, uint lanes) {
    WideStages wide(*this);
    const WideStages::TileRect rects = wide.projected(entry, wide.stored_rect(entry, first));
    for (; lanes != 0; lanes &= lanes - 1) {
      const uint lane = findLSB(lanes);
      const uint slot = slot_of(rects.attr[lane]);
      if (slot >= rank_count || half_width_px(slot) == 0) continue;
      const TileRect rect{rects.u0[lane],     rects.v0[lane], rects.u1[lane], rects.v1[lane], 0, rects.open[lane], 0,
                          rects.outline[lane]};
      outline_rect(slot, rect, half_width_px(slot), clip_of(entry));
    }
  }

  float half_width_px(uint slot) { return paint_float(first_rank + slot, kPaintHalfWidth); }

  /// Projecting a quad is costly, so where the window is exact their boxes are tried first.
  uint quads_meeting(const Entry& entry) {
    if ((entry.info & kFree) != 0) return lanes_of(entry);
    WideStages wide(*this);
    uint meeting = 0;
    for (uint first = 0; first < count_of(entry.info); first += kLanes) {
      const auto column = [&](uint number) { return WideStages::Int(wide.columns(entry, number, first)); };
      meeting |=
          wide.meets_window(entry, min(column(2), column(5)), column(0), max(column(3), column(4)) + 1, column(1))
              .bits()
          << first;
    }
    return meeting & lanes_of(entry);
  }

  [[gnu::flatten, gnu::noinline]] void draw_quads(const Entry& entry) {
    work_.primitives += count_of(entry.info);
    const ivec4 clip = clip_of(entry);
    const bool upright = kind_of(entry.info) == kRects && is_upright(free_affine());
    for (uint meeting = quads_meeting(entry); meeting != 0; meeting &= meeting - 1) {
      const uint index = findLSB(meeting);
      const Corners corners = corners_of(entry, index);
      const uint slot = slot_of(corners.attr);
      if (slot >= rank_count) continue;
      const Quad quad = quad_of(entry, corners);
      if (quad.box.filled != 0 && upright) {
        fills_.add({quad.box.u0, quad.box.v0, quad.box.u1, quad.box.v1, corners.attr}, 1, clip);
      } else if (quad.box.filled != 0) {
        fill_quad(slot, quad, clip);
      }
      if (quad.box.outline > 0 && half_width_px(slot) > 0) outline_quad(slot, quad, half_width_px(slot), clip);
    }
  }

  [[gnu::flatten, gnu::noinline]] void draw_texels(const Entry& entry) {
    continue_planes(entry);
    const PageMap map = page_map(entry);
    const ivec4 clip = clip_of(entry);
    const ivec4 pixels = pixels_of(map.clip);
    std::array<uint, kPlanesPerEntry> texels;
    std::array<uint32_t*, kPlanesPerEntry> extras;
    uint count = 0;
    for (uint index = 0; index < count_of(entry.info); ++index) {
      const uvec2 plane = plane_of(entry, index);
      const uint slot = slot_of(plane.x);
      if (slot >= rank_count || (bucket_bit_of(plane.x) & entry.filled) == 0) continue;
      marks[slot].added |= blocks_meeting(pixels);
      texels[count] = plane.y;
      extras[count++] = scratch.planes[slot].extra;
    }
    work_.primitives += count;
    if (map.xu == 0 || map.xv == 0) {
      PageFilter filter(*this, map, clip);
      for (uint plane = 0; plane < count; ++plane) filter.add(scene + texels[plane], extras[plane]);
      return;
    }
    for (int y = pixels.y; y <= pixels.w; ++y) {
      for (int x = pixels.x; x <= pixels.z; ++x) {
        for (uint part = 0, last = 0; part <= last; ++part) {
          const Taps taps = taps_of(map, clip, x, y, part);
          last = taps.last_patch;
          for (uint plane = 0; plane < count; ++plane) {
            uint32_t& extra = extras[plane][pixel_index(x, y)];
            extra = with_added(extra, filtered(taps, texels[plane]));
          }
        }
      }
    }
  }

  static Blocks marked(const Marks& mark) { return mark.sampled | mark.full | mark.added | mark.outlined; }

  [[gnu::flatten, gnu::noinline]] void shade(ivec4 pixels, bool last) {
    std::array<uint, kBatchLayers> slots;
    std::array<Blocks, kBatchLayers> shown;
    uint present = 0;
    for (uint slot = 0; slot < rank_count; ++slot) {
      slots[present] = slot;
      shown[present] = marked(marks[slot]);
      present += shown[present] != 0 ? 1 : 0;
    }
    const vec3 background = channels(frame.background);
    for (Blocks blocks = blocks_meeting(pixels); blocks != 0;) {
      const int block = __builtin_ctzll(blocks);
      const ivec4 part = take_block(blocks, pixels);
      // With one batch, no colours need keeping, and one shader stays in the cache.
      BlockShader& shader = shaders_[first_rank == 0 && last ? 0 : block];
      if (first_rank == 0) shader.reset(background);
      // Gathered without branches: which layers a block has is too irregular to predict.
      std::array<uint, kBatchLayers + 1> here;
      uint count = 0;
      for (uint index = 0; index < present; ++index) {
        here[count] = slots[index];
        count += (shown[index] >> block) & 1;
      }
      for (uint index = 0; index < count; ++index) {
        const uint slot = here[index];
        shader.paint(*this, first_rank + slot, marks[slot], scratch.planes[slot], block, job_.corner_px);
      }
      if (last) shader.write(job_, part);
    }
  }

  [[gnu::flatten, gnu::noinline]] void report_coverage() {
    for (uint slot = 0; slot < rank_count; ++slot) {
      if (marked(marks[slot]) == 0) continue;
      std::array<uint8_t, kTileArea> coverage{};
      for (Blocks blocks = marked(marks[slot]); blocks != 0; blocks &= blocks - 1) {
        const int block = __builtin_ctzll(blocks);
        const uint all = ((marks[slot].full >> block) & 1) != 0 ? ~0U : 0;
        Words* samples = reinterpret_cast<Words*>(scratch.planes[slot].samples) + block * kBlockPx;
        Words* extra = reinterpret_cast<Words*>(scratch.planes[slot].extra) + block * kBlockPx;
        std::array<Words, kBlockPx> rows;
        for (int y = 0; y < kBlockPx; ++y) {
          rows[y] = WideStages::coverage_byte(WideStages::Uint(samples[y] | all), WideStages::Uint(extra[y])).all;
        }
        const std::array<uint8_t, kBlockArea> bytes = low_bytes(rows);
        for (int y = 0; y < kBlockPx; ++y) {
          std::memcpy(&coverage[((block & 7) * kBlockPx + y) * kTilePx + (block & ~7)], &bytes[y * kBlockPx], kBlockPx);
        }
        BlockShader::clear(samples);
        BlockShader::clear(extra);
      }
      try {
        (*job_.sink)(first_rank + slot, coverage.data());
      } catch (...) {
        std::memset(static_cast<void*>(scratch.planes), 0, rank_count * sizeof(Planes));
        throw;
      }
    }
  }

  const TileJob& job_;
  RectFiller fills_{*this};
  Work work_;
  std::array<BlockShader, kTileArea / kBlockArea> shaders_;
};

}  // namespace

[[gnu::flatten]] Work draw_tile(const TileJob& job, const Scratch& scratch) {
  return TileDrawer(job, scratch).draw();
}

}  // namespace diecast::cpu::DIECAST_BUILD
