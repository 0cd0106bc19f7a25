#include "server/review/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/review/markup.h"
#include "server/review/record.h"

namespace diecast {
namespace {

using Figure = wire::NoteFigure;
using Pixel = std::complex<double>;

constexpr uint32_t kFindingColor = 0xffb020;
constexpr Pixel kBehindTheEye(0, 1e9);

std::string line(const std::vector<Pixel>& points) {
  std::string path;
  for (const Pixel& point : points) {
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', point.real(), point.imag());
  }
  return path;
}

std::string tick(Pixel end, Pixel toward) {
  const Pixel across = std::polar(7.0, std::arg(toward - end)) * Pixel(0, 1);
  return line({end - across, end + across});
}

}  // namespace

bool Annotations::shows(const wire::NoteFigure& figure) const {
  const Window box = bounds_um(figure);
  const Pixel a = at(box.x0, box.y0);
  const Pixel b = at(box.x1, box.y1);
  const double least_px = figure.kind() == Figure::RULER ? 16 : 1;
  return std::abs(a - b) >= least_px && std::max(a.real(), b.real()) > 0 && std::min(a.real(), b.real()) < kWidthPx &&
         std::max(a.imag(), b.imag()) > 0 && std::min(a.imag(), b.imag()) < kHeightPx;
}

void Annotations::add_drawing(const wire::Note& drawing) {
  const Figure& figure = drawing.figure();
  const std::vector<Pixel> points = pixels_of(figure);
  std::string path = line(points);
  if (figure.kind() == Figure::ARROW) {
    const Pixel back = std::polar(18.0, std::arg(points[0] - points[1]));
    path += line({points[1] + (back * std::polar(1.0, 0.45)), points[1], points[1] + (back * std::polar(1.0, -0.45))});
  }
  if (figure.kind() != Figure::RULER) return stroke(path, figure.color());
  stroke(path + tick(points[0], points[1]) + tick(points.back(), points[points.size() - 2]), figure.color());
  label(((points[0] + points[1]) / 2.0) - Pixel(0, 14), drawing.entries(0).text());
}

void Annotations::add_finding(const wire::Note& comment) {
  const Figure& figure = comment.figure();
  if (figure.kind() != Figure::POINT) {
    const Window box = bounds_um(figure);
    const std::vector corners = {at(box.x0, box.y0), at(box.x1, box.y0), at(box.x1, box.y1), at(box.x0, box.y1)};
    if (std::ranges::find(corners, kBehindTheEye) == corners.end()) {
      stroke(line(figure.xy_um_size() > 4 ? pixels_of(figure) : corners) + 'Z', kFindingColor);
    }
  }
  const wire::PointUm pin = pin_um(figure);
  const Pixel tip = at(pin.x(), pin.y());
  const std::string number = std::to_string(comment.number());
  const double straight_px = number.size() > 2 ? 10.0 * static_cast<double>(number.size() - 2) : 0;
  svg += fmt::format(R"svg(<g class="pin" transform="translate({:.1f} {:.1f})"><path d="M0 0V-18a18 18 0 0 1 18-18)svg"
                     R"svg(h{}a18 18 0 0 1 0 36Z"/><text x="{}" y="-12">{}</text></g>)svg",
                     tip.real(), tip.imag(), straight_px, 18 + (straight_px / 2), number);
}

void Annotations::add_text(double x_um, double y_um, const std::string& text) {
  label(at(x_um, y_um) + Pixel(0, 5), text, "label layout");
}

void Annotations::add_scale_bar() {
  const double px_per_um = snapshot_.px_per_um;
  const double most_um = 180 / px_per_um;
  const double decade = std::pow(10, std::floor(std::log10(most_um)));
  const double bar_um = decade * (most_um >= 5 * decade ? 5 : most_um >= 2 * decade ? 2 : 1);
  const Pixel left(24, kHeightPx - 22);
  const Pixel right = left + (bar_um * px_per_um);
  stroke(line({left, right}) + tick(left, right) + tick(right, left), 0x10141c);
  label(((left + right) / 2.0) - Pixel(0, 14), fmt::format("{:g} µm", bar_um));
}

Pixel Annotations::at(double x_um, double y_um) const {
  const auto px = snapshot_.locate(x_um, y_um, layer_);
  return px ? Pixel((*px)[0], (*px)[1]) : kBehindTheEye;
}

std::vector<Pixel> Annotations::pixels_of(const wire::NoteFigure& figure) const {
  return points_of(figure, [this](double x_um, double y_um) { return at(x_um, y_um); });
}

void Annotations::stroke(const std::string& path, uint32_t color) {
  svg += fmt::format(R"(<path class="halo" d="{0}"/><path class="ink" stroke="#{1:06x}" d="{0}"/>)", path, color);
}

void Annotations::label(Pixel place, const std::string& text, const char* kind) {
  svg += fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", kind, place.real(), place.imag(),
                     escaped(text));
}

}  // namespace diecast
