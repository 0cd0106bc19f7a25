#include "layout/io/text_source.h"

#include <fmt/core.h>

#include <array>
#include <boost/nowide/utf/convert.hpp>

#include "layout/error.h"
#include "layout/io/sniff.h"

namespace diecast {

TextSource::TextSource(ReadAt read_at, uint64_t file_bytes, uint64_t max_text_bytes)
    // The budget's own limit would name an option that concerns only layouts.
    : input_{std::move(read_at), file_bytes, Budget({.max_inflated_mb = max_text_bytes >> 19, .max_memory_mb = 1}, 0)},
      max_text_bytes_(max_text_bytes) {
  std::array<uint8_t, kGzipMagic.size()> magic{};
  if (file_bytes >= magic.size()) input_.read_at(0, magic);
  input_.gzipped = as_text(magic) == kGzipMagic;
  content_.emplace(input_, 0);
}

bool TextSource::append_to(std::string& text, size_t bytes) {
  const size_t before = text.size();
  while (text.size() - before < bytes) {
    const auto [window, offset] = content_->next();
    if (window.empty()) break;
    if ((input_.gzipped ? offset + window.size() : input_.size) > max_text_bytes_) {
      throw InputError(fmt::format("a marker file can hold at most {} MiB of text", max_text_bytes_ >> 20));
    }
    const std::string_view more = offset == 0 ? without_mark(as_text(window)) : as_text(window);
    if (converted()) {
      append_lines(text, from_utf16(more));
    } else {
      append_lines(text, more);
    }
  }
  return text.size() > before;
}

std::string_view TextSource::without_mark(std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) return start.substr(3);
  if (start.starts_with("\xff\xfe")) encoding_ = Encoding::kUtf16Little;
  if (start.starts_with("\xfe\xff")) encoding_ = Encoding::kUtf16Big;
  return start.substr(converted() ? 2 : 0);
}

std::string TextSource::from_utf16(std::string_view bytes) {
  const std::string joined = half_character_ + std::string(bytes);
  const size_t high = encoding_ == Encoding::kUtf16Big ? 0 : 1;
  std::u16string units(joined.size() / 2, 0);
  for (size_t unit = 0; unit < units.size(); ++unit) {
    units[unit] = static_cast<char16_t>((static_cast<uint8_t>(joined[(2 * unit) + high]) << 8) |
                                        static_cast<uint8_t>(joined[(2 * unit) + 1 - high]));
  }
  if (!units.empty() && boost::nowide::utf::utf_traits<char16_t>::trail_length(units.back()) == 1) units.pop_back();
  half_character_ = joined.substr(2 * units.size());
  return boost::nowide::utf::convert_string<char>(units.data(), units.data() + units.size());
}

void TextSource::append_lines(std::string& text, std::string_view more) {
  while (!more.empty()) {
    if (after_return_ && more.starts_with('\n')) more.remove_prefix(1);
    const size_t end = more.find('\r');
    text += more.substr(0, end);
    after_return_ = end != std::string_view::npos;
    if (!after_return_) return;
    text += '\n';
    more.remove_prefix(end + 1);
  }
}

}  // namespace diecast
