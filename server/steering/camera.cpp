#include "server/steering/camera.h"

#include <array>
#include <cmath>
#include <glm/gtc/matrix_access.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "protocol/diecast.pb.h"
#include "renderer/space/space_view.h"
#include "renderer/view.h"
#include "server/net/peer.h"

namespace diecast {
namespace {

constexpr uint32_t kMaxSidePx = 16384;
constexpr uint64_t kMaxViewportPx = 1 << 26;
// Short of the renderer's limits, which leaves room for reduced frames and for margins.
constexpr double kMaxCameraDbuPerPx = kMaxDbuPerPx / 1000;
constexpr double kMaxCornerPx = static_cast<double>(kMaxWorldPx) / 2;

void require(bool condition, const char* reason) {
  if (!condition) throw Refusal(wire::CLOSE_CODE_BAD_MESSAGE, std::string("The camera ") + reason);
}

glm::dmat4 matrix_from(const google::protobuf::RepeatedField<double>& entries) {
  require(entries.size() == 16 && std::ranges::all_of(entries, [](double entry) { return std::isfinite(entry); }),
          "needs two matrices of 16 finite numbers.");
  return glm::make_mat4(entries.data());
}

glm::dmat2 turn_of(uint32_t orientation) {
  constexpr std::array<double, 4> kCosines = {1, 0, -1, 0};
  const double cosine = kCosines.at(orientation % 4);
  const double sine = kCosines.at((orientation + 3) % 4);
  const double mirror = orientation < 4 ? 1 : -1;
  return {cosine, sine, -sine * mirror, cosine * mirror};
}

/// Undoes the rounding of the trip through a matrix, so that a scale does not change with the viewport's size.
double round_to_48_bits(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, 48)), exponent - 48);
}

void require_scale(double dbu_per_px) {
  require(dbu_per_px >= kMinDbuPerPx && dbu_per_px <= kMaxCameraDbuPerPx, "is singular, too near or too far.");
}

/// Every comparison fails for a number that is not finite.
Grid grid_in_space(const glm::dmat4& clip, const glm::dvec2& size_px, const wire::Staging& message) {
  constexpr double kSlack = 1e-6;
  constexpr double kMaxTargetDbu = 1e17;  // And its distance. Together they are well inside the renderer's reach.
  constexpr double kMaxSideOverDistance = 64;
  const std::optional<Staging> staging = checked_staging(message);
  require(staging.has_value(), "stages the stack with a number that is out of range.");

  const glm::dvec3 target = -glm::inverse(glm::dmat3(clip)) * glm::dvec3(clip[3]);
  const double w = glm::dot(glm::row(clip, 3), glm::dvec4(target, 1));
  require(glm::length(target) <= kMaxTargetDbu && w > 0, "is singular, or too far from the origin.");
  const auto row = [&](int index) { return glm::dvec3(glm::row(clip, index)) / w; };
  const double scale = 2 / (size_px.x * glm::length(row(0)));
  require_scale(scale);

  const glm::dvec3 right = row(0) * (scale * size_px.x / 2);
  const glm::dvec3 up = row(1) * (scale * size_px.y / 2);
  require(std::abs(glm::length(up) - 1) < kSlack && std::abs(glm::dot(right, up)) < kSlack, "is stretched or askew.");
  require(std::abs(right.z) < kSlack && up.z > -kSlack, "does not keep the horizon level.");
  const glm::dvec3 back = glm::cross(right, up);
  const double nearness = glm::length(row(3));
  require(glm::length(row(3) + nearness * back) <= kSlack * nearness, "is mirrored, or does not look along its axis.");
  require(nearness * scale * std::max(size_px.x, size_px.y) <= kMaxSideOverDistance, "has too wide a lens.");

  // The scale depends on w, which far from the origin is the difference of large numbers.
  return {static_cast<float>(scale), 0,
          Eye{{target.x, target.y, target.z},
              glm::degrees(std::atan2(std::abs(up.z), back.z)),
              glm::degrees(std::atan2(-right.y, right.x)),
              nearness * kMaxTargetDbu < 1 ? 0 : nearness,
              staging.value()}};
}

}  // namespace

Camera from_wire(const wire::Camera& message) {
  const uint32_t width_px = message.width_px();
  const uint32_t height_px = message.height_px();
  require(std::min(width_px, height_px) > 0 && std::max(width_px, height_px) <= kMaxSidePx &&
              uint64_t{width_px} * height_px <= kMaxViewportPx,
          "has an empty or enormous viewport.");
  const glm::dmat4 clip = matrix_from(message.projection()) * matrix_from(message.view());
  if (message.has_staging()) {
    return {message.sequence(), grid_in_space(clip, {width_px, height_px}, message.staging()),
            centred_viewport(width_px, height_px), message.moving()};
  }
  require(clip[0][3] == 0 && clip[1][3] == 0 && clip[3][3] == 1, "is singular or has perspective.");

  const double dbu_per_px = round_to_48_bits(2 / (width_px * (std::abs(clip[0][0]) + std::abs(clip[1][0]))));
  require_scale(dbu_per_px);

  const glm::dvec2 half_px(width_px / 2.0, height_px / 2.0);
  const auto has_orientation = [&](uint32_t orientation) {
    const glm::dmat2 turn = turn_of(orientation);
    return glm::distance(glm::dvec2(clip[0]) * half_px * dbu_per_px, turn[0]) < 1e-6 &&
           glm::distance(glm::dvec2(clip[1]) * half_px * dbu_per_px, turn[1]) < 1e-6;
  };
  uint32_t orientation = 0;
  while (orientation < 8 && !has_orientation(orientation)) ++orientation;
  require(orientation < 8, "is singular, stretched or askew.");

  const double left_px = -(clip[3][0] + 1) * half_px.x;
  const double top_px = (clip[3][1] - 1) * half_px.y;
  require(std::abs(left_px) <= kMaxCornerPx && std::abs(top_px) <= kMaxCornerPx, "is too far from the origin.");
  return {message.sequence(),
          {dbu_per_px, orientation},
          {std::llround(left_px), std::llround(top_px), width_px, height_px},
          message.moving()};
}

Grid from_wire(const wire::Grid& message) {
  return {message.dbu_per_px(), message.orientation(),
          message.has_eye() ? std::optional(from_wire(message.eye())) : std::nullopt};
}

PixelRect from_wire(const wire::PixelRect& message) {
  return {std::llround(message.x()), std::llround(message.y()), message.width(), message.height()};
}

void to_wire(const Camera& camera, wire::Camera& message) {
  const double scale = camera.grid.dbu_per_px;
  const glm::dvec2 size_px(camera.viewport.width, camera.viewport.height);
  const glm::dvec2 centre_px = glm::dvec2(camera.viewport.x, camera.viewport.y) + size_px / 2.0;
  glm::dmat4 view(turn_of(camera.grid.orientation));
  view[3] = {-centre_px.x * scale, centre_px.y * scale, 0, 1};
  glm::dmat4 projection(1);
  projection[0][0] = 2 / (size_px.x * scale);
  projection[1][1] = 2 / (size_px.y * scale);
  if (const std::optional<Eye>& eye = camera.grid.eye) {
    const SpaceView space = view_from({}, {eye->target_dbu, scale, eye->tilt_deg, eye->turn_deg, eye->nearness},
                                      static_cast<uint32_t>(size_px.x), static_cast<uint32_t>(size_px.y));
    view = glm::make_mat4(space.view.data());
    projection = glm::make_mat4(space.projection.data());
    to_wire(eye->staging, *message.mutable_staging());
  }

  message.set_sequence(camera.sequence);
  message.mutable_view()->Assign(glm::value_ptr(view), glm::value_ptr(view) + 16);
  message.mutable_projection()->Assign(glm::value_ptr(projection), glm::value_ptr(projection) + 16);
  message.set_width_px(static_cast<uint32_t>(camera.viewport.width));
  message.set_height_px(static_cast<uint32_t>(camera.viewport.height));
  message.set_moving(camera.moving);
}

void to_wire(const Grid& grid, wire::Grid& message) {
  message.set_dbu_per_px(grid.dbu_per_px);
  message.set_orientation(grid.orientation);
  if (grid.eye) to_wire(*grid.eye, *message.mutable_eye());
}

void to_wire(const PixelRect& rect, wire::PixelRect& message) {
  message.set_x(static_cast<double>(rect.x));
  message.set_y(static_cast<double>(rect.y));
  message.set_width(static_cast<uint32_t>(rect.width));
  message.set_height(static_cast<uint32_t>(rect.height));
}

}  // namespace diecast
