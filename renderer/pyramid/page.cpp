#include "renderer/pyramid/page.h"

#include <algorithm>
#include <map>
#include <string_view>

namespace diecast {
namespace {

using namespace kernel;

constexpr uint32_t kPageWords = kPageTexels * kPageTexels / 4;

ivec2 words_of(vec2 extent) {
  return glm::ceil(extent / 2.0F);
}

/// Rounds halves to even, so that levels do not drift, and never rounds something to nothing.
uint8_t mean_of(uint32_t four) {
  const uint32_t sum = (four & 255) + ((four >> 8) & 255) + ((four >> 16) & 255) + (four >> 24);
  return static_cast<uint8_t>(std::max((sum + 1 + ((sum >> 2) & 1)) >> 2, std::min(sum, 1U)));
}

/// The same for a word of which only `inside` texels each way lie within the bounds.
uint8_t mean_of(uint32_t four, vec2 inside) {
  const vec2 second = glm::max(inside - 1.0F, 0.0F) / inside;
  const float upper = glm::mix(static_cast<float>(four & 255), static_cast<float>((four >> 8) & 255), second.x);
  const float lower = glm::mix(static_cast<float>((four >> 16) & 255), static_cast<float>(four >> 24), second.x);
  const float mean = glm::mix(upper, lower, second.y);
  return static_cast<uint8_t>(std::max(std::rint(mean), std::min(std::ceil(mean), 1.0F)));
}

/// Each word of a plane is one texel of the page above it.
void shrink(const uint32_t* words, vec2 extent, uint8_t* texels) {
  const ivec2 size = words_of(extent);
  const ivec2 whole = extent / 2.0F;
  for (int y = 0; y < size.y; ++y, words += size.x, texels += kPageTexels) {
    const int plain = y < whole.y ? whole.x : 0;
#pragma omp simd
    for (int x = 0; x < plain; ++x) texels[x] = mean_of(words[x]);
    for (int x = plain; x < size.x; ++x) texels[x] = mean_of(words[x], glm::min(extent - 2.0F * vec2(x, y), 2.0F));
  }
}

}  // namespace

PagePlace root_place(const SceneCell& cell) {
  const uint64_t side_dbu = std::max({cell.bounds.width(), cell.bounds.height(), int64_t{2}});
  return place_in(cell, dvec2(cell.bounds.x0, cell.bounds.y0), std::bit_width(side_dbu - 1) - 1);
}

PagePlace place_in(const SceneCell& cell, dvec2 origin_dbu, uint32_t level) {
  const dvec2 end_dbu(std::max(cell.bounds.x1, cell.bounds.x0 + 1), std::max(cell.bounds.y1, cell.bounds.y0 + 1));
  const double texel_dbu = std::ldexp(1.0, static_cast<int>(level));
  return {origin_dbu, level, glm::min((end_dbu - origin_dbu) / texel_dbu, dvec2(kPageTexels))};
}

PagePlace place_of(const Arena& arena, uint32_t page) {
  PagePlace place{.level = arena.at(page)[kPageLevel]};
  std::memcpy(&place.origin_dbu.x, arena.at(page + kPageOrigin), sizeof place.origin_dbu);
  std::memcpy(&place.extent.x, arena.at(page + kPageExtent), sizeof place.extent);
  return place;
}

uint32_t PlaneStore::store(std::span<const uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  std::atomic<uint64_t>& slot = recent_[std::hash<std::string_view>()(bytes) % recent_.size()];
  const uint64_t known = slot.load(std::memory_order_acquire);
  auto address = static_cast<uint32_t>(known);
  if (known >> 32 == words.size() && std::equal(words.begin(), words.end(), arena_.at(address))) return address;
  address = arena_.allocate(words.size());
  std::ranges::copy(words, arena_.at(address));
  slot.store(uint64_t{words.size()} << 32 | address, std::memory_order_release);
  return address;
}

void PageWriter::add_drawn(uint32_t attr, const uint8_t* coverage, size_t stride) {
  Texels texels;
  for (size_t y = 0; y < kPageTexels; ++y) std::memcpy(&texels[y * kPageTexels], coverage + y * stride, kPageTexels);

  // The bounds may end within the last column and row. A texel that is only touched stays so.
  const ivec2 whole = place_.extent;
  const vec2 rest = place_.extent - vec2(whole);
  const auto widen = [](uint8_t& texel, float inside) {
    if (texel > 1) texel = static_cast<uint8_t>(std::min(std::rint(static_cast<float>(texel) / inside), 255.0F));
  };
  for (size_t y = 0; rest.x > 0 && y < kPageTexels; ++y) widen(texels[y * kPageTexels + whole.x], rest.x);
  for (size_t x = 0; rest.y > 0 && x < kPageTexels; ++x) widen(texels[whole.y * kPageTexels + x], rest.y);
  add_plane(attr, texels);
}

void PageWriter::add_plane(uint32_t attr, const Texels& texels) {
  const ivec2 size = words_of(place_.extent);
  std::array<uint32_t, kPageWords> words;
  uint32_t any = 0;
  for (int y = 0; y < size.y; ++y) {
    std::array<uint16_t, kPageTexels> pairs;  // Of this row of texels, then of the next.
    std::memcpy(pairs.data(), &texels[2 * y * kPageTexels], sizeof pairs);
#pragma omp simd reduction(| : any)
    for (int x = 0; x < size.x; ++x) {
      const uint32_t four = pairs[x] | (uint32_t{pairs[kPageTexels / 2 + x]} << 16);
      words[y * size.x + x] = four;
      any |= four;
    }
  }
  if (any == 0) return;
  planes_.insert(planes_.end(), {attr, store_.store(std::span(words).first(size.x * size.y))});
}

uint32_t PageWriter::finish_above(const std::array<uint32_t, 4>& quarters) {
  std::map<uint32_t, Texels> planes;
  for (size_t quarter = 0; quarter < quarters.size(); ++quarter) {
    if (quarters[quarter] == kEmptyPage) continue;
    const uint32_t* record = arena_.at(quarters[quarter]);
    const vec2 extent = place_of(arena_, quarters[quarter]).extent;
    const size_t corner = ((quarter >> 1) * kPageTexels + (quarter & 1)) * kPageTexels / 2;
    for (size_t plane = 0; plane < record[kPagePlaneCount]; ++plane) {
      const uint32_t* entry = record + kPagePlanes + 2 * plane;
      shrink(arena_.at(entry[1]), extent, &planes[entry[0]][corner]);
    }
  }
  for (const auto& [attr, texels] : planes) add_plane(attr, texels);
  return write_record(quarters);
}

uint32_t PageWriter::finish_as_copy(const Arena& other, uint32_t page, std::span<const uint32_t> attributes,
                                    const std::array<uint32_t, 4>& quarters) {
  const ivec2 size = words_of(place_.extent);
  for (size_t plane = 0; plane < other.at(page)[kPagePlaneCount]; ++plane) {
    const uint32_t* entry = other.at(page) + kPagePlanes + 2 * plane;
    const uint32_t attr = attributes[layer_of(entry[0])];
    if (attr == kNone) continue;
    planes_.insert(planes_.end(), {attr, store_.store({other.at(entry[1]), static_cast<size_t>(size.x * size.y)})});
  }
  return write_record(quarters);
}

uint32_t PageWriter::write_record(const std::array<uint32_t, 4>& children) {
  if (planes_.empty()) return kEmptyPage;
  const uint32_t address = arena_.allocate(kPagePlanes + planes_.size());
  arena_.put(address + kPageOrigin, place_.origin_dbu);
  arena_.put(address + kPageLevel, place_.level);
  arena_.put(address + kPageExtent, place_.extent);
  arena_.put(address + kPageChildren, children);
  arena_.put(address + kPagePlaneCount, static_cast<uint32_t>(planes_.size() / 2));
  std::ranges::copy(planes_, arena_.at(address + kPagePlanes));
  return address;
}

}  // namespace diecast
