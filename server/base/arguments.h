#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "renderer/view.h"

// Values as people type them. Each parser throws `InputError`, naming the option and the spelling that it takes.

namespace diecast {

/// All of `text` as a finite decimal number that fits the type, or nothing.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// `-o`: finds the usual slips before a long job does, which are a missing folder and the suffix of another format.
/// No suffix at all will do, as in /dev/stdout.
void check_output_file(const std::string& path, std::string_view format, const std::vector<std::string>& suffixes);

/// Throws `InputError`, with the reason, if it cannot.
void write_output_file(const std::string& path, std::string_view bytes);

struct PictureSize {
  uint32_t width_px = 0;
  uint32_t height_px = 0;
};

/// `--size`: "1920x1080", each side from 1 to `max_side_px`.
PictureSize parse_size(std::string_view text, uint32_t max_side_px);

/// `--box`: two opposite corners, such as "-5,0,20,10", "(-5,0;20,10)", "{{-5 0} {20 10}}" or "0,0,500nm,1mm".
/// The result is in micrometres, and has an area.
Window parse_box_um(std::string_view text, std::string_view option = "--box");

/// One length of 0 or more, such as "0.005" or "5nm", in micrometres.
double parse_length_um(std::string_view option, std::string_view text);

/// Two lengths, such as "12.5,-3" or "(500nm; 1mm)", in micrometres. The message names `option`.
std::pair<double, double> parse_point_um(std::string_view option, std::string_view text);

/// For printing: drops the noise of binary fractions, so that 1150 units of 0.001 read 1.15.
double tidy(double value);

/// `window_um` in database units.
Window to_dbu(const Window& window_um, double dbu_um);

/// A layer and a datatype, where an absent one stands for any. Or else a name, in which `*` stands for anything.
struct LayerPattern {
  std::optional<uint32_t> layer;
  std::optional<uint32_t> datatype;
  std::string spelling;
  bool is_name = false;

  /// `styled_name` is what a style calls the layer. Letter case makes no difference.
  [[nodiscard]] bool matches(const Layer& candidate, const std::string& styled_name) const;
};

/// `--layers`: such as "68/20,69/*,7,met3*". A bare number means datatype 0.
std::vector<LayerPattern> parse_layers(std::string_view text, std::string_view option = "--layers");

}  // namespace diecast
