#include "server/cli/space_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {
namespace {

constexpr double kTiltDeg = 55;
constexpr double kFieldDeg = 30;

double number_of(std::string_view option, std::string text, double otherwise, double least, double most) {
  if (text.empty()) return otherwise;
  const std::string typed = text;
  text = lower_case(text);
  for (const std::string_view unit : {"deg", "°", "x"}) {
    if (text.ends_with(unit)) text.resize(text.size() - unit.size());
  }
  const std::optional<double> number = parse_number<double>(text);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("{} takes a number from {} to {}, not {}", option, least, most, in_quotes(typed)));
  }
  return *number;
}

}  // namespace

std::vector<Option> space_options(SpaceOptions& options) {
  return under_heading(
      "In 3D, which any of these turns on",
      {{"--tilt", "DEG", fmt::format("From 0 (above) to 180 (below); by default {}", kTiltDeg), &options.tilt},
       {"--turn", "DEG", "Turn the chip anticlockwise", &options.turn},
       {"--field", "DEG", fmt::format("The angle from top to bottom, 0 for orthographic; by default {}", kFieldDeg),
        &options.field},
       {"--height", "UM", "The drawn height to look at; by default the middle of the stack", &options.height},
       {"--exaggerate", "FACTOR", "Multiply all heights", &options.exaggerate},
       {"--explode", "SHARE", "Pull the layers apart, from 0 to 1", &options.explode},
       {"--light", "DEG", "Turn the light anticlockwise", &options.light},
       {"--clip", "x0,y0,x1,y1", "Cut away all outside this area", &options.clip}});
}

std::optional<SpaceShot> SpaceShot::parse(const SpaceOptions& options) {
  if (options == SpaceOptions()) return std::nullopt;
  SpaceShot shot;
  shot.orbit_.tilt_deg = number_of("--tilt", options.tilt, kTiltDeg, 0, 180);
  shot.orbit_.turn_deg = number_of("--turn", options.turn, 0, -360, 360);
  shot.field_deg_ = number_of("--field", options.field, kFieldDeg, 0, 120);
  if (!options.height.empty()) shot.height_um_ = number_of("--height", options.height, 0, -1e9, 1e9);
  shot.shaping_ = {number_of("--exaggerate", options.exaggerate, 1, 1.0 / 16, 4096),
                   number_of("--explode", options.explode, 0, 0, 1)};
  shot.light_deg_ = number_of("--light", options.light, 0, -360, 360);
  if (!options.clip.empty()) shot.clip_um_ = parse_box_um(options.clip, "--clip");
  return shot;
}

Solids SpaceShot::solids(const Chip& chip, const Style& style) const {
  return solids_of(chip.technology->stack, chip.layout, style, shaping_);
}

SpaceView SpaceShot::view(const Chip& chip, const View& subject, const Solids& solids, const Window& window_dbu,
                          PictureSize size) const {
  const auto [bottom, top] = solids.span_dbu();
  Orbit orbit = orbit_;
  orbit.target = {(window_dbu.x0 + window_dbu.x1) / 2, (window_dbu.y0 + window_dbu.y1) / 2,
                  height_um_ ? *height_um_ / chip.layout.dbu_um : (bottom + top) / 2};
  orbit.dbu_per_px = frame_window(subject.top, window_dbu, size.width_px, size.height_px).view.dbu_per_px;
  orbit.nearness = nearness_for(field_deg_, orbit.dbu_per_px, size.height_px);
  SpaceView view = view_from(subject, orbit, size.width_px, size.height_px);
  view.light_deg = light_deg_;
  if (clip_um_) {
    const Window clip = to_dbu(*clip_um_, chip.layout.dbu_um);
    view.clip = {{clip.x0, clip.y0, -SpaceBox::kFar}, {clip.x1, clip.y1, SpaceBox::kFar}};
  }
  return view;
}

Window SpaceShot::window_for_all(const Chip& chip, const Solids& solids, PictureSize size) const {
  constexpr double kFilled = 0.96;
  const Window all = clip_um_ ? to_dbu(*clip_um_, chip.layout.dbu_um) : chip.whole_window_dbu();
  auto [bottom, top] = solids.span_dbu();
  if (solids.substrate) bottom = std::min(bottom, solids.substrate->bottom_dbu);
  const glm::dvec2 middle((all.x0 + all.x1) / 2, (all.y0 + all.y1) / 2);
  const SpaceView first = view(chip, {}, solids, all, size);
  const double slope = std::tan(glm::radians(field_deg_) / 2);
  const double aspect = static_cast<double>(size.width_px) / size.height_px;
  double half_height = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec4 seen = glm::make_mat4(first.view.data()) * glm::dvec4((corner & 1) != 0 ? all.x1 : all.x0,
                                                                           (corner & 2) != 0 ? all.y1 : all.y0,
                                                                           (corner & 4) != 0 ? top : bottom, 1);
    half_height =
        std::max(half_height, std::max(std::abs(seen.x) / aspect, std::abs(seen.y)) / kFilled + seen.z * slope);
  }
  return {middle.x - half_height * aspect, middle.y - half_height, middle.x + half_height * aspect,
          middle.y + half_height};
}

}  // namespace diecast
