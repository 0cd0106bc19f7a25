#include "server/bench/gesture.h"

#include "server/chip/dense_spot.h"
#include "server/styles/stage.h"
#include "server/styles/subject.h"

namespace diecast {

Camera camera_on(const Window& window_dbu, const PictureSize& size) {
  const Framing framing = frame_window(0, window_dbu, size.width_px, size.height_px);
  return {0,
          {static_cast<float>(framing.view.dbu_per_px)},
          {framing.region.world_x_px, framing.region.world_y_px, size.width_px, size.height_px}};
}

Camera starting_camera(const Chip& chip, const std::string& box_um, const PictureSize& size) {
  Window window;
  if (box_um.empty()) {
    const Step spot = find_dense_spot(chip.layout, chip.top_to_draw());
    const double half_width_dbu = 0.06 / chip.layout.dbu_um * size.width_px / 2;
    window = {spot.x - half_width_dbu, spot.y, spot.x + half_width_dbu, spot.y};
  } else {
    window = to_dbu(parse_box_um(box_um), chip.layout.dbu_um);
  }
  return camera_on(window, size);
}

Camera leaning(const Chip& chip, const Camera& flat) {
  const Subject subject = default_subject(chip);
  const Stage stage(chip, subject, style_of(chip, subject), {flat.grid.dbu_per_px, 0, Eye()});
  return leaning(flat, stage.top_dbu(kNone));
}

Camera leaning(const Camera& flat, double top_dbu) {
  const double scale = flat.grid.dbu_per_px;
  const auto width_px = static_cast<double>(flat.viewport.width);
  const auto height_px = static_cast<double>(flat.viewport.height);
  const std::array target = {(static_cast<double>(flat.viewport.x) + width_px / 2) * scale,
                             -(static_cast<double>(flat.viewport.y) + height_px / 2) * scale, top_dbu / 2};
  const Eye eye{target, 55, 25, usual_nearness(scale, width_px, height_px)};
  return {flat.sequence, {scale, 0, eye}, centred_viewport(flat.viewport.width, flat.viewport.height)};
}

}  // namespace diecast
