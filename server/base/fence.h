#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace diecast {

/// Whether `path` is `folder` or lies below it. Both are canonical. "/" holds the demo chip's empty path too.
bool lies_in(std::string_view path, std::string_view folder);

/// Keeps symbolic links from leading out of the served folders.
struct Fence {
  std::vector<std::filesystem::path> folders;  ///< Canonical. With none, there is no fence.
  std::filesystem::path shut;  ///< A canonical folder that is outside, but for those of `folders` that lie below it.

  /// For a canonical path. The disk is not asked.
  [[nodiscard]] bool encloses(const std::filesystem::path& path) const;

  /// Whether `file` now leads to something inside.
  [[nodiscard]] bool holds(const std::filesystem::path& file) const;
};

/// A file inside a fence, held so that a link put in its place afterwards changes nothing.
class FencedFile {
public:
  /// Throws `InputError` if the file is missing or outside.
  FencedFile(const Fence& fence, const std::filesystem::path& file);
  ~FencedFile();
  FencedFile(const FencedFile&) = delete;
  FencedFile& operator=(const FencedFile&) = delete;

  /// Opens that very file, for as long as this lasts.
  [[nodiscard]] std::string path() const;

private:
  int descriptor_;
};

}  // namespace diecast
