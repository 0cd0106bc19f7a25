#include "server/catalogue/file_kinds.h"

#include <algorithm>
#include <array>

#include "server/base/arguments.h"

namespace diecast {
namespace {

using enum FileNameKind;

constexpr auto kEndings = std::to_array<NameEnding>({
    {".gds", kLayout},       {".gds.gz", kLayout},      {".gds2", kLayout},   {".gds2.gz", kLayout},
    {".gdsii", kLayout},     {".gdsii.gz", kLayout},    {".oas", kLayout},    {".oas.gz", kLayout},
    {".oasis", kLayout},     {".oasis.gz", kLayout},    {".lyp", kStyle},     {".lyt", kTechnology},
    {".lyd25", kTechnology}, {".waived", kWaivers},     {".lyrdb", kMarkers}, {".lyrdb.gz", kMarkers},
    {".results", kMarkers},  {".results.gz", kMarkers}, {".rdb", kMarkers},   {".rdb.gz", kMarkers},
    {".drc.db", kMarkers},   {".drc.db.gz", kMarkers},
});

NameEnding ending_of(const std::string& lower_name) {
  const auto* found =
      std::ranges::find_if(kEndings, [&](const auto& known) { return lower_name.ends_with(known.text); });
  return found == kEndings.end() ? NameEnding() : *found;
}

}  // namespace

std::span<const NameEnding> known_endings() {
  return kEndings;
}

FileNameKind kind_of_name(std::string_view name) {
  return name.starts_with('.') ? kOther : ending_of(lower_case(name)).kind;
}

std::string base_of_name(std::string_view name) {
  std::string base = lower_case(name);
  base.resize(base.size() - ending_of(base).text.size());
  return base;
}

}  // namespace diecast
