// Rays that are wider than the detail, and the two builds against each other.

#include <numeric>
#include <ranges>

#include "tests/rays/space_rig.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

DIECAST_ON_EACH_BUILD(StraightDown);

/// The share of each pixel that a white slab of one layer takes, out of 255, with the view of `centred_on`.
Picture opacity_from_above(const Rig& rig, LayerIndex layer, Step centre, double dbu_per_px, uint32_t side_px,
                           Refinement refinement) {
  const SpaceView view = looking({{centre.x, centre.y, 0}, dbu_per_px}, side_px);
  // Over white, what the slab leaves of the background is all that a picture gains.
  Solids solids = solids_for(rig.layout, {slab_of(std::to_string(layer + 1), 0, 300)});
  const Picture over_black = picture_in_space(rig, view, solids, refinement);
  solids.background = 0xffffff;
  const Picture over_white = picture_in_space(rig, view, solids, refinement);
  Picture opacity(over_black.width_px, over_black.height_px);
  for (int y = 0; y < opacity.height_px; ++y) {
    for (int x = 0; x < opacity.width_px; ++x) opacity.at(x, y) = 255 - (over_white.at(x, y) - over_black.at(x, y));
  }
  return opacity;
}

TEST_P(StraightDown, RaysHitWhereTheFlatPictureIsCoveredAndNowhereElse) {
  std::array<int, 2> checked{};
  for (int seed = 0; seed < cases(12, 2); ++seed) {
    const Rig rig = load(random_layout(seed));
    const Step centre{37.25 * seed, -11.5 * seed};
    const double dbu_per_px = 20 + 30 * seed;
    const std::vector<Picture> flat = rig.coverages(centred_on(centre, dbu_per_px, 64));
    for (LayerIndex layer = 0; layer < flat.size(); ++layer) {
      const Picture hits = opacity_from_above(rig, layer, centre, dbu_per_px, 64, Refinement::kExact);
      for (size_t pixel = 0; pixel < hits.bytes.size(); ++pixel) {
        const int coverage = flat[layer].bytes[pixel];
        if (coverage != 0 && coverage != 255) continue;
        // A gap can be too narrow for 31 samples and still hold a pixel's centre.
        checked[hits.bytes[pixel] == coverage ? 1 : 0] += coverage != 0 ? 1 : 0;
        ASSERT_TRUE(coverage != 0 || hits.bytes[pixel] == 0) << "seed " << seed << ", pixel " << pixel;
      }
    }
  }
  EXPECT_GT(checked[1], 1000);
  EXPECT_LE(checked[0], checked[1] / 1000);
}

TEST_P(StraightDown, OpacityIsTheFlatCoverageAtEveryZoom) {
  const Rig rig = load(routed_block(400'000));
  const Step centre{201'000, 199'000};
  for (double dbu_per_px = 30; dbu_per_px < 30'000; dbu_per_px *= cases(2, 8)) {
    const Picture flat = rig.coverages(centred_on(centre, dbu_per_px, 32)).at(2);
    EXPECT_TRUE(looks_like(opacity_from_above(rig, 2, centre, dbu_per_px, 32, Refinement::kSharp), flat,
                           {.pixel = 160, .block = 40, .mean = 6}))
        << dbu_per_px;
    EXPECT_TRUE(looks_like(opacity_from_above(rig, 2, centre, dbu_per_px, 32, Refinement::kSmooth), flat,
                           {.pixel = 80, .block = 20, .mean = 5}))
        << dbu_per_px;
  }
}

/// How far a pixel lies from the mean of itself a frame before and after, on average. Smooth motion gives nearly none.
double shimmer(const Rig& rig, Orbit orbit, Refinement refinement) {
  const Solids solids = solids_for(rig.layout, routed_stack());
  std::vector<Picture> frames;
  for (int frame = 0; frame < 8; ++frame) {
    orbit.turn_deg += 0.2;
    orbit.tilt_deg += 0.03;
    orbit.dbu_per_px *= 1.002;
    frames.push_back(picture_in_space(rig, looking(orbit, 96, 30), solids, refinement));
  }
  double sum = 0;
  for (size_t frame = 1; frame + 1 < frames.size(); ++frame) {
    for (size_t at = 0; at < frames[0].bytes.size(); ++at) {
      sum += std::abs(frames[frame].bytes[at] - (frames[frame - 1].bytes[at] + frames[frame + 1].bytes[at]) / 2.0);
    }
  }
  return sum / static_cast<double>((frames.size() - 2) * frames[0].bytes.size());
}

TEST(SlowOrbit, DoesNotShimmerWhereDetailIsFinerThanAPixel) {
  const Rig rig(routed_block(800'000), shared_device(DeviceChoice::kCpu));
  for (const double tilt_deg : {20, 55, 78}) {
    for (const double dbu_per_px : {150, 300, 700, 1500, 3000, 6000}) {
      const Orbit orbit{{400'000, 400'000, 450}, dbu_per_px, tilt_deg, 25};
      const double moving = shimmer(rig, orbit, Refinement::kMoving);
      // Up close, the near wires are some pixels wide, and their edges creep.
      EXPECT_LT(moving, dbu_per_px < 700 ? 3 : 1.5) << tilt_deg << " degrees, " << dbu_per_px;
      // Rays of no width show that the measure can tell.
      EXPECT_GT(shimmer(rig, orbit, Refinement::kExact), (dbu_per_px < 700 ? 3 : 12) * moving)
          << tilt_deg << " degrees, " << dbu_per_px;
    }
  }
}

TEST(WideRays, LookLikeManyThinOnes) {
  const Rig rig(routed_block(200'000), shared_device(DeviceChoice::kCpu));
  const Solids solids = solids_for(rig.layout, routed_stack());
  for (const double tilt_deg : {0, 45, 70}) {
    const SpaceView view = looking({{100'000, 100'000, 450}, 800, tilt_deg, 30}, 64);
    EXPECT_TRUE(looks_like(picture_in_space(rig, view, solids, Refinement::kMoving),
                           picture_in_space(rig, view, solids, Refinement::kExact),
                           {.pixel = 255, .block = 255, .mean = 14}))
        << tilt_deg;
  }
}

TEST(RayWork, FollowsTheScreenAndNotTheChip) {
  for (const uint32_t side : {1000, 1'000'000}) {
    LayoutBuilder builder(2);
    const CellIndex via = builder.add_cell();
    builder.add_rect(via, 0, {0, 0, 200, 200});
    builder.place(kTop, via, {}, {}, square_lattice(side, 500));
    // The layer's typical shape is then huge, and says nothing of the array.
    for (int32_t plate = 0; plate < 30; ++plate)
      builder.add_rect(kTop, 0, {-90'000, plate * 90'000, -10'000, plate * 90'000 + 80'000});
    const Rig rig(builder.finish(), shared_device(DeviceChoice::kCpu));
    const Solids solids = solids_for(rig.layout, {slab_of("1", 0, 50'000)});
    for (double dbu_per_px = 10; dbu_per_px < side * 10.0; dbu_per_px *= 4) {
      for (const double tilt_deg : {0, 60, 89}) {
        Work work;
        const SpaceView view = looking({{side * 250.0, side * 250.0, 50'000}, dbu_per_px, tilt_deg, 30}, 64, 40);
        EXPECT_GT(picture_in_space(rig, view, solids, Refinement::kMoving, &work).mean(), 5);
        EXPECT_LT(work.nodes + work.primitives, 64 * 64 * 600) << side << ", " << dbu_per_px << ", " << tilt_deg;
      }
    }
  }
}

constexpr Tolerance kRounding{.pixel = 255, .block = 16, .mean = 0.2};

TEST(VulkanRays, DrawWhatTheCppBuildDraws) {
  uint64_t packets = 0;
  uint64_t handed_over = 0;
  for (uint32_t seed = 0; seed < 4; ++seed) {
    const Layout layout = seed < 2 ? routed_block(300'000) : random_layout(seed);
    const Rig cpp(layout, shared_device(DeviceChoice::kCpu));
    const Rig vulkan(layout, shared_device(DeviceChoice::kVulkan));
    std::vector<Slab> slabs = routed_stack();
    slabs.push_back(slab_of("1*3-2", 900, 1000, 0xffff00));
    slabs[0].metalness = 1;
    Solids solids = solids_of({.slabs = slabs}, layout, colorful_style(layout));
    solids.slabs[2].opacity = seed == 3 ? 0.5 : 1;
    const double middle = seed < 2 ? 150'000 : 0;
    // The finest first, since a GPU leaves quick frames to the C++ build until it has compiled the kernel.
    for (const Refinement refinement : std::views::reverse(kRefinements)) {
      const uint32_t side_px = refinement == Refinement::kFine ? 16 : 32;
      const SpaceView view =
          looking({{middle, middle, 500}, seed == 0 ? 6000.0 : 40.0 * seed, 25.0 + 20 * seed, 30}, side_px, 40);
      Work work;
      const Picture expected = picture_in_space(cpp, view, solids, refinement);
      const Picture actual = picture_in_space(vulkan, view, solids, refinement, &work);
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", refinement " << static_cast<int>(refinement));
      EXPECT_TRUE(looks_like(actual, expected, kRounding));
      EXPECT_LT(difference_of(actual, expected).mean(), 0.5);
      EXPECT_GT(work.nodes, 0);
      packets += (side_px / 16 * side_px / 16) << (2 * std::max(static_cast<int>(refinement) - 1, 0));
      handed_over += work.handed_over;
    }
  }
  EXPECT_LT(handed_over, packets / 4);
}

TEST(VulkanRays, MissNothingThatIsListedBeforeTheyAreCast) {
  const Layout layout = routed_block(60'000);
  const Rig cpp(layout, shared_device(DeviceChoice::kCpu));
  const Rig vulkan(layout, shared_device(DeviceChoice::kVulkan));
  const Solids solids = solids_for(layout, routed_stack());
  for (const double dbu_per_px : {10, 150, 2000}) {
    for (const double tilt_deg : {0, 60, 86, 90, 130}) {
      for (const double field_deg : {0, 10}) {
        // Near a corner, so that some rays enter from the side. A close eye is among the slabs.
        const SpaceView view = looking({{2000, 3000, 450}, dbu_per_px, tilt_deg, 30}, 48, field_deg);
        EXPECT_TRUE(looks_like(picture_in_space(vulkan, view, solids, Refinement::kMoving),
                               picture_in_space(cpp, view, solids, Refinement::kMoving), kRounding))
            << dbu_per_px << " units a pixel, tilt " << tilt_deg << ", field " << field_deg;
      }
    }
  }
}

TEST(VulkanRays, LeaveWhatIsTooMuchForOneDispatchToTheCppBuildAndDropNothing) {
  const Layout layout = routed_block(600'000);
  const Rig cpp(layout, shared_device(DeviceChoice::kCpu));
  const Rig vulkan(layout, shared_device(DeviceChoice::kVulkan));
  const Solids solids = solids_for(layout, routed_stack());
  const SpaceView view = looking({{300'000, 300'000, 0}, 30'000, 30, 10}, 48);
  const Picture expected = picture_in_space(cpp, view, solids, Refinement::kExact);

  const auto canvas = vulkan.renderer.make_canvas(48, 48, PixelFormat::kRgbx);
  const std::array<Region, 2> parts = {{{0, 0, 10, 48}, {10, 0, 36, 48, 10, 0}}};
  canvas->draw(view, solids, Refinement::kExact, parts);
  EXPECT_GT(canvas->work().handed_over, 0);
  EXPECT_LT(canvas->work().handed_over, 12);
  const Region rest{46, 0, 2, 48, 46, 0};
  canvas->draw(view, solids, Refinement::kExact, {&rest, 1});
  EXPECT_GT(expected.mean(), 2);
  EXPECT_TRUE(looks_like(picture_on(*canvas, {0, 0, 48, 48}), expected, kRounding));
}

}  // namespace
}  // namespace diecast
