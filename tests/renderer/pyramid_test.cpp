#include <cmath>
#include <numeric>

#include "tests/renderer/rig.h"
#include "tests/renderer/textures.h"
#include "tests/support/random_layout.h"
#include "tests/support/reference.h"

namespace diecast {
namespace {

/// Pyramids blur an edge by up to a texel, but keep the area.
constexpr Tolerance kBlur{.pixel = 96, .block = 28, .mean = 7};

DIECAST_ON_EACH_BUILD(Pyramids);

/// Zooms from 25 units a pixel until a chip of 40,000 units is a speck, and holds both qualities against the reference.
void expect_true_at_every_zoom(const Rig& rig, Step centre_dbu, int zooms) {
  const std::vector<uint64_t> shapes = flattened_shape_counts(rig.layout, kTop);
  ASSERT_LT(rig.work(centred_on(centre_dbu, 2000, 32), Quality::kMoving), std::reduce(shapes.begin(), shapes.end()) / 4)
      << "no pyramid is in use";
  for (int zoom = 0; zoom < zooms; ++zoom) {
    const double dbu_per_px = 25.3 * std::exp2(10.0 * zoom / zooms);
    const Framing framing = centred_on(centre_dbu, dbu_per_px, 32, zoom % 8);
    const std::vector<Picture> expected = reference_coverage(rig.layout, framing);
    for (const Quality quality : {Quality::kMoving, Quality::kSettled}) {
      const std::vector<Picture> actual = rig.coverages(framing, quality);
      for (size_t layer = 0; layer < actual.size(); ++layer) {
        SCOPED_TRACE(testing::Message() << dbu_per_px << " units a pixel, layer index " << layer << ", quality "
                                        << static_cast<int>(quality));
        ASSERT_TRUE(looks_like(actual[layer], expected[layer], kBlur));
        ASSERT_TRUE(marks_same_places(actual[layer], expected[layer], 3));
      }
    }
  }
}

TEST_P(Pyramids, AreTrueToFillArraysAndWires) {
  expect_true_at_every_zoom(load(busy_layout()), {17'000, -18'500}, cases(13, 5));
}

TEST_P(Pyramids, DoNotCountADoubledMacroTwice) {
  LayoutBuilder builder;
  const CellIndex macro = builder.add_cell();
  const CellIndex wrapper = builder.add_cell();
  add_fill(builder, macro, 0, 200, 1);
  builder.place(wrapper, macro);
  for (const CellIndex cell : {macro, macro, wrapper}) builder.place(kTop, cell);
  expect_true_at_every_zoom(load(builder.finish()), {10'000, 10'000}, cases(17, 5));
}

TEST_P(Pyramids, UniteFillWithWhatItOverlays) {
  // On layer 0 the two cells' squares interleave and so add up. On layer 1 they fall at random.
  LayoutBuilder builder(2);
  for (const int32_t half : {0, 1}) {
    const CellIndex cell = builder.add_cell();
    builder.add_shape(cell, 0, ShapeKind::kRect, {{50 * half, 0}, {50 * half + 45, 90}}, 0, square_lattice(200, 100));
    add_fill(builder, cell, 1, 200, half);
    builder.place(kTop, cell, {5000 * half, 0});
  }
  expect_true_at_every_zoom(load(builder.finish()), {6000, 10'000}, cases(17, 5));
}

TEST_P(Pyramids, UniteTheOverlappingCopiesOfAnArray) {
  LayoutBuilder builder;
  const CellIndex macro = builder.add_cell();
  builder.add_shape(macro, 0, ShapeKind::kRect, {{0, 0}, {55, 55}}, 0, square_lattice(100, 100));
  builder.place(kTop, macro, {}, {}, square_lattice(4, 3000));
  expect_true_at_every_zoom(load(builder.finish()), {9000, 9000}, cases(17, 5));
}

TEST_P(Pyramids, KeepTheDensityOfViaArrays) {
  LayoutBuilder builder(2);
  const CellIndex via = builder.add_cell();
  builder.add_rect(via, 0, {0, 0, 64, 64});
  builder.place(kTop, via, {}, {}, square_lattice(256, 128));  // In step with any grid of powers of two.
  builder.add_shape(kTop, 1, ShapeKind::kRect, {{0, 0}, {30, 30}}, 0, Repetition{220, 220, {141, 17}, {-9, 150.5}});
  expect_true_at_every_zoom(load(builder.finish()), {16'000, 16'000}, cases(17, 5));
}

TEST_P(Pyramids, KeepTheDensityOfRowsFarThinnerThanAPixel) {
  LayoutBuilder builder;
  const CellIndex row = builder.add_cell();
  builder.add_shape(row, 0, ShapeKind::kRect, {{0, 0}, {50, 50}}, 0, Repetition{20'000, 1, {100, 0}, {}});
  builder.place(kTop, row, {}, {}, Repetition{1, 20'000, {}, {0, 100}});
  const Rig rig = load(builder.finish());
  for (const double dbu_per_px : {700, 5000, 40'000}) {
    EXPECT_NEAR(rig.coverage(centred_on({1e6, 1e6}, dbu_per_px, 32), Quality::kMoving).mean(), 64, 4) << dbu_per_px;
  }
}

TEST_P(Pyramids, KeepTheDensityOfAGratingFinerThanTheSamples) {
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {20, 1'000'000}}, 0, Repetition{25'000, 1, {40, 0}, {}});
  const Rig rig = load(builder.finish());
  EXPECT_NEAR(rig.coverage(centred_on({5e5, 5e5}, 25'000, 32), Quality::kSettled).mean(), 128, 6);
}

TEST_P(Pyramids, KeepBothDiagonals) {
  LayoutBuilder builder(2);
  for (int32_t x = -20'000; x < 20'000; x += 128) {
    for (int32_t y = -10'000; y < 10'000; y += 500) {
      builder.add_shape(kTop, 0, ShapeKind::kFlushPath, {{x + y, y}, {x + y + 500, y + 500}}, 30);
      builder.add_shape(kTop, 1, ShapeKind::kFlushPath, {{x - y, y}, {x - y - 500, y + 500}}, 30);
    }
  }
  expect_true_at_every_zoom(load(builder.finish()), {500, 9000}, cases(13, 5));
}

TEST_P(Pyramids, FollowATurnedAndMagnifiedMacro) {
  LayoutBuilder builder;
  const CellIndex macro = builder.add_cell();
  add_fill(builder, macro, 0, 200, 1);
  builder.add_rect(macro, 0, {0, 0, 9000, 3000});
  builder.place(kTop, macro, {}, {true, 33, 1.7});
  builder.place(kTop, macro, {-2000, 0}, {false, 90, 0.6});
  expect_true_at_every_zoom(load(builder.finish()), {3000, 0}, cases(17, 5));
}

TEST_P(Pyramids, NeverLoseALoneVia) {
  LayoutBuilder builder(2);
  add_fill(builder, kTop, 0, 200, 1);
  builder.add_rect(kTop, 0, {-9000, 5000, -8998, 5002});
  builder.add_rect(kTop, 1, {5000, 5000, 5002, 5002});
  const Rig rig = load(builder.finish());
  expect_true_at_every_zoom(rig, {-9000, 5000}, cases(11, 5));
  expect_true_at_every_zoom(rig, {5000, 5000}, cases(11, 5));
}

TEST_P(Pyramids, AreTrueToRandomHierarchies) {
  for (int seed = 100; seed < 100 + cases(4, 1); ++seed) {
    const Rig rig = load(random_layout(seed));
    for (const double dbu_per_px : {410, 1300, 5100}) {
      const Framing framing = centred_on({}, dbu_per_px, 32, seed % 8);
      const std::vector<Picture> expected = reference_coverage(rig.layout, framing);
      const std::vector<Picture> actual = rig.coverages(framing, Quality::kSettled);
      for (size_t layer = 0; layer < actual.size(); ++layer) {
        ASSERT_TRUE(looks_like(actual[layer], expected[layer], kBlur)) << "seed " << seed << ", " << dbu_per_px;
      }
    }
  }
}

/// From one frame of a slow gesture to the next. Single pixels change as edges cross them; the tone must not.
constexpr Tolerance kNoPop{.pixel = 56, .block = 13, .mean = 2.5};

TEST_P(Pyramids, ASlowZoomThroughEveryLevelShowsNoPop) {
  const Rig rig = load(busy_layout());
  const Style style = colorful_style(rig.layout);
  const auto frame = [&](double dbu_per_px) {
    return rig.draw(centred_on({1234, 4321}, dbu_per_px, 16), style, Quality::kMoving);
  };
  Picture previous = frame(10);
  for (double dbu_per_px = 10; dbu_per_px < 1900; dbu_per_px *= 1.02) {
    const Picture next = frame(dbu_per_px);
    ASSERT_TRUE(looks_like(next, previous, kNoPop)) << dbu_per_px << " units a pixel";
    previous = next;
  }
}

TEST_P(Pyramids, APanByFractionsOfAPixelShowsNoFlicker) {
  const Rig rig = load(busy_layout());
  const Style style = colorful_style(rig.layout);
  for (const double dbu_per_px : {30, 100, 200, 400, 1000}) {
    const auto frame = [&](double shift_px) {
      return rig.draw(centred_on({shift_px * dbu_per_px, shift_px * dbu_per_px / 2}, dbu_per_px, 16), style,
                      Quality::kMoving);
    };
    Picture previous = frame(0);
    for (int step = 1; step <= cases(16, 4); ++step) {
      const Picture next = frame(step / 8.0);
      ASSERT_TRUE(looks_like(next, previous, kNoPop)) << dbu_per_px << " units a pixel, step " << step;
      previous = next;
    }
  }
}

TEST_P(Pyramids, AMovingFrameIsCloseToTheSettledOne) {
  const Rig rig = load(busy_layout());
  const Style style = colorful_style(rig.layout);
  for (double dbu_per_px = 20; dbu_per_px < 2000; dbu_per_px *= cases(17, 40) / 10.0) {
    const Framing framing = centred_on({}, dbu_per_px, 32);
    const Picture moving = rig.draw(framing, style, Quality::kMoving);
    EXPECT_LE(difference_of(moving, rig.draw(framing, style, Quality::kSettled)).mean(), 7) << dbu_per_px;
  }
}

TEST_P(Pyramids, AMovingFrameDoesNotLightUpThePixelsBesideSparseWires) {
  // Piled up, so that they are baked at texels of 128 units. The filter spreads each wire over two rows of pixels.
  LayoutBuilder builder;
  Dice dice(1);
  for (int32_t y = 0; y < 8192; y += dice.between(400, 600)) {
    for (int32_t x = 0; x < 8192; x += 2) builder.add_rect(kTop, 0, {x, y, x + 200, y + 24});
  }
  const Rig rig = load(builder.finish());
  const Style style{.background = 0, .paints = {{.opacity = 1, .far_opacity = 1}}};
  const Framing framing = centred_on({4000, 4000}, 135, 48);
  ASSERT_LT(rig.work(framing, Quality::kMoving), rig.work(framing, Quality::kExact) / 4);
  const Picture exact = rig.draw(framing, style, Quality::kExact);
  const Picture moving = rig.draw(framing, style, Quality::kMoving);
  std::vector<double> beside;
  for (size_t at = 0; at < exact.bytes.size(); ++at) {
    if (exact.bytes[at] == 0 && moving.bytes[at] != 0) beside.push_back(moving.bytes[at]);
  }
  ASSERT_GT(beside.size(), 100);
  // A settled frame's floor would make each of them at least 30.
  EXPECT_LT(std::reduce(beside.begin(), beside.end()) / static_cast<double>(beside.size()), 24);
}

}  // namespace
}  // namespace diecast
