#include "layout/section/cut.h"

#include <gmock/gmock.h>

#include "tests/support/flat.h"
#include "tests/support/layout_builder.h"

namespace diecast::section {
namespace {

using query::Edge;
using query::Indexed;
using query::Xy;
using testing::ElementsAre;
using testing::IsEmpty;

Stretches cut_one(const Indexed& chip, const Edge& line, const std::string& expression = "1/0") {
  return cut(chip.all, line, std::array{parse_layer_expression(expression)}, {}).value().at(0);
}

Layout with_rects(const std::vector<std::pair<LayerIndex, Rect>>& rects) {
  LayoutBuilder builder(3);
  for (const auto& [layer, rect] : rects) builder.add_rect(kTop, layer, rect);
  return builder.finish();
}

TEST(Section, UnitesShapesThatAbutOrOverlapAndKeepsAGapOfOneUnit) {
  const Indexed chip(with_rects({{0, {10, 0, 20, 9}}, {0, {20, 0, 35, 9}}, {0, {30, 0, 50, 9}}, {0, {51, 0, 60, 9}}}));
  EXPECT_THAT(cut_one(chip, {{0, 5}, {100, 5}}), ElementsAre(Stretch{10, 50}, Stretch{51, 60}));
  EXPECT_THAT(cut_one(chip, {{100, 5}, {0, 5}}), ElementsAre(Stretch{40, 49}, Stretch{50, 90}));
}

TEST(Section, TellsAPieceThatEndsWithTheLineFromOneThatGoesOn) {
  const Indexed chip(with_rects({{0, {-50, 0, 20, 9}}, {0, {80, 0, 100, 9}}}));
  EXPECT_THAT(cut_one(chip, {{0, 5}, {100, 5}}), ElementsAre(Stretch{-kOverhangDbu, 20}, Stretch{80, 100}));
  EXPECT_THAT(cut_one(chip, {{20, 5}, {80, 5}}), IsEmpty());
}

TEST(Section, AlongAnEdgeCutsTheSameSideFromEitherEnd) {
  const Indexed chip(with_rects({{0, {10, 10, 20, 20}}}));
  for (const auto& [from, to] : {std::pair(0.0, 30.0), {30.0, 0.0}}) {
    EXPECT_THAT(cut_one(chip, {{from, 10}, {to, 10}}), ElementsAre(Stretch{10, 20}));
    EXPECT_THAT(cut_one(chip, {{10, from}, {10, to}}), ElementsAre(Stretch{10, 20}));
    EXPECT_THAT(cut_one(chip, {{from, 20}, {to, 20}}), IsEmpty());
    EXPECT_THAT(cut_one(chip, {{20, from}, {20, to}}), IsEmpty());
  }
}

TEST(Section, FindsNoSeamWhereASlantedLinePassesThroughCorners) {
  const Indexed chip(with_rects({{0, {0, 0, 30, 40}}, {0, {30, 40, 60, 80}}, {0, {60, 0, 90, 80}}}));
  const Stretches pieces = cut_one(chip, {{-30, -40}, {90, 120}});
  ASSERT_EQ(pieces.size(), 1);
  EXPECT_NEAR(pieces[0].from_dbu, 50, 1e-9);
  EXPECT_NEAR(pieces[0].to_dbu, 150, 1e-9);
}

TEST(Section, WorksOutDerivedLayers) {
  const Indexed chip(with_rects({{0, {10, 0, 50, 9}}, {1, {30, 0, 70, 9}}, {2, {35, 0, 40, 9}}}));
  const Edge line{{0, 5}, {100, 5}};
  EXPECT_THAT(cut_one(chip, line, "1*2-3"), ElementsAre(Stretch{30, 35}, Stretch{40, 50}));
  EXPECT_THAT(cut_one(chip, line, "1^2"), ElementsAre(Stretch{10, 30}, Stretch{50, 70}));
  EXPECT_THAT(cut_one(chip, line, "1/*+2-99"), ElementsAre(Stretch{10, 70}));
  EXPECT_THAT(cut_one(chip, line, "1*99"), IsEmpty());
}

TEST(Section, CutsTheDie) {
  EXPECT_THAT(cut_box({0, 0, 100, 100}, {{-10, 5}, {50, 5}}), ElementsAre(Stretch{10, 60 + kOverhangDbu}));
  EXPECT_THAT(cut_box({0, 0, 100, 100}, {{-10, 500}, {50, 500}}), IsEmpty());
  EXPECT_THAT(cut_box({}, {{-10, 5}, {50, 5}}), IsEmpty());
}

TEST(Section, CutsAVastArrayLocallyAndRefusesToCrossIt) {
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {10, 10}}, 0, square_lattice(1'000'000, 100));
  const Indexed chip(builder.finish());
  EXPECT_THAT(cut_one(chip, {{5e7 - 20, 5e7 + 5}, {5e7 + 150, 5e7 + 5}}),
              ElementsAre(Stretch{20, 30}, Stretch{120, 130}));

  const std::array expressions = {LayerExpression::of(1)};
  const Edge hundred{{-5, 5}, {9990, 5}};
  EXPECT_EQ(cut(chip.all, hundred, expressions, {}, {.most_crossings = 100, .most_stretches = 100}).value()[0].size(),
            100);
  EXPECT_FALSE(cut(chip.all, hundred, expressions, {}, {.most_steps = 100}));
  EXPECT_FALSE(cut(chip.all, hundred, expressions, {}, {.most_crossings = 99}));
  EXPECT_FALSE(cut(chip.all, hundred, expressions, {}, {.most_stretches = 99}));

  const std::stop_source stopper;
  stopper.request_stop();
  EXPECT_THROW(cut(chip.all, hundred, expressions, stopper.get_token()), query::Stopped);
}

/// Every position at which the line meets an edge of any flattened shape, and both its ends.
std::vector<double> all_crossings(const query::Flat& flat, const Edge& line) {
  const double length_dbu = length(line.along());
  std::vector<double> positions = {0, length_dbu};
  for (const query::FlatItem& shape : flat.shapes) {
    for (size_t i = 0; i < shape.outline.size(); ++i) {
      const Edge edge = query::edge_of(shape.outline, i);
      const double turn = cross(line.along(), edge.along());
      if (turn == 0) continue;
      const double along_line = cross(edge.from - line.from, edge.along()) / turn;
      const double along_edge = cross(edge.from - line.from, line.along()) / turn;
      if (along_line > 0 && along_line < 1 && along_edge >= 0 && along_edge <= 1)
        positions.push_back(along_line * length_dbu);
    }
  }
  std::ranges::sort(positions);
  return positions;
}

/// Asks each flattened shape about one point between each two crossings.
Stretches brute_force(const Layout& layout, const query::Flat& flat, const Edge& line,
                      const LayerExpression& expression) {
  const std::vector<double> positions = all_crossings(flat, line);
  Stretches pieces;
  bool was_covered = false;
  for (size_t i = 1; i < positions.size(); ++i) {
    if (positions[i] - positions[i - 1] < kSeamDbu) continue;
    const Xy middle = line.from + query::unit(line.along()) * ((positions[i - 1] + positions[i]) / 2);
    const bool covered = expression.holds([&](const DrawnLayer& source) {
      return std::ranges::any_of(flat.shapes, [&](const query::FlatItem& shape) {
        return shape.bounds.meets(query::Area::at(middle)) && source.matches(layout.layers[shape.layer]) &&
               shape.covers(middle);
      });
    });
    if (covered && !was_covered) pieces.push_back({positions[i - 1]});
    if (covered) pieces.back().to_dbu = positions[i];
    was_covered = covered;
  }
  return pieces;
}

TEST(Section, EqualsBruteForceOnRandomLayoutsAtAnyAngle) {
  std::vector<LayerExpression> expressions;
  for (const char* text : {"1", "2+3", "1*2", "3-1", "(1^3)-2"}) expressions.push_back(parse_layer_expression(text));
  std::vector<size_t> piece_counts(expressions.size());
  for (uint32_t seed = 1; seed <= 40; ++seed) {
    query::RandomCase random(seed);
    random.selection.layers = {0, 1, 2};
    const query::Flat flat(random.selection);
    for (int turn = 0; turn < 6; ++turn) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", line " << turn);
      // Off the grid, since brute force cannot judge a line that runs along an edge.
      const Xy from = random.near_a_shape(300) + Xy{0.37, 0.21};
      const Xy by = query::xy_of(random.dice.point(3000)) + Xy{0.5, 0.5};
      const Edge line{from, from + Xy{turn == 0 ? 0 : by.x, turn == 1 ? 0 : by.y}};
      const std::vector<Stretches> cuts = cut(random.selection, line, expressions, {}).value();
      for (size_t i = 0; i < expressions.size(); ++i) {
        const Stretches expected = brute_force(random.layout, flat, line, expressions[i]);
        ASSERT_EQ(cuts[i].size(), expected.size()) << expressions[i].text();
        for (size_t piece = 0; piece < expected.size(); ++piece) {
          EXPECT_NEAR(std::max(cuts[i][piece].from_dbu, 0.0), expected[piece].from_dbu, 1e-4);
          EXPECT_NEAR(std::min(cuts[i][piece].to_dbu, length(line.along())), expected[piece].to_dbu, 1e-4);
        }
        piece_counts[i] += expected.size();
      }
    }
  }
  EXPECT_THAT(piece_counts, testing::Each(testing::Gt(20)));
}

}  // namespace
}  // namespace diecast::section
