// Schedules the 3D kernel for one packet on one thread, eight rays at a time. Compiled once for each instruction set,
// which DIECAST_BUILD names.

#include "renderer/cpu/lanes.h"
#include "renderer/rays/packet.h"

#define SHARED static
#define UNROLLED _Pragma("GCC unroll 4")
#define INOUT(type) type&
#define APART [[gnu::noinline, gnu::flatten]]
#define EACH_RAY for (Ray & ray : *this)

namespace diecast::cpu::DIECAST_BUILD {
namespace {

/// The walk, and the list that it makes.
struct Searcher : SharedStages {
  using SharedStages::SharedStages;

  static bool afford(uint /*turns*/) { return true; }

  void make_room(uint count) {
    if (listed + count > items.capacity) items = item_columns(listed + count);
  }

  void list_box(vec4 box, uint extra = kPlain) {
    make_room(1);
    items.x0[listed] = box.x;
    items.y0[listed] = box.y;
    items.x1[listed] = box.z;
    items.y1[listed] = box.w;
    items.extra[listed++] = extra;
  }

  void list_extra(vec4 box, const Extra& extra) {
    list_box(box, extra_count);
    items.extras[extra_count++] = extra;
  }

#include "renderer/rays/search.glsl"

  Search search{};
  ItemColumns items = item_columns(1024);
  uint listed = 0;
  uint extra_count = 0;
};

class Tracer : WideStages {
public:
  explicit Tracer(Searcher& searcher) : WideStages(searcher), search(searcher.search), searcher_(searcher) {
    std::memcpy(static_cast<void*>(&rays), searcher.frame_table, sizeof rays);
    for (uint count = 0; count <= kSamples; ++count)
      lowest_[count / kLanes][count % kLanes] = word(kSamplesAbove, 4 * count);
  }

  void draw(const TileJob& job) {
    start(job.corner_px, kBlocks);
    trace_packet(job.corner_px);
    for (int block = 0; block < kBlocks; ++block) {
      const Rgb color = shaded(blocks_[block]);
      const int first = ray_row(Int(block * kLanes))[0] * kPacketSide + ray_column(Int(block * kLanes))[0];
      const auto scatter = [&](Float channel, float* to) {
        std::memcpy(to + first, &channel, sizeof channel / 2);
        std::memcpy(to + first + kPacketSide, reinterpret_cast<const float*>(&channel) + kLanes / 2,
                    sizeof channel / 2);
      };
      scatter(color.r, channels_[0]);
      scatter(color.g, channels_[1]);
      scatter(color.b, channels_[2]);
    }
    for (uint shift = 0; shift < rays.ray_shift; ++shift) halve(kPacketSide >> shift);
    write(job);
  }

  RayHit pick() {
    start(rays.centre_px, 1);
    trace_packet(rays.centre_px);
    const Ray& ray = blocks_[0];
    const vec3 heading(ray.dx[0], ray.dy[0], ray.dz[0]);
    vec3 normal(ray.hit.nx[0], ray.hit.ny[0], 0);
    if (normal.x == 0 && normal.y == 0) normal.z = 1;
    return {ray.hit_slab[0], vec3(ray.x[0], ray.y[0], ray.z[0]) + heading * ray.hit.t[0],
            dot(normal, heading) > 0 ? -normal : normal};
  }

  Work work;

private:
  static constexpr int kBlocks = kPacketRays / kLanes;

  struct Item {
    vec4 box;
    uint extra;
    uint next;
    uint end;
  };

  // What the kernel asks of its target.

  static bool afford(uint /*turns*/) { return true; }
  static bool may_go_on() { return true; }
  [[nodiscard]] bool has_shadows() const { return rays.sky != 0; }
  [[nodiscard]] uint table(uint index) const { return searcher_.table(index); }

  [[nodiscard]] Uint table_gathered(Uint index) const {
    const uint* base = searcher_.frame_table;
    return Uint(Words{base[index[0]], base[index[1]], base[index[2]], base[index[3]], base[index[4]], base[index[5]],
                      base[index[6]], base[index[7]]});
  }

  [[nodiscard]] Float table_floats(Uint index) const {
    return Float(reinterpret_cast<Floats>(table_gathered(index).all));
  }

  [[nodiscard]] Uint lowest_samples(Int count) const {
    const auto part = [&](int index) { return Uint(shuffled(lowest_[index], count.all)); };
    const Mask odd = {count.all << 28};
    const Mask high = {count.all << 27};
    return by_sign(by_sign(part(0), part(1), odd), by_sign(part(2), part(3), odd), high);
  }

  static Uint by_sign(Uint no, Uint yes, Mask mask) { return Uint(mask.all_or_none < 0 ? yes.all : no.all); }

  static float least_of(Float value) {
    value = min(value, Float(__builtin_shufflevector(value.all, value.all, 4, 5, 6, 7, 0, 1, 2, 3)));
    value = min(value, Float(__builtin_shufflevector(value.all, value.all, 2, 3, 0, 1, 6, 7, 4, 5)));
    return min(value, Float(__builtin_shufflevector(value.all, value.all, 1, 0, 3, 2, 5, 4, 7, 6))).all[0];
  }

  void start_list() { searcher_.listed = searcher_.extra_count = 0; }

  void list_only(vec4 box) {
    searcher_.list_box(box);
    ends_[1] = 1;
  }

  [[nodiscard]] bool is_empty(uint source) const { return ends_[source] == ends_[source + 1]; }

  APART bool list_input(uint source, const Search& sought, uint most_entries) {
    searcher_.search = sought;
    searcher_.search_top(rays.anchor);
    for (uint entries = 0; searcher_.stack_size != 0; ++entries) {
      if (entries == most_entries) {
        searcher_.stack_size = 0;
        return false;
      }
      open(searcher_.pop());
    }
    ends_[source + 1] = searcher_.listed;
    return true;
  }

  void open(const Entry& entry) {
    const uint kind = kind_of(entry.info);
    const uint count = count_of(entry.info);
    if (kind == kNode) {
      ++work.nodes;
      uint near = child_is_near(entry, 0).bits();
      if (count > kLanes) near |= child_is_near(entry, kLanes).bits() << kLanes;
      for (near &= (1U << count) - 1; near != 0; near &= near - 1) {
        const uint* child = searcher_.scene + searcher_.columns(entry, kColumnAddress, findLSB(near));
        for (int line = 0; line < 3; ++line) __builtin_prefetch(child + 16 * line);
        searcher_.search_child(entry, findLSB(near));
      }
    } else if (kind == kPage) {
      ++work.nodes;
      for (uint quarter = 0; quarter < 4; ++quarter) searcher_.search_page(entry, quarter);
    } else if (kind == kRects && (entry.info & kFree) == 0) {
      work.primitives += count;
      for (uint first = 0; first < count; first += kLanes) open_rects(entry, first, ((1U << count) - 1) >> first);
    } else {
      work.primitives += count;
      for (uint index = 0; index < count; ++index) searcher_.search_shape(entry, index);
    }
  }

  void open_rects(const Entry& entry, uint first, uint lanes) {
    const StoredRect rects = stored_rect(entry, first);
    lanes &= rect_is_sought(entry, rects).bits();
    if (lanes == 0) return;
    const Bounds part = near_part(entry, rects.x0, rects.y0, rects.x1, rects.y1);
    const Bounds box = part_in_frame(entry, part);
    searcher_.make_room(kLanes);
    lanes &= meets_strip(entry, part).bits();
    const Ints order = set_lanes(lanes);
    const ItemColumns& items = searcher_.items;
    const uint end = searcher_.listed;
    store(items.x0 + end, shuffled(box.x0.all, order));
    store(items.y0 + end, shuffled(box.y0.all, order));
    store(items.x1 + end, shuffled(box.x1.all, order));
    store(items.y1 + end, shuffled(box.y1.all, order));
    store(items.extra + end, Words{} + kPlain);
    searcher_.listed = end + __builtin_popcount(lanes);
  }

  bool choose_items(vec4 box, uint inputs, uint needed) {
    const ItemColumns items = searcher_.items;
    uint count = 0;
    for (uint source = 0; source < inputs; ++source) {
      const uint end = ends_[source + 1];
      for (uint first = ends_[source]; first < end; first += kLanes) {
        const auto side = [&](const float* column) {
          Floats eight;
          std::memcpy(&eight, column + first, sizeof eight);
          return Float(eight);
        };
        uint near =
            (side(items.x0) <= box.z && side(items.y0) <= box.w && side(items.x1) >= box.x && side(items.y1) >= box.y)
                .bits();
        if (end - first < kLanes) near &= (1U << (end - first)) - 1;
        store(items.chosen + count, set_lanes(near) + static_cast<int>(first));
        count += __builtin_popcount(near);
      }
      if (((needed >> source) & 1) != 0 && count == chosen_ends_[source]) return false;
      chosen_ends_[source + 1] = count;
    }
    return count != 0;
  }

  [[nodiscard]] Item items_of(uint source) const { return {{}, 0, chosen_ends_[source], chosen_ends_[source + 1]}; }

  bool next_item(Item& item) const {
    if (item.next == item.end) return false;
    const ItemColumns& items = searcher_.items;
    const uint index = items.chosen[item.next++];
    item.box = vec4(items.x0[index], items.y0[index], items.x1[index], items.y1[index]);
    item.extra = items.extra[index];
    return true;
  }

  [[nodiscard]] const Extra& extra_at(uint index) const { return searcher_.items.extras[index]; }

  // clang-format off
#include "renderer/rays/ray.glsl"
#include "renderer/rays/footprints.glsl"
#include "renderer/rays/nearness.glsl"
#include "renderer/rays/prisms.glsl"
#include "renderer/rays/opacity.glsl"
#include "renderer/rays/stretches.glsl"
#include "renderer/rays/shadows.glsl"
#include "renderer/rays/trace.glsl"
#include "renderer/rays/rounds.glsl"
#include "renderer/rays/shade.glsl"
  // clang-format on

  static PacketExtent packet_extent(const Extent& extent) {
    const Bounds& box = extent.box;
    return {vec4(least_of(box.x0), least_of(box.y0), least_of(box.x1), least_of(box.y1)),
            least_of(extent.strip_low),
            least_of(extent.strip_high),
            least_of(extent.size),
            least_of(extent.softness),
            least_of(extent.rank_low),
            least_of(extent.rank_high)};
  }

  Ray* begin() { return blocks_; }
  Ray* end() { return blocks_ + block_count_; }

  void start(vec2 corner_px, int blocks) {
    block_count_ = blocks;
    for (int block = 0; block < blocks; ++block) {
      start_ray(blocks_[block], corner_px, Int(Ints{0, 1, 2, 3, 4, 5, 6, 7} + block * kLanes));
    }
  }

  /// Averages two by two of the `side` by `side` colours.
  void halve(int side) {
    for (float* channel : channels_) {
      for (int y = 0; y < side / 2; ++y) {
        for (int x = 0; x < side / 2; ++x) {
          const float* four = channel + 2 * (y * kPacketSide + x);
          channel[y * kPacketSide + x] = ((four[0] + four[kPacketSide]) + (four[1] + four[kPacketSide + 1])) * 0.25F;
        }
      }
    }
  }

  void write(const TileJob& job) {
    const auto color_at = [&](int x, int y) {
      const int at = y * kPacketSide + x;
      return SharedStages::rgb(channels_[0][at], channels_[1][at], channels_[2][at]);
    };
    const ivec4 clip = job.clip_px;
    for (int y = clip.y; y < clip.w; ++y) {
      uint8_t* row = job.pixels + (y - clip.y) * job.stride_bytes;
      if (job.format == kOutputRgbx) {
        for (int x = clip.x; x < clip.z; ++x) {
          const uint rgbx = SharedStages::rgbx_of(color_at(x, y));
          std::memcpy(row + sizeof rgbx * (x - clip.x), &rgbx, sizeof rgbx);
        }
        continue;
      }
      for (int x = clip.x; x < clip.z; ++x) row[x - clip.x] = SharedStages::luma_of(color_at(x, y));
      for (int x = clip.x; x < clip.z && y % 2 == 0; x += 2) {
        const auto sum = [&](const float* channel) {
          const float* four = channel + y * kPacketSide + x;
          return (four[0] + four[kPacketSide]) + (four[1] + four[kPacketSide + 1]);
        };
        const auto pair = static_cast<uint16_t>(
            SharedStages::chroma_of(SharedStages::rgb(sum(channels_[0]), sum(channels_[1]), sum(channels_[2]))));
        std::memcpy(job.chroma + (y - clip.y) / 2 * job.stride_bytes + (x - clip.x), &pair, sizeof pair);
      }
    }
  }

  // The kernel's names. Arrays are plain, so that no inline code is shared with the other build.
  // NOLINTBEGIN(readability-identifier-naming, *-avoid-c-arrays)
  RayFrame rays;
  const Search& search;
  Searcher& searcher_;
  Words lowest_[4];
  uint ends_[kMostInputs + 1] = {};  ///< Of each input's items, after a zero.
  uint chosen_ends_[kMostInputs + 1] = {};
  int block_count_ = 0;
  Ray blocks_[kBlocks];
  float channels_[3][kPacketRays];
  // NOLINTEND(readability-identifier-naming, *-avoid-c-arrays)
};

}  // namespace

[[gnu::flatten]] Work draw_packet(const TileJob& job, const Scratch& scratch, RayHit* hit) {
  Searcher searcher(job, scratch);
  Tracer tracer(searcher);
  if (hit != nullptr) {
    *hit = tracer.pick();
  } else {
    tracer.draw(job);
  }
  return tracer.work;
}

}  // namespace diecast::cpu::DIECAST_BUILD
