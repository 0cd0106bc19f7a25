#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace diecast {

/// Takes numbers and words off the front of a text, skipping the blanks before each.
class TextScanner {
public:
  explicit TextScanner(std::string_view text) : text_(text) {}

  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }

  /// What is left, without blanks at either end.
  std::string_view rest() {
    skip_blanks();
    while (!text_.empty() && is_blank(text_.back())) text_.remove_suffix(1);
    return text_;
  }
  bool at_end() { return rest().empty(); }
  void skip(size_t bytes) { text_.remove_prefix(bytes); }

  bool take(std::string_view expected) {
    skip_blanks();
    if (!text_.starts_with(expected)) return false;
    skip(expected.size());
    return true;
  }

  /// Up to the next blank, or the next of `ends`.
  std::string_view word(std::string_view ends = {}) {
    skip_blanks();
    size_t length = 0;
    while (length < text_.size() && !is_blank(text_[length]) && ends.find(text_[length]) == ends.npos) ++length;
    const std::string_view word = text_.substr(0, length);
    skip(length);
    return word;
  }

  /// Takes nothing unless a finite number comes next.
  template <class Number = double>
  std::optional<Number> number() {
    skip_blanks();
    Number value{};
    const char* const start = text_.data() + (text_.starts_with('+') ? 1 : 0);
    const auto [end, error] = std::from_chars(start, text_.data() + text_.size(), value);
    if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
    skip(end - text_.data());
    return value;
  }

private:
  void skip_blanks() {
    while (!text_.empty() && is_blank(text_.front())) skip(1);
  }

  std::string_view text_;
};

/// The number that is all of `text`.
template <class Number = double>
std::optional<Number> sole_number(std::string_view text) {
  TextScanner scanner(text);
  const std::optional<Number> value = scanner.number<Number>();
  return scanner.at_end() ? value : std::nullopt;
}

}  // namespace diecast
