// Rays against a brute-force reference, which tries every side of every copy of every shape.

#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/trigonometric.hpp>

#include "tests/rays/space_rig.h"
#include "tests/support/flat.h"

namespace diecast {
namespace {

using glm::dvec3;
using query::FlatItem;

struct Line {
  dvec3 origin;
  dvec3 heading;  ///< Of length one.
  double start;   ///< The eye, or far back.
};

struct Meeting {
  int slab = -1;
  double t = HUGE_VAL;
};

/// A random layout under a random stack, and cameras on it.
class RandomSpace {
public:
  RandomSpace(uint32_t seed, DeviceChoice device) : case_(seed), rig(case_.layout, shared_device(device)) {
    constexpr std::array kExpressions = {"1",   "2",   "3",   "1",     "2",   "3",
                                         "1+3", "1*2", "2-3", "3-1-2", "1^2", "1*3+2-1*2"};
    Dice& dice = case_.dice;
    for (const Color color : {0xff0000, 0x00ff00, 0x0000ff}) {
      const double bottom = dice.between(-500, 1500) + dice.fraction();
      slabs_.push_back(slab_of(kExpressions[dice.between(0, kExpressions.size() - 1)], bottom,
                               bottom + dice.between(20, 900), color));
    }
    solids = solids_for(rig.layout, slabs_);
    case_.selection.layers = {0, 1, 2};
    shapes_ = query::Flat(case_.selection).shapes;
  }

  /// Moves the camera somewhere else: above, below, beside or within the slabs.
  void aim(uint32_t side_px) {
    Dice& dice = case_.dice;
    const auto near = case_.near_a_shape(200);
    orbit_ = {{near.x, near.y, dice.between(-300, 1500) + dice.fraction()},
              std::exp2(dice.fraction() * 7) * 16 / side_px,
              dice.one_in(4) ? 85 + dice.fraction() * 10 : dice.fraction() * 180,
              dice.fraction() * 360};
    const double field_deg = dice.one_in(3) ? 0 : dice.between(5, 100);
    orbit_.nearness = nearness_for(field_deg, orbit_.dbu_per_px, side_px);
    view = looking(orbit_, side_px, field_deg);
    view.subject.filter = &case_.selection.filter;
    if (dice.one_in(3)) {
      for (size_t axis = 0; axis < 3; ++axis) {
        view.clip.low[axis] = orbit_.target[axis] - 900 * dice.fraction();
        view.clip.high[axis] = orbit_.target[axis] + 900 * dice.fraction();
      }
    }
  }

  /// Worked out from the angles, without the matrices.
  [[nodiscard]] Line line_through(double x_px, double y_px) const {
    const double tilt = glm::radians(orbit_.tilt_deg);
    const double turn = glm::radians(orbit_.turn_deg);
    const dvec3 right(std::cos(turn), -std::sin(turn), 0);
    const dvec3 ahead(std::sin(turn), std::cos(turn), 0);
    const dvec3 up = ahead * std::cos(tilt) + dvec3(0, 0, std::sin(tilt));
    const dvec3 forward = ahead * std::sin(tilt) - dvec3(0, 0, std::cos(tilt));
    const dvec3 target = glm::make_vec3(orbit_.target.data());
    const dvec3 through =
        target + (right * (x_px - view.width_px / 2.0) - up * (y_px - view.height_px / 2.0)) * orbit_.dbu_per_px;
    if (orbit_.nearness == 0) return {through, forward, -1e9};
    const dvec3 eye = target - forward / orbit_.nearness;
    return {eye, glm::normalize(through - eye), 0};
  }

  /// Nothing if moving the line a little changes the answer, since scenes store slanted sides to 1/256 of a unit.
  [[nodiscard]] std::optional<Meeting> certain_meeting(const Line& line) const {
    std::vector<const FlatItem*> near;
    for (const FlatItem& shape : shapes_) {
      const auto aside = [&](const auto& point) {
        return (point.x - line.origin.x) * line.heading.y - (point.y - line.origin.y) * line.heading.x;
      };
      const auto [least, most] = std::ranges::minmax(shape.outline, {}, aside);
      if (aside(least) < 1 && aside(most) > -1) near.push_back(&shape);
    }
    const Meeting meeting = first_meeting(line, near);
    for (const dvec3 nudge : {dvec3(1, 0.3, 0), dvec3(-1, -0.3, 0), dvec3(-0.3, 1, 0), dvec3(0.3, -1, 0)}) {
      const Meeting other = first_meeting({line.origin + nudge * 0.1, line.heading, line.start}, near);
      if (other.slab != meeting.slab || std::abs(other.t - meeting.t) > kReach) return std::nullopt;
    }
    return meeting;
  }

  static constexpr double kReach = 1;

private:
  [[nodiscard]] Meeting first_meeting(const Line& line, const std::vector<const FlatItem*>& shapes) const {
    Meeting first;
    for (int index = 0; index < std::ssize(slabs_); ++index) {
      const double t = first_within(line, slabs_[index], shapes);
      // Two slabs that are cut by one cap coincide there, and the later one is seen.
      if (t != HUGE_VAL && t <= first.t + 1e-6) first = {index, t};
    }
    return first;
  }

  [[nodiscard]] double first_within(const Line& line, const Slab& slab,
                                    const std::vector<const FlatItem*>& shapes) const {
    dvec3 low = glm::max(glm::make_vec3(view.clip.low.data()), dvec3(-1e9, -1e9, slab.bottom_um * 1000));
    dvec3 high = glm::min(glm::make_vec3(view.clip.high.data()), dvec3(1e9, 1e9, slab.top_um() * 1000));
    if (low.z >= high.z) return HUGE_VAL;
    low = (low - line.origin) / line.heading;
    high = (high - line.origin) / line.heading;
    const dvec3 enter = glm::min(low, high);
    const dvec3 leave = glm::max(low, high);
    const double from = std::max({enter.x, enter.y, enter.z, line.start});
    const double to = std::min({leave.x, leave.y, leave.z});
    if (from >= to) return HUGE_VAL;
    std::vector<double> stops = {from, to};
    for (const FlatItem* shape : shapes) {
      for (size_t side = 0; side < shape->outline.size(); ++side) {
        const auto a = shape->outline[side];
        const auto b = shape->outline[(side + 1) % shape->outline.size()];
        const double cross = line.heading.x * (b.y - a.y) - line.heading.y * (b.x - a.x);
        const double t = ((a.x - line.origin.x) * (b.y - a.y) - (a.y - line.origin.y) * (b.x - a.x)) / cross;
        const double along = ((a.x - line.origin.x) * line.heading.y - (a.y - line.origin.y) * line.heading.x) / cross;
        if (along >= 0 && along <= 1 && t > from && t < to) stops.push_back(t);
      }
    }
    std::ranges::sort(stops);
    bool around_eye = from == line.start;
    for (size_t stop = 0; stop + 1 < stops.size(); ++stop) {
      if (stops[stop + 1] - stops[stop] < 1e-6) continue;
      const dvec3 point = line.origin + line.heading * ((stops[stop] + stops[stop + 1]) / 2);
      const bool inside = slab.layers.holds([&](const DrawnLayer& drawn) {
        return std::ranges::any_of(shapes, [&](const FlatItem* shape) {
          return shape->layer + 1 == drawn.layer && shape->covers({point.x, point.y});
        });
      });
      around_eye = around_eye && inside;
      if (inside && !around_eye) return stops[stop];
    }
    return HUGE_VAL;
  }

  query::RandomCase case_;
  std::vector<Slab> slabs_;
  std::vector<FlatItem> shapes_;
  Orbit orbit_;

public:
  Rig rig;
  Solids solids;
  SpaceView view;
};

TEST(PickRay, MeetsWhatTheBruteForceReferenceMeets) {
  int hits = 0;
  int misses = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    RandomSpace space(seed, DeviceChoice::kCpu);
    for (int shot = 0; shot < 60; ++shot) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", shot " << shot);
      space.aim(16);
      const double x_px = shot % 16 + 0.25;
      const Line line = space.line_through(x_px, 7.5);
      const std::optional<Meeting> expected = space.certain_meeting(line);
      if (!expected) continue;
      const std::optional<SpaceHit> hit = space.rig.renderer.pick(space.view, space.solids, x_px, 7.5);
      EXPECT_EQ(hit ? static_cast<int>(space.solids.slabs.at(hit->solid.value()).slab) : -1, expected->slab);
      ++(hit ? hits : misses);
      if (!hit || expected->slab < 0) continue;
      EXPECT_LT(glm::distance(glm::make_vec3(hit->point.data()), line.origin + line.heading * expected->t),
                RandomSpace::kReach);
      EXPECT_LT(glm::dot(glm::make_vec3(hit->normal.data()), line.heading), 0);
    }
  }
  EXPECT_GT(hits, 500);
  EXPECT_GT(misses, 100);
}

DIECAST_ON_EACH_BUILD(Prisms);

TEST_P(Prisms, EachPixelShowsTheSlabThatTheBruteForceReferenceMeets) {
  constexpr int kSidePx = 32;
  int hits = 0;
  uint64_t handed_over = 0;
  for (uint32_t seed = 100; seed < 100U + cases(16, 6); ++seed) {
    RandomSpace space(seed, GetParam());
    for (int shot = 0; shot < 3; ++shot) {
      space.aim(kSidePx);
      Work work;
      const Picture picture = picture_in_space(space.rig, space.view, space.solids, Refinement::kExact, &work);
      handed_over += work.handed_over;
      for (int pixel = shot; pixel < kSidePx * kSidePx; pixel += 13) {
        const int x = pixel % kSidePx;
        const int y = pixel / kSidePx;
        const std::optional<Meeting> expected = space.certain_meeting(space.line_through(x + 0.5, y + 0.5));
        if (!expected) continue;
        hits += expected->slab >= 0 ? 1 : 0;
        ASSERT_EQ(hue_at(picture, x, y), expected->slab)
            << "seed " << seed << ", shot " << shot << ", " << x << "," << y;
      }
    }
  }
  EXPECT_GT(hits, 300);
  EXPECT_LT(handed_over, 18) << "of 72 packets";
}

}  // namespace
}  // namespace diecast
