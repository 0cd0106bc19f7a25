#include "server/room/nameplate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <utility>

#include "layout/text.h"
#include "protocol/person.pb.h"
#include "server/base/call_error.h"

namespace diecast {
namespace {

/// Round the colour wheel, and light enough for dark text.
constexpr std::array<uint32_t, 12> kColours = {0xff7a70, 0xffa04d, 0xf5cf47, 0xb5dc4a, 0x5fd477, 0x3fd6b8,
                                               0x45ccee, 0x6aa9ff, 0x9d97ff, 0xc98bff, 0xf285e6, 0xff85b0};

/// FNV-1a, since `std::hash` may differ between builds.
uint32_t fingerprint(std::string_view text) {
  uint32_t hash = 2166136261;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619;
  return hash;
}

uint32_t mixed(uint32_t from, uint32_t to, double part) {
  uint32_t colour = 0;
  for (const int shift : {0, 8, 16}) {
    colour |= static_cast<uint32_t>(std::lround(std::lerp((from >> shift) & 255, (to >> shift) & 255, part))) << shift;
  }
  return colour;
}

/// Goes round the wheel in long strides. Later rounds take hues in between, and every other one is paler.
uint32_t colour_choice(std::string_view person_id, size_t choice) {
  constexpr size_t kStride = 5;
  constexpr double kGolden = 0.618034;
  const size_t place = fingerprint(person_id) + choice * kStride;
  const size_t round = choice / kColours.size();
  const uint32_t hue = mixed(kColours.at(place % kColours.size()), kColours.at((place + 1) % kColours.size()),
                             std::fmod(static_cast<double>(round) * kGolden, 1));
  return mixed(hue, 0xffffff, round % 2 == 0 ? 0 : 0.45);
}

}  // namespace

Nameplate::Nameplate(std::string person_id) : id_(std::move(person_id)), colour_(colour_choice(id_, 0)) {
  rename("");
}

wire::Person Nameplate::person() const {
  const std::scoped_lock lock(mutex_);
  wire::Person person;
  person.set_id(id_);
  person.set_name(name_);
  person.set_colour(colour_);
  return person;
}

void Nameplate::rename(std::string_view name) {
  std::istringstream words{std::string(name)};
  std::string tidy;
  for (std::string word; words >> word;) tidy += (tidy.empty() ? "" : " ") + word;
  if (displayable(tidy) != tidy) throw CallError(CallError::kInvalid, "A name cannot hold control characters.");
  const auto characters = std::ranges::count_if(tidy, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
  if (std::cmp_greater(characters, kMaxCharacters)) {
    throw CallError(CallError::kInvalid, fmt::format("A name has at most {} characters.", kMaxCharacters));
  }
  const std::scoped_lock lock(mutex_);
  name_ = tidy.empty() ? fmt::format("Guest {}", 100 + fingerprint(id_) % 900) : tidy;
}

void Nameplate::choose_colour(const std::vector<uint32_t>& taken) {
  size_t choice = 0;
  while (choice < 2 * taken.size() && std::ranges::count(taken, colour_choice(id_, choice)) > 0) ++choice;
  set_colour(colour_choice(id_, choice));
}

void Nameplate::set_colour(uint32_t colour) {
  const std::scoped_lock lock(mutex_);
  colour_ = colour;
}

}  // namespace diecast
