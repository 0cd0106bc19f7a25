#include "layout/markers/lyrdb_values.h"

#include <fmt/core.h>

#include <boost/container/small_vector.hpp>

#include "layout/error.h"
#include "layout/io/scanner.h"
#include "layout/markers/lyrdb_writer.h"
#include "layout/markers/marker_limits.h"
#include "layout/text.h"

namespace diecast {
namespace {

using Points = boost::container::small_vector<MarkerPoint, 16>;

/// Takes the escape after a backslash off `text`.
char take_escape(std::string_view& text) {
  const auto is_octal = [&] { return !text.empty() && text[0] >= '0' && text[0] <= '7'; };
  if (is_octal()) {
    int code = 0;
    for (int digit = 0; digit < 3 && is_octal(); ++digit, text.remove_prefix(1)) code = (code * 8) + (text[0] - '0');
    return static_cast<char>(code);
  }
  const char letter = text[0];
  text.remove_prefix(1);
  const size_t known = std::string_view("nrt").find(letter);
  return known == std::string_view::npos ? letter : "\n\r\t"[known];
}

class LyrdbScanner : public TextScanner {
public:
  explicit LyrdbScanner(std::string_view text) : TextScanner(text), whole_(rest()) {}

  [[noreturn]] void refuse(std::string_view expected) {
    throw InputError(fmt::format("{} needs {} {}", in_quotes(whole_), expected,
                                 at_end() ? "at its end" : "at " + in_quotes(rest())));
  }
  void expect(std::string_view expected) {
    if (!take(expected)) refuse(in_quotes(expected));
  }
  void expect_end() {
    if (!at_end()) refuse("to end");
  }

  double coordinate() {
    const std::optional<double> value = number();
    if (!value) refuse("a number");
    return checked_marker_coordinate(*value);
  }
  MarkerPoint point() {
    const double x = coordinate();
    expect(",");
    return {x, coordinate()};
  }
  void add_points(Points& points) {
    if (rest().starts_with(')')) return;
    points.push_back(point());
    while (take(";")) points.push_back(point());
  }
  void add_pair(Points& points) {
    expect("(");
    points.push_back(point());
    expect(";");
    points.push_back(point());
    expect(")");
  }

  /// Takes nothing unless a whole quoted text comes next.
  std::optional<std::string> quoted() {
    std::string_view text = rest();
    if (!text.starts_with('\'') && !text.starts_with('"')) return std::nullopt;
    const char quote = text[0];
    std::string content;
    for (text.remove_prefix(1); !text.empty();) {
      const char c = text[0];
      text.remove_prefix(1);
      if (c == quote) {
        skip(rest().size() - text.size());
        return content;
      }
      content += c == '\\' && !text.empty() ? take_escape(text) : c;
    }
    return std::nullopt;
  }

  /// A quoted text, or else all up to `end`.
  std::string name(char end) {
    if (std::optional<std::string> text = quoted()) return std::move(*text);
    const std::string_view bare = rest().substr(0, rest().find(end));
    skip(bare.size());
    return std::string(TextScanner(bare).rest());
  }

  /// Its parts come in any order.
  MarkerReference transform() {
    MarkerReference reference;
    while (!at_end() && !rest().starts_with(')')) {
      if (take("r")) {
        reference.transform.angle_deg = coordinate();
      } else if (take("m")) {
        reference.transform.mirrored = true;
        reference.transform.angle_deg = 2 * coordinate();
      } else if (take("*")) {
        reference.transform.magnification = coordinate();
        if (reference.transform.magnification <= 0) refuse("a positive magnification");
      } else {
        reference.origin = point();
      }
    }
    return reference;
  }

private:
  std::string_view whole_;
};

std::span<const MarkerPoint> span_of(const Points& points) {
  return {points.data(), points.size()};
}

void add_polygon(MarkerSet& set, LyrdbScanner& in, std::string_view tag) {
  in.expect("(");
  for (ValueKind kind = ValueKind::kPolygon; kind == ValueKind::kPolygon || in.take("/"); kind = ValueKind::kHole) {
    Points points;
    in.add_points(points);
    set.add_value(kind, span_of(points), {}, std::exchange(tag, {}));
  }
  in.expect(")");
}

void add_path(MarkerSet& set, LyrdbScanner& in, std::string_view tag) {
  Points points;
  in.expect("(");
  in.add_points(points);
  in.expect(")");
  const double width = in.take("w=") ? std::abs(in.coordinate()) : 0;
  const double begin = in.take("bx=") ? in.coordinate() : 0;
  const double end = in.take("ex=") ? in.coordinate() : 0;
  const bool round = in.take("r=") && in.word() == "true";
  points.insert(points.end(), {{width, round ? 1.0 : 0.0}, {begin, end}});
  set.add_value(ValueKind::kPath, span_of(points), {}, tag);
}

void add_label(MarkerSet& set, LyrdbScanner& in, std::string_view tag) {
  in.expect("(");
  const std::string text = in.name(',');
  in.expect(",");
  const MarkerPoint at = in.transform().origin;
  in.expect(")");
  in.skip(in.rest().size());  // Size, font and alignment.
  set.add_value(ValueKind::kLabel, {&at, 1}, text, tag);
}

void add_text(MarkerSet& set, LyrdbScanner& in, std::string_view tag) {
  // Converters leave quotes within the text unescaped, or the text bare.
  const std::string_view raw = in.rest();
  std::optional<std::string> text = in.quoted();
  if (!text || !in.at_end()) text = raw;
  in.skip(in.rest().size());
  if (tag != kWaiverValueTag) return set.add_value(ValueKind::kText, {}, *text, tag);
  if (set.markers.back().comment == 0) set.markers.back().comment = set.add_text(*text);
}

}  // namespace

void add_lyrdb_value(MarkerSet& set, std::string_view text) {
  LyrdbScanner in(text);
  std::string tag;
  if (in.take("[")) {
    tag = in.take("#") ? "#" : "";
    tag += in.name(']');
    in.expect("]");
  }
  const std::string_view untagged = in.rest();
  const std::string_view type = in.word(":");
  in.expect(":");
  Points points;
  if (type == "polygon") {
    add_polygon(set, in, tag);
  } else if (type == "box" || type == "edge") {
    if (!in.take("()")) in.add_pair(points);
    if (!points.empty()) set.add_value(type == "box" ? ValueKind::kBox : ValueKind::kEdge, span_of(points), {}, tag);
  } else if (type == "edge-pair") {
    in.add_pair(points);
    const bool symmetric = in.take("|");
    if (!symmetric) in.expect("/");
    in.add_pair(points);
    set.add_value(symmetric ? ValueKind::kSymmetricEdgePair : ValueKind::kEdgePair, span_of(points), {}, tag);
  } else if (type == "path") {
    add_path(set, in, tag);
  } else if (type == "label") {
    add_label(set, in, tag);
  } else if (type == "text") {
    add_text(set, in, tag);
  } else if (const std::optional<double> number = sole_number(in.rest()); number && type == "float") {
    return set.add_value(ValueKind::kNumber, {}, fmt::format("{}", *number), tag);
  } else {
    return set.add_value(ValueKind::kText, {}, untagged, tag);
  }
  in.expect_end();
}

void set_lyrdb_tags(MarkerSet& set, std::string_view text) {
  std::string others;
  for (LyrdbScanner in(text); !in.at_end(); in.take(",")) {
    const std::string_view from = in.rest();
    const bool users = in.take("#");
    if (in.name(',') == "waived" && !users) {
      set.markers.back().waived = true;
    } else {
      (others += others.empty() ? "" : ",") += from.substr(0, from.size() - in.rest().size());
    }
  }
  set.markers.back().tags = set.add_text(others);
}

MarkerReference parse_lyrdb_transform(std::string_view text) {
  LyrdbScanner in(text);
  const MarkerReference reference = in.transform();
  in.expect_end();
  return reference;
}

std::vector<std::string> split_rule_path(std::string_view text) {
  LyrdbScanner in(text);
  std::vector<std::string> names = {in.name('.')};
  while (in.take(".")) names.push_back(in.name('.'));
  if (!in.at_end()) return {std::string(text)};
  return names;
}

}  // namespace diecast
