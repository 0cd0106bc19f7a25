#include <gmock/gmock.h>

#include <future>
#include <numbers>
#include <set>

#include "layout/error.h"
#include "layout/query/distance.h"
#include "layout/query/pick.h"
#include "layout/query/snap.h"
#include "layout/query/span.h"
#include "layout/read.h"
#include "tests/support/files.h"
#include "tests/support/flat.h"
#include "tests/support/layout_builder.h"

namespace diecast::query {
namespace {

using testing::ElementsAre;

constexpr uint32_t kSeeds = 25;
constexpr double kRounding = 1e-6;

std::vector<LayerIndex> picked_layers(const Selection& selection, const PickQuery& query) {
  std::vector<LayerIndex> layers;
  for (const Located& found : pick(selection, query, {}).found) {
    layers.push_back(traits_of(selection.index.layout.cells[found.path.back().cell], found.element).layer);
  }
  return layers;
}

/// A million columns and rows of a 10 by 10 square, neither along an axis.
Layout skewed_trillion() {
  LayoutBuilder builder;
  const CellIndex dot = builder.add_cell();
  builder.add_rect(dot, 0, {0, 0, 10, 10});
  builder.place(kTop, dot, {}, {}, Repetition{1'000'000, 1'000'000, {100, 7}, {-13, 100}});
  return builder.finish();
}

TEST(Walk, VisitsOnceEachShapeThatMeetsABox) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    const Area box = Area::at(sample.near_a_shape(500)).grown({4000 * sample.dice.fraction(), 2000});
    std::multiset<Address> visited;
    Pace pace({});
    for_each_shape(sample.selection, box, pace, [&](InstancePath path, const Element& element, LayerIndex /*layer*/) {
      visited.insert(address_of({{path.begin(), path.end()}, element}));
    });
    size_t known = 0;
    for (const FlatItem& shape : sample.flat.shapes) {
      const size_t visits = visited.count(shape.address);
      ASSERT_TRUE(visits == 1 || (visits == 0 && !shape.bounds.meets(box))) << "seed " << seed;
      known += visits;
    }
    EXPECT_EQ(known, visited.size()) << "seed " << seed;
  }
}

TEST(Walk, EndsWhenStoppedOrSpent) {
  const Indexed chip(skewed_trillion());
  const Area all = Area::of(chip.layout.cells[kTop].bounds);
  Pace bounded({}, 1000);
  EXPECT_FALSE(for_each_shape(chip.all, all, bounded, [](auto&&...) {}));
  std::stop_source source;
  Pace pace(source.get_token());
  EXPECT_THROW(for_each_shape(chip.all, all, pace, [&](auto&&...) { source.request_stop(); }), Stopped);
}

TEST(Index, SurvivesAStoppedBuildAndServesManyThreadsWhileItWarms) {
  LayoutBuilder builder;
  for (int32_t i = 0; i < 50'000; ++i) builder.add_rect(kTop, 0, {i * 10, 0, i * 10 + 5, 5});
  const Indexed chip(builder.finish());
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THROW(std::ignore = chip.index.shape_trees(kTop, stopped.get_token()), Stopped);
  chip.index.warm_in_background();
  std::vector<std::future<Picks>> answers;
  for (int i = 0; i < 4; ++i) answers.push_back(std::async([&, i] { return pick(chip.all, {{i * 10.0 + 1, 1}}, {}); }));
  for (uint32_t i = 0; i < 4; ++i) EXPECT_EQ(answers[i].get().found.at(0).element.index, i);
}

TEST(Pick, AgreesWithBruteForce) {
  size_t compared = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    for (int round = 0; round < 12; ++round) {
      const PickQuery query{sample.near_a_shape(100), 80 * sample.dice.fraction(), 10'000};
      std::set<Address> expected;
      for (const FlatItem& shape : sample.flat.shapes) {
        if (shape.distance(query.at) <= query.reach_dbu) expected.insert(shape.address);
      }
      const Picks picks = pick(sample.selection, query, {});
      std::set<Address> found;
      for (const Located& located : picks.found) found.insert(address_of(located));
      ASSERT_TRUE(found == expected && found.size() == picks.found.size() && !picks.more) << "seed " << seed;
      compared += found.size();
    }
  }
  EXPECT_GT(compared, 500U);
}

TEST(Pick, GoesTopmostFirstWithNearMissesAndTheDieBoundaryLast) {
  LayoutBuilder builder(5);
  builder.add_rect(kTop, 0, {0, 0, 1000, 140});
  builder.add_rect(kTop, 1, {400, -500, 600, 500});
  builder.add_rect(kTop, 2, {505, -500, 700, 500});
  builder.add_rect(kTop, 3, {-900, -900, 2000, 900});
  builder.add_rect(kTop, 4, {-100'000, -100'000, 100'000, 100'000});
  const Indexed chip(builder.finish());
  EXPECT_THAT(picked_layers(chip.all, {{500, 70}, 10}), ElementsAre(3, 1, 0, 2, 4));
  EXPECT_THAT(picked_layers(chip.all, {{500, 70}, 10, 16, false, {false, false, false, true}}),
              ElementsAre(1, 0, 2, 3, 4));
  EXPECT_THAT(picked_layers(chip.all, {{50'000, 0}, 10}), ElementsAre(4));
}

TEST(Pick, FindsALabelOnlyWhenAsked) {
  LayoutBuilder builder(2);
  builder.add_rect(kTop, 1, {0, 0, 100, 100});
  Layout layout = builder.finish();
  layout.cells[kTop].texts.push_back({0, {50, 50}, "pin"});
  const Indexed chip(std::move(layout));
  EXPECT_THAT(picked_layers(chip.all, {{52, 50}, 5, 16, true}), ElementsAre(0, 1));
  EXPECT_THAT(picked_layers(chip.all, {{52, 50}, 5}), ElementsAre(1));
}

TEST(Pick, NamesOneCopyOfATrillionAtAnyReach) {
  const Indexed chip(skewed_trillion());
  const Xy at{700'001 * 100 - 900'002 * 13 + 4, 700'001 * 7 + 900'002 * 100 + 4};
  for (const double reach_dbu : {1.0, 1e9}) {
    const Picks picks = pick(chip.all, {at, reach_dbu}, {});
    EXPECT_EQ(picks.found.at(0).path.at(1).placement.copy, 900'002 * uint64_t{1'000'000} + 700'001);
    EXPECT_EQ(picks.more, reach_dbu > 1);
    EXPECT_EQ(snap(chip.all, at, 10 * reach_dbu, {}).value().at, (at - Xy{4, 4}));
  }
}

TEST(Pick, IsBoundedUnderATrillionCoincidentCopies) {
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {10, 10}}, 0, square_lattice(1'000'000, 0));
  const Indexed chip(builder.finish());
  const Picks picks = pick(chip.all, {{5, 5}, 1}, {});
  EXPECT_EQ(picks.found.size(), 16U);
  EXPECT_TRUE(picks.more);
}

TEST(Snap, AgreesWithBruteForce) {
  std::map<int, int> outcomes;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    for (int round = 0; round < 12; ++round) {
      const Xy at = sample.near_a_shape(150);
      const double reach = 90 * sample.dice.fraction();
      double to_edge = kInfinity;
      double to_vertex = kInfinity;
      for (const FlatItem& shape : sample.flat.shapes) {
        to_edge = std::min(to_edge, shape.edge_distance(at));
        for (const Xy vertex : shape.outline) to_vertex = std::min(to_vertex, length(vertex - at));
      }
      const std::optional<Snapped> snapped = snap(sample.selection, at, reach, {});
      ++outcomes[snapped ? 1 + snapped->on_vertex : 0];
      ASSERT_EQ(snapped.has_value(), to_edge <= reach) << "seed " << seed;
      if (!snapped) continue;
      ASSERT_EQ(snapped->on_vertex, to_vertex <= std::min(reach, to_edge + reach / 2)) << "seed " << seed;
      const Xy nearest = snapped->on_vertex ? snapped->at : snapped->edge.nearest_to(at);
      EXPECT_NEAR(length(nearest - at), snapped->on_vertex ? to_vertex : to_edge, kRounding);
      EXPECT_LE(length(nearest - snapped->at), 0.5 + kRounding);
    }
  }
  for (const int outcome : {0, 1, 2}) EXPECT_GT(outcomes[outcome], 20);
}

TEST(Snap, AlongALineAgreesWithBruteForce) {
  int snaps = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    for (const Xy direction : {Xy{1, 0}, {0, -1}, unit({1, 1}), unit({-3, 1})}) {
      const Xy foot = sample.near_a_shape(100);
      const double reach = 150 * sample.dice.fraction();
      double nearest = kInfinity;
      for (const FlatItem& shape : sample.flat.shapes) {
        for (size_t i = 0; i < shape.outline.size(); ++i) {
          const Edge edge = edge_of(shape.outline, i);
          const double turn = cross(direction, edge.along());
          const double share = cross(edge.from - foot, direction) / turn;
          if (share >= 0 && share <= 1)
            nearest = std::min(nearest, std::abs(cross(edge.from - foot, edge.along()) / turn));
        }
      }
      const Xy aside = foot + Xy{-direction.y, direction.x} * 300;
      const auto snapped = snap_along(sample.selection, {foot - direction * 5000, direction}, aside, reach, {});
      ASSERT_EQ(snapped.has_value(), nearest <= reach) << "seed " << seed;
      if (!snapped) continue;
      EXPECT_NEAR(length(snapped->at - foot), nearest, 1e-4);
      ++snaps;
    }
  }
  EXPECT_GT(snaps, 30);
}

TEST(Snap, RefusesRatherThanGiveAPointThatMayNotBeTheNearest) {
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {100'000, 100'000}}, 0, square_lattice(10'000, 1));
  const Indexed chip(builder.finish());
  EXPECT_THROW(snap(chip.all, {50'000, 50'000}, 10, {}), InputError);
}

TEST(Span, IsTheWidthAndNotTheLengthOfAWireOfManyStrips) {
  const auto wire_of = [](uint32_t strips, uint32_t piled) {
    LayoutBuilder builder;
    builder.add_shape(kTop, 0, ShapeKind::kRect, {{0, 0}, {1, 90'000'000}}, 0,
                      Repetition{.columns = strips, .rows = piled, .column_step = {1, 0}, .row_step = {0, 1}});
    return builder.finish();
  };
  const Indexed chip(wire_of(200'000, 1));
  EXPECT_EQ(length(spans_at(chip.all, {500.5, 4e7}, 1e8, {}, {}).at(0).ends.along()), 200'000);
  const Indexed crowded(wire_of(200'000, 1000));
  EXPECT_THROW(spans_at(crowded.all, {500.5, 4e7}, 1e8, {}, {}), InputError);
}

TEST(Span, IsSquareToTheFacetsAllRoundATightBend) {
  constexpr int kFacets = 80;
  const auto on_circle = [](double radius, double facet) {
    const double angle = 2 * std::numbers::pi * facet / kFacets;
    return Xy{std::cos(angle), std::sin(angle)} * radius;
  };
  std::vector<Point> ring;
  for (int i = 0; i < 2 * (kFacets + 1); ++i) {
    const Xy at = i <= kFacets ? on_circle(30'000, i) : on_circle(18'000, 2 * kFacets + 1 - i);
    ring.push_back({static_cast<int32_t>(std::lround(at.x)), static_cast<int32_t>(std::lround(at.y))});
  }
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kPolygon, ring);
  const Indexed chip(builder.finish());
  for (int facet = 0; facet < kFacets; ++facet) {
    const Span span = spans_at(chip.all, on_circle(24'000, facet + 0.5), 1e5, {}, {}).at(0);
    EXPECT_NEAR(length(span.ends.along()), 12'000 * std::cos(std::numbers::pi / kFacets), 1.5) << facet;
  }
}

TEST(Span, PassesOverTheMarkerAroundADeviceOnlyFromNearby) {
  LayoutBuilder builder(2);
  builder.add_rect(kTop, 0, {0, 0, 11'000, 500});
  builder.add_rect(kTop, 0, {0, 600, 11'000, 1100});
  builder.add_rect(kTop, 1, {0, -3000, 11'000, 3000});
  const Indexed chip(builder.finish());
  const auto first = [&](Xy at, double range) {
    return length(spans_at(chip.all, at, range, {}, {}).at(0).ends.along());
  };
  EXPECT_EQ(first({5000, 550}, 15'000), 100);
  EXPECT_EQ(first({5000, 250}, 15'000), 500);
  EXPECT_EQ(first({5000, 250}, 200'000), 6000);
}

TEST(Span, CountsAbuttingAndOverlappingShapesAsOneAtAnyAngle) {
  for (const double angle_deg : {0.0, 90.0, 45.0, 17.0}) {
    LayoutBuilder builder;
    const CellIndex wires = builder.add_cell();
    for (const Rect& rect : {Rect{0, 0, 9000, 100}, {0, 100, 9000, 160}, {0, 150, 9000, 230}, {0, 370, 9000, 500}}) {
      builder.add_rect(wires, 0, rect);
    }
    builder.place(kTop, wires, {1000, 2000}, {true, angle_deg, 2});
    const Indexed chip(builder.finish());
    const Affine to_top = instance_below(chip.layout, {kTop}, {ElementKind::kPlacement}).to_top;
    for (const auto& [y, gap, length_dbu] : {std::tuple(30.5, false, 460.0), {100, false, 460}, {300.2, true, 280}}) {
      const Span span = spans_at(chip.all, to_top(Xy{4000.3, y}), 5000, {}, {}).at(0);
      EXPECT_EQ(span.gap, gap);
      EXPECT_NEAR(length(span.ends.along()), length_dbu, std::fmod(angle_deg, 90) == 0 ? 0 : kRounding) << angle_deg;
    }
    EXPECT_TRUE(spans_at(chip.all, to_top(Xy{4000, -50}), 5000, {}, {}).empty());
  }
}

TEST(Span, PrefersTheGapBetweenWiresToTheWellBeneath) {
  LayoutBuilder builder(2);
  builder.add_rect(kTop, 0, {0, 0, 2000, 2000});
  builder.add_rect(kTop, 1, {100, 0, 240, 2000});
  builder.add_rect(kTop, 1, {400, 0, 540, 2000});
  const Indexed chip(builder.finish());
  const std::vector<Span> spans = spans_at(chip.all, {300.4, 700.4}, 5000, {}, {});
  ASSERT_EQ(spans.size(), 2U);
  EXPECT_TRUE(spans[0].gap && spans[0].ends.from == (Xy{240, 700}) && spans[0].ends.to == (Xy{400, 700}));
}

TEST(Span, EndsWhereBruteForceSaysThatTheLayerDoes) {
  int spans = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    const Xy at = sample.near_a_shape(100);
    for (const Span& span : spans_at(sample.selection, at, 3000, {}, {})) {
      const auto covered = [&](Xy point) {
        return std::ranges::any_of(sample.flat.shapes, [&](const FlatItem& shape) {
          return shape.layer == span.layer && shape.covers(point);
        });
      };
      // The span may have been moved sideways onto the grid.
      const Line line(at, span.ends.along());
      const double low = line.position_of(span.ends.from);
      const double high = line.position_of(span.ends.to);
      constexpr double kHair = 1e-3;
      EXPECT_TRUE(covered(line.at(low - kHair)) == span.gap && covered(line.at(high + kHair)) == span.gap) << seed;
      for (int i = 0; i <= 20; ++i) {
        EXPECT_NE(covered(line.at(std::lerp(low + kHair, high - kHair, i / 20.0))), span.gap) << "seed " << seed;
      }
      ++spans;
    }
  }
  EXPECT_GT(spans, 20);
}

TEST(Distance, AgreesWithBruteForce) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    RandomCase sample(seed);
    const std::vector<FlatItem>& shapes = sample.flat.shapes;
    for (size_t i = 1; i < std::min<size_t>(shapes.size(), 100); ++i) {
      const FlatItem& a = shapes[i - 1];
      const FlatItem& b = shapes[i];
      double by_vertices = kInfinity;
      for (const Xy vertex : a.outline) by_vertices = std::min(by_vertices, b.distance(vertex));
      for (const Xy vertex : b.outline) by_vertices = std::min(by_vertices, a.distance(vertex));
      // A way that joins the two, and is no longer than any from a vertex, is the shortest unless their edges cross.
      const Edge way = shortest_way(a.outline, b.outline, {});
      ASSERT_LE(a.distance(way.from) + b.distance(way.to), kRounding) << "seed " << seed;
      ASSERT_LE(length(way.along()), by_vertices + kRounding) << "seed " << seed;
    }
  }
}

TEST(Distance, LiesMidwayAlongFacingEdgesAndIsZeroAcrossACross) {
  const std::vector<Xy> bar = {{0, 0}, {100, 0}, {100, 10}, {0, 10}};
  const Edge way = shortest_way(bar, std::vector<Xy>{{60, 40}, {200, 40}, {200, 50}, {60, 50}}, {});
  EXPECT_TRUE(way.from == (Xy{80, 10}) && way.to == (Xy{80, 40}));
  EXPECT_EQ(length(shortest_way(bar, std::vector<Xy>{{40, -50}, {50, -50}, {50, 50}, {40, 50}}, {}).along()), 0);
}

TEST(Distance, IsATenthOfAMicrometreInTheRingCoupler) {
  if (!std::filesystem::exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const Indexed chip(read_layout(corpus_folder() / "real/photonics_ring_magnified.gds"));
  const auto silicon = std::ranges::find(chip.layout.layers, 1U, &Layer::layer) - chip.layout.layers.begin();
  const Selection waveguides{chip.index, chip.all.top, {}, {static_cast<LayerIndex>(silicon)}};
  const auto outline_at = [&](Xy at) {
    const Located shape = pick(waveguides, {at}, {}).found.at(0);
    std::vector<Xy> outline;
    placed_outline(chip.layout, shape.path.back(), shape.element, outline);
    return outline;
  };
  EXPECT_EQ(length(shortest_way(outline_at({3536, 2264}), outline_at({-3000, 200}), {}).along()), 100);
}

}  // namespace
}  // namespace diecast::query
