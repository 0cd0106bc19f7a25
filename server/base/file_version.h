#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

namespace diecast {

/// The file that a path leads to at one moment, held open, so that a later rename or deletion does not change what it
/// reads. Opening also makes an NFS client ask its server, where `stat` would answer from a cache.
class FileVersion {
public:
  /// Differs if the path leads to another file, or the file has been changed. All zeros if it cannot be opened.
  using Stamp = std::array<int64_t, 5>;
  static constexpr size_t kSize = 2;  ///< Into a stamp, as is the next.
  static constexpr size_t kWrittenNs = 3;

  explicit FileVersion(const std::filesystem::path& path);
  ~FileVersion();
  FileVersion(const FileVersion&) = delete;
  FileVersion& operator=(const FileVersion&) = delete;

  [[nodiscard]] const Stamp& stamp() const { return stamp_; }

  /// In hexadecimal. Empty if the file is not a regular one, cannot be read, or has been written since it was opened;
  /// and on a stop.
  [[nodiscard]] std::string sha256(const std::stop_token& stop = {}) const;

private:
  int descriptor_;
  Stamp stamp_;
};

}  // namespace diecast
