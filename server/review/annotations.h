#pragma once

#include <complex>
#include <string>
#include <vector>

#include "protocol/review.pb.h"
#include "server/styles/snapshot.h"

namespace diecast {

/// SVG elements to lay over one snapshot of a report. The classes that they name are in report_style.h.
class Annotations {
public:
  static constexpr uint32_t kWidthPx = 1040;
  static constexpr uint32_t kHeightPx = 600;

  /// In 3D, everything is drawn on `layer`.
  Annotations(const Snapshot& snapshot, LayerIndex layer) : snapshot_(snapshot), layer_(layer) {}

  /// Whether some of a drawing is in the picture, and large enough to be seen.
  [[nodiscard]] bool shows(const wire::NoteFigure& figure) const;

  void add_drawing(const wire::Note& drawing);
  /// Its pin, and its box or shape.
  void add_finding(const wire::Note& comment);
  /// A label of the layout.
  void add_text(double x_um, double y_um, const std::string& text);
  void add_scale_bar();

  std::string svg;

private:
  using Pixel = std::complex<double>;

  [[nodiscard]] Pixel at(double x_um, double y_um) const;
  [[nodiscard]] std::vector<Pixel> pixels_of(const wire::NoteFigure& figure) const;
  void stroke(const std::string& path, uint32_t color);
  void label(Pixel place, const std::string& text, const char* kind = "label");

  const Snapshot& snapshot_;
  LayerIndex layer_;
};

}  // namespace diecast
