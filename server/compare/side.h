#pragma once

#include <filesystem>

#include "server/base/file_version.h"
#include "server/chip/open_chip.h"

namespace diecast {

/// Something that the layout on show can be compared with.
struct Side {
  /// The numbers are those of the protocol.
  enum class Kind : uint8_t { kPrevious, kSelf, kBeside, kElsewhere };

  Kind kind = Kind::kSelf;
  std::string id;  ///< Empty for a file that has none yet.
  /// Canonical. Only another layout has these two.
  std::filesystem::path path;
  FileVersion::Stamp stamp{};
  int64_t changed_unix_s = 0;  ///< Its file was written, or the previous version was replaced.
  std::string folder;          ///< In a library, as its list shows it.

  [[nodiscard]] bool is_file() const { return kind >= Kind::kBeside; }
};

}  // namespace diecast
