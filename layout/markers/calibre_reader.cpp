#include "layout/markers/calibre_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

#include "layout/io/scanner.h"
#include "layout/markers/marker_limits.h"
#include "layout/markers/marker_names.h"
#include "layout/memory_error.h"
#include "layout/text.h"

namespace diecast {
namespace {

/// Walks the lines that are neither blank nor comments. A copy looks ahead.
class Lines {
public:
  explicit Lines(std::string_view text) : rest_(text) { advance(); }

  void advance() {
    line = {};
    while (!rest_.empty() && line.empty()) {
      const size_t end = std::min(rest_.find('\n'), rest_.size() - 1);
      line = TextScanner(rest_.substr(0, end + 1)).rest();
      if (line.starts_with("//")) line = {};
      rest_.remove_prefix(end + 1);
      ++number;
    }
  }

  std::string_view line;  ///< Empty at the end.
  uint64_t number = 0;

private:
  std::string_view rest_;
};

bool starts_with_letter(std::string_view text) {
  return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

/// Nearly all are whole, and those are read several times as fast.
std::optional<double> coordinate(TextScanner& in) {
  constexpr size_t kMostExactDigits = 15;
  const std::string_view text = in.rest();
  const size_t first = text.starts_with('-') ? 1 : 0;
  size_t end = first;
  uint64_t whole = 0;
  for (; end < text.size() && text[end] >= '0' && text[end] <= '9'; ++end) whole = (10 * whole) + (text[end] - '0');
  if (end == first || end - first > kMostExactDigits || (end < text.size() && text[end] != ' ')) return in.number();
  in.skip(end);
  const auto size = static_cast<double>(static_cast<int64_t>(whole));
  return first == 0 ? size : -size;
}

struct CheckCounts {
  uint64_t results = 0;
  uint64_t description_lines = 0;
};

/// The counts of the check whose name is the line at hand, if it is one.
std::optional<CheckCounts> check_at(Lines lines) {
  lines.advance();
  TextScanner in(lines.line);
  const std::array counts = {in.number<uint64_t>(), in.number<uint64_t>(), in.number<uint64_t>()};
  if (!counts[0] || !counts[1] || !counts[2]) return std::nullopt;
  return CheckCounts{*counts[0], *counts[2]};
}

/// KLayout drops the dot that some decks end a check's name with.
std::string_view check_name(std::string_view line) {
  return line.size() > 1 && line.ends_with('.') ? line.substr(0, line.size() - 1) : line;
}

struct ResultHead {
  bool edges = false;
  uint64_t count = 0;
};

std::optional<ResultHead> result_at(std::string_view line) {
  if (line.size() < 2 || !TextScanner::is_blank(line[1])) return std::nullopt;
  TextScanner in(line.substr(2));
  const bool edges = line[0] == 'e' || line[0] == 'E';
  if ((!edges && line[0] != 'p' && line[0] != 'P') || !in.number<uint64_t>()) return std::nullopt;
  const std::optional<uint64_t> count = in.number<uint64_t>();
  return count ? std::optional(ResultHead{edges, *count}) : std::nullopt;
}

/// Who and why, by a result's place in its check, from 0.
using Waivers = std::map<uint64_t, std::string>;

/// Returns false unless `line` is "WE<n> text".
bool add_waiver(Waivers& waivers, std::string_view line) {
  TextScanner in(line);
  const std::string_view word = in.word();
  const auto result = word.starts_with("WE") ? sole_number<uint64_t>(word.substr(2)) : std::nullopt;
  if (!result) return false;
  std::string& note = waivers[*result];
  (note += note.empty() ? "" : "\n") += in.rest();
  return true;
}

/// A ".waived" file has the form of the results, with nothing but "WE" lines in its checks.
std::map<std::string_view, Waivers> read_waivers(std::string_view text) {
  std::map<std::string_view, Waivers> by_check;
  std::string_view check;
  for (Lines lines(text); !lines.line.empty(); lines.advance()) {
    if (check_at(lines)) {
      check = check_name(lines.line);
    } else {
      add_waiver(by_check[check], lines.line);
    }
  }
  return by_check;
}

class CalibreReader {
public:
  CalibreReader(std::string_view text, std::string_view waivers, uint64_t max_bytes)
      : lines_(text),
        sibling_(read_waivers(waivers)),
        text_bytes_(text.size() + waivers.size()),
        max_bytes_(max_bytes) {
    // Pages that stay untouched cost nothing, and growing by steps copies all twice.
    constexpr size_t kLeastUsualResultBytes = 32;
    const size_t results = std::min(text.size() / kLeastUsualResultBytes, kMaxMarkers);
    set_.markers.reserve(results);
    set_.values.reserve(results);
    set_.points.reserve(4 * results);
  }

  MarkerSet read() {
    try {
      read_header();
      while (!lines_.line.empty()) read_check();
    } catch (const InputError& error) {
      throw_reworded(error, fmt::format("line {}: {}", lines_.number, error.what()));
    }
    if (miscounted_ > 0) {
      set_.warnings.push_back(fmt::format("{} (checks like this: {})", first_miscount_, miscounted_));
    }
    if (std::ranges::any_of(sibling_, [](const auto& entry) { return !entry.second.empty(); })) {
      set_.warnings.emplace_back("the .waived file waives results of checks that are not in this file");
    }
    return std::move(set_);
  }

private:
  [[noreturn]] void refuse(std::string_view expected) const {
    if (lines_.line.empty()) throw InputError(fmt::format("the file is cut short before {}", expected));
    throw InputError(fmt::format("expected {}, but found {}", expected, in_quotes(lines_.line)));
  }

  void check_limits() const {
    check_marker_counts(set_);
    check_marker_memory(set_, max_bytes_, text_bytes_ + (points_.size() * sizeof(MarkerPoint)));
  }

  void read_header() {
    const size_t gap = lines_.line.find_last_of(" \t");
    units_per_um_ = gap == std::string_view::npos ? 0 : sole_number(lines_.line.substr(gap)).value_or(0);
    if (units_per_um_ <= 0) refuse("a KLayout <report-database>, or Calibre's top cell and units per micrometre");
    set_.top_cell = TextScanner(lines_.line.substr(0, gap)).rest();
    names_.cell(set_.top_cell);
    lines_.advance();
  }

  void read_check() {
    const std::optional<CheckCounts> counts = check_at(lines_);
    if (!counts) refuse("a result such as \"p 1 4\", or a check's name above a line of three counts");
    const std::string_view name = check_name(lines_.line);
    const uint32_t rule = names_.rule(kNone, name);
    lines_.advance();
    lines_.advance();
    Waivers waivers = std::exchange(sibling_[name], {});
    read_description(counts->description_lines, set_.rules[rule], waivers);

    cell_ = 0;
    uint64_t results = 0;
    for (;; ++results) {
      while (at_cell_record() && !check_at(lines_)) read_cell_record();
      const std::optional<ResultHead> head = result_at(lines_.line);
      if (!head) break;
      read_result(rule, *head);
      if (const auto waiver = waivers.find(results); waiver != waivers.end()) {
        set_.markers.back().waived = true;
        set_.markers.back().comment = set_.add_text(waiver->second);
      }
    }
    if (results != counts->results && miscounted_++ == 0) {
      first_miscount_ =
          fmt::format("check {} announces {} results but has {}", in_quotes(name), counts->results, results);
    }
  }

  /// Blank lines and comments may or may not have been counted, so the count is only a bound.
  void read_description(uint64_t count, MarkerRule& rule, Waivers& waivers) {
    std::string text;
    for (; count > 0 && !lines_.line.empty() && !result_at(lines_.line) && !check_at(lines_); --count) {
      if (!add_waiver(waivers, lines_.line)) (text += text.empty() ? "" : "\n") += lines_.line;
      lines_.advance();
    }
    if (rule.description.empty()) rule.description = std::move(text);
  }

  void read_result(uint32_t rule, const ResultHead& head) {
    set_.add_marker(rule, cell_);
    lines_.advance();
    while (starts_with_letter(lines_.line) && !result_at(lines_.line)) {
      if (at_cell_record()) {
        read_cell_record();
      } else {
        read_property();
      }
    }
    set_.markers.back().cell = cell_;
    points_.clear();
    for (uint64_t line = 0; line < head.count; ++line) read_points(head.edges);
    if (!head.edges || head.count == 2) {
      set_.add_value(head.edges ? ValueKind::kEdgePair : ValueKind::kPolygon, points_);
    } else {
      for (size_t at = 0; at < points_.size(); at += 2) set_.add_value(ValueKind::kEdge, {&points_[at], 2});
    }
    check_limits();
  }

  void read_points(bool edge) {
    const char* const expected = edge ? "an edge's four coordinates" : "a vertex's two coordinates";
    TextScanner in(lines_.line);
    for (int point = 0; point < (edge ? 2 : 1); ++point) {
      const std::optional<double> x = coordinate(in);
      const std::optional<double> y = coordinate(in);
      if (!x || !y) refuse(expected);
      points_.push_back({to_um(*x), to_um(*y)});
    }
    if (!in.at_end()) refuse(expected);
    if (points_.size() > kMaxMarkerPoints) refuse("fewer points");
    if (points_.size() * sizeof(MarkerPoint) > max_bytes_) refuse_markers_past(max_bytes_);
    lines_.advance();
  }

  void read_property() {
    TextScanner in(lines_.line);
    const std::string tag = '#' + std::string(in.word());
    const std::optional<double> number = sole_number(in.rest());
    set_.add_value(number ? ValueKind::kNumber : ValueKind::kText, {},
                   number ? fmt::format("{}", *number) : std::string(in.rest()), tag);
    check_limits();
    lines_.advance();
  }

  [[nodiscard]] bool at_cell_record() const {
    return lines_.line.starts_with("CN") && TextScanner(lines_.line).word() == "CN";
  }

  void read_cell_record() {
    TextScanner in(lines_.line.substr(2));
    const std::string_view name = in.word();
    const bool local = in.take("c") || in.take("C");
    std::array<double, 6> numbers = {1, 0, 0, 1, 0, 0};
    const bool has_matrix = !in.at_end();
    for (size_t index = 0; has_matrix && index < numbers.size(); ++index) {
      const std::optional<double> number = in.number();
      if (!number) refuse("\"CN cell [c] m11 m21 m12 m22 x y\"");
      numbers.at(index) = *number;
    }
    if (name.empty()) refuse("a cell's name after CN");
    cell_ = name == set_.top_cell ? 0 : names_.cell(name, local ? "" : kTopSpaceVariant);
    if (!local) numbers = {1, 0, 0, 1, 0, 0};
    if (cell_ != 0 && (has_matrix || !local) && known_references_.emplace(cell_, numbers).second) {
      set_.cells[cell_].references.push_back(reference_of(numbers));
    }
    lines_.advance();
  }

  [[nodiscard]] MarkerReference reference_of(const std::array<double, 6>& numbers) const {
    const auto [xx, yx, xy, yy, x, y] = numbers;
    const Transform transform{xx * yy < xy * yx, std::atan2(yx, xx) * 180 / std::numbers::pi, std::hypot(xx, yx)};
    const Matrix matrix = matrix_of(transform);
    const double scale = transform.magnification;
    if (scale < 1e-6 || scale > 1e6 || std::hypot(matrix.xy - xy, matrix.yy - yy) > scale * 1e-3) {
      refuse("a matrix that only turns, mirrors and magnifies");
    }
    return {0, transform, {to_um(x), to_um(y)}};
  }

  [[nodiscard]] double to_um(double units) const { return checked_marker_coordinate(units / units_per_um_); }

  Lines lines_;
  std::map<std::string_view, Waivers> sibling_;
  const uint64_t text_bytes_;
  const uint64_t max_bytes_;
  MarkerSet set_;
  MarkerNames names_{set_};
  double units_per_um_ = 0;
  uint32_t cell_ = 0;  ///< A "CN" record holds until the next, or the next check.
  std::set<std::pair<uint32_t, std::array<double, 6>>> known_references_;
  std::vector<MarkerPoint> points_;
  uint64_t miscounted_ = 0;
  std::string first_miscount_;
};

}  // namespace

MarkerSet read_calibre(std::string_view text, std::string_view waivers, uint64_t max_bytes) {
  return CalibreReader(text, waivers, max_bytes).read();
}

}  // namespace diecast
