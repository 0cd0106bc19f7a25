#pragma once

#include <string>

#include "layout/io/input.h"

namespace diecast {

/// A text file as any editor may have saved it, gzipped or not, turned into UTF-8 with "\n" for line ends and without a
/// byte order mark.
class TextSource {
public:
  TextSource(ReadAt read_at, uint64_t file_bytes, uint64_t max_text_bytes);

  /// Appends at least `bytes` more to `text`, unless the file ends first. Returns false if nothing was left.
  /// Throws `InputError` past `max_text_bytes`.
  bool append_to(std::string& text, size_t bytes);

  /// Whether it was UTF-16, whatever it says of itself.
  [[nodiscard]] bool converted() const { return encoding_ != Encoding::kBytes; }

private:
  enum class Encoding : uint8_t { kBytes, kUtf16Little, kUtf16Big };

  std::string_view without_mark(std::string_view start);
  std::string from_utf16(std::string_view bytes);
  void append_lines(std::string& text, std::string_view more);

  Input input_;
  uint64_t max_text_bytes_;
  std::optional<ContentSource> content_;
  Encoding encoding_ = Encoding::kBytes;
  std::string half_character_;
  bool after_return_ = false;
};

}  // namespace diecast
