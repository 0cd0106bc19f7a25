#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace diecast {

/// What a file's name says that it is.
enum class FileNameKind : uint8_t { kOther, kLayout, kStyle, kTechnology, kMarkers, kWaivers };

struct NameEnding {
  std::string_view text;  ///< In lower case, with its dot.
  FileNameKind kind = FileNameKind::kOther;
};

std::span<const NameEnding> known_endings();

/// Letter case does not matter. A hidden file, such as the "._chip.gds" that macOS leaves on shared disks, is `kOther`.
FileNameKind kind_of_name(std::string_view name);

/// In lower case, and without a known ending.
std::string base_of_name(std::string_view name);

}  // namespace diecast
