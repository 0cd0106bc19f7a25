#include "server/review/finding_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <ranges>

#include "layout/find_layer.h"
#include "server/base/base64.h"
#include "server/review/markup.h"
#include "server/styles/snapshot.h"

namespace diecast {
namespace {

using Figure = wire::NoteFigure;
using Pixel = std::complex<double>;

constexpr uint32_t kWidthPx = 1040;
constexpr uint32_t kHeightPx = 600;
constexpr uint32_t kFindingColor = 0xffb020;
constexpr Pixel kBehindTheEye(0, 1e9);

/// Draws over one snapshot. The classes that it names are in report.css.
class Annotations {
public:
  /// In 3D, everything is drawn on `layer`.
  Annotations(const Snapshot& snapshot, LayerIndex layer) : snapshot_(snapshot), layer_(layer) {}

  [[nodiscard]] bool shows(const Figure& figure) const {
    const Window box = bounds_um(figure);
    const Pixel a = at(box.x0, box.y0);
    const Pixel b = at(box.x1, box.y1);
    const double least_px = figure.kind() == Figure::RULER ? 16 : 3;
    return std::abs(a - b) >= least_px && std::max(a.real(), b.real()) > 0 && std::min(a.real(), b.real()) < kWidthPx &&
           std::max(a.imag(), b.imag()) > 0 && std::min(a.imag(), b.imag()) < kHeightPx;
  }

  void add_drawing(const wire::Note& drawing) {
    const Figure& figure = drawing.figure();
    const std::vector<Pixel> points = points_of(figure);
    std::string path = line(points);
    if (figure.kind() == Figure::ARROW) {
      const Pixel back = std::polar(18.0, std::arg(points[0] - points[1]));
      path +=
          line({points[1] + (back * std::polar(1.0, 0.45)), points[1], points[1] + (back * std::polar(1.0, -0.45))});
    }
    if (figure.kind() != Figure::RULER) return stroke(path, figure.color());
    stroke(path + tick(points[0], points[1]) + tick(points.back(), points[points.size() - 2]), figure.color());
    label(((points[0] + points[1]) / 2.0) - Pixel(0, 14), drawing.entries(0).text());
  }

  void add_finding(const wire::Note& comment) {
    const Figure& figure = comment.figure();
    if (figure.kind() != Figure::POINT) {
      const Window box = bounds_um(figure);
      const std::vector corners = {at(box.x0, box.y0), at(box.x1, box.y0), at(box.x1, box.y1), at(box.x0, box.y1)};
      if (std::ranges::find(corners, kBehindTheEye) == corners.end()) {
        stroke(line(figure.xy_um_size() > 4 ? points_of(figure) : corners) + 'Z', kFindingColor);
      }
    }
    const wire::PointUm pin = pin_um(figure);
    const Pixel tip = at(pin.x(), pin.y());
    const std::string number = std::to_string(comment.number());
    const double straight_px = number.size() > 2 ? 10.0 * static_cast<double>(number.size() - 2) : 0;
    svg +=
        fmt::format(R"svg(<g class="pin" transform="translate({:.1f} {:.1f})"><path d="M0 0V-18a18 18 0 0 1 18-18)svg"
                    R"svg(h{}a18 18 0 0 1 0 36Z"/><text x="{}" y="-12">{}</text></g>)svg",
                    tip.real(), tip.imag(), straight_px, 18 + (straight_px / 2), number);
  }

  void add_scale_bar() {
    const double px_per_um = snapshot_.px_per_um;
    const double most_um = 180 / px_per_um;
    const double decade = std::pow(10, std::floor(std::log10(most_um)));
    const double bar_um = decade * (most_um >= 5 * decade ? 5 : most_um >= 2 * decade ? 2 : 1);
    const Pixel left(24, kHeightPx - 22);
    const Pixel right = left + (bar_um * px_per_um);
    stroke(line({left, right}) + tick(left, right) + tick(right, left), 0x10141c);
    label(((left + right) / 2.0) - Pixel(0, 14), fmt::format("{:g} µm", bar_um));
  }

  std::string svg;

private:
  [[nodiscard]] Pixel at(double x_um, double y_um) const {
    const auto px = snapshot_.locate(x_um, y_um, layer_);
    return px ? Pixel((*px)[0], (*px)[1]) : kBehindTheEye;
  }

  [[nodiscard]] std::vector<Pixel> points_of(const Figure& figure) const {
    std::vector<Pixel> points;
    for (int x = 0; x < figure.xy_um_size(); x += 2) points.push_back(at(figure.xy_um(x), figure.xy_um(x + 1)));
    return points;
  }

  static std::string line(const std::vector<Pixel>& points) {
    std::string path;
    for (const Pixel& point : points) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', point.real(), point.imag());
    }
    return path;
  }

  static std::string tick(Pixel end, Pixel toward) {
    const Pixel across = std::polar(7.0, std::arg(toward - end)) * Pixel(0, 1);
    return line({end - across, end + across});
  }

  void stroke(const std::string& path, uint32_t color) {
    svg += fmt::format(R"(<path class="halo" d="{0}"/><path class="ink" stroke="#{1:06x}" d="{0}"/>)", path, color);
  }

  void label(Pixel place, const std::string& text) {
    svg += fmt::format(R"(<text class="label" x="{:.1f}" y="{:.1f}">{}</text>)", place.real(), place.imag(),
                       escaped(text));
  }

  const Snapshot& snapshot_;
  LayerIndex layer_;
};

LayerIndex layer_of(const Figure& figure, const Layout& layout) {
  if (!figure.has_layer()) return kNone;
  return find_layer(layout, figure.layer().layer(), figure.layer().datatype()).value_or(kNone);
}

}  // namespace

wire::BoxUm whole_box_um(const Layout& layout, CellIndex cell) {
  const Box& whole = layout.cells[cell].bounds;
  wire::BoxUm box;
  box.set_x0(static_cast<double>(whole.x0) * layout.dbu_um);
  box.set_y0(static_cast<double>(whole.y0) * layout.dbu_um);
  box.set_x1(static_cast<double>(whole.x1) * layout.dbu_um);
  box.set_y1(static_cast<double>(whole.y1) * layout.dbu_um);
  return box;
}

wire::View view_to_draw(const Layout& layout, const wire::Note& comment) {
  wire::View view = comment.view();
  if (view.has_space()) return view;  // Its box is not what it shows.
  if (!view.has_box()) {
    const std::optional<CellIndex> top = layout.find_cell(view.top_cell());
    if (!top || layout.cells[*top].bounds.empty()) return view;
    *view.mutable_box() = whole_box_um(layout, *top);
  }
  const wire::PointUm pin = pin_um(comment.figure());
  const Window subject =
      comment.figure().kind() == Figure::BOX ? bounds_um(comment.figure()) : Window{pin.x(), pin.y(), pin.x(), pin.y()};
  wire::BoxUm& box = *view.mutable_box();
  const double margin_um = 0.1 * std::min(box.x1() - box.x0(), box.y1() - box.y0());
  box.set_x0(std::min(box.x0(), subject.x0 - margin_um));
  box.set_y0(std::min(box.y0(), subject.y0 - margin_um));
  box.set_x1(std::max(box.x1(), subject.x1 + margin_um));
  box.set_y1(std::max(box.y1(), subject.y1 + margin_um));
  return view;
}

std::string finding_picture(const Chip& chip, const wire::Note& comment, const std::vector<wire::Note>& drawings) {
  constexpr size_t kMaxDrawings = 200;
  const Snapshot snapshot = take_snapshot(chip, view_to_draw(chip.layout, comment),
                                          {.width_px = kWidthPx, .height_px = kHeightPx, .jpeg = true});
  Annotations annotations(snapshot, layer_of(comment.figure(), chip.layout));
  const wire::View& view = comment.view();
  std::vector<const wire::Note*> in_sight;
  for (const wire::Note& drawing : drawings | std::views::reverse) {
    if (view.has_space() || in_sight.size() == kMaxDrawings) break;  // As in the page, they show in 2D only.
    if (drawing.top_cell() == comment.top_cell() && annotations.shows(drawing.figure())) in_sight.push_back(&drawing);
  }
  for (const wire::Note* drawing : in_sight | std::views::reverse) annotations.add_drawing(*drawing);
  annotations.add_finding(comment);
  if (!view.has_space() || view.space().orthographic()) annotations.add_scale_bar();
  return fmt::format(R"(<svg viewBox="0 0 {0} {1}" role="img" aria-label="The layout around comment {2}">)"
                     R"(<image width="{0}" height="{1}" href="data:image/jpeg;base64,{3}"/>{4}</svg>)",
                     kWidthPx, kHeightPx, comment.number(), to_base64(snapshot.bytes), annotations.svg);
}

}  // namespace diecast
