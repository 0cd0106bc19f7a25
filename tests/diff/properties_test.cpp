#include <gtest/gtest.h>

#include "layout/demo/gds_writer.h"
#include "layout/diff/fingerprint.h"
#include "layout/read.h"
#include "tests/diff/reference.h"
#include "tests/support/files.h"
#include "tests/support/flat.h"
#include "tests/support/random_edits.h"

namespace diecast::diff {
namespace {

/// DIECAST_DIFF_SEEDS asks for a longer run.
uint32_t seed_count(uint32_t usual) {
  const char* given = std::getenv("DIECAST_DIFF_SEEDS");
  return given != nullptr ? std::stoul(given) : usual;
}

/// Every kind of shape, transform and array, with labels.
Layout wild_layout(uint32_t seed) {
  for (uint32_t trial = 1000 * seed;; ++trial) {
    Layout layout = query::RandomCase(trial).layout;
    if (std::ranges::max(flattened_shape_counts(layout, kTop)) < 1200) return layout;
  }
}

Layout edited(Layout layout, uint32_t seed, uint32_t count) {
  edit_at_random(layout, kTop, seed, count);
  return layout;
}

LayerChange change_on(const Comparison& found, uint32_t layer_number) {
  for (const LayerChange& change : found.layers) {
    if (change.layer.layer == layer_number) return change;
  }
  return {};
}

Squares without(const Squares& some, const Squares& others) {
  Squares rest;
  std::ranges::set_difference(some, others, std::inserter(rest, rest.end()));
  return rest;
}

using Labels = std::set<std::tuple<uint32_t, std::string, long, long>>;

Labels labels_beyond(const Layout& a, const Layout& b) {
  Labels labels;
  for (const Text& text : b.cells[kTop].texts)
    labels.emplace(text.layer + 1, text.text, text.position.x, text.position.y);
  for (const Text& text : a.cells[kTop].texts)
    labels.erase({text.layer + 1, text.text, text.position.x, text.position.y});
  return labels;
}

Comparison checked_against_a_bitmap(const Layout& a, const Layout& b, int tolerance) {
  Comparison found = compared(a, b, {.tolerance_um = 0.001 * tolerance});
  uint64_t markers = 0;
  for (const Layer& each : a.layers) {
    const uint32_t layer = each.layer;
    const Squares before = squares_of(a, layer);
    const Squares after = squares_of(b, layer);
    Squares either = without(before, after);
    either.merge(without(after, before));
    either = in_blocks(either, tolerance + 1);
    EXPECT_TRUE(squares_of(*found.added, layer) == without(either, before));
    EXPECT_TRUE(squares_of(*found.removed, layer) == without(either, after));
    EXPECT_NEAR(change_on(found, layer).area_um2() * 1e6, static_cast<double>(either.size()), 1e-6);
    const uint64_t regions = count_regions(either);
    EXPECT_EQ(change_on(found, layer).regions, regions);
    markers += regions;
  }
  EXPECT_EQ(found.markers.markers.size(), markers);
  return found;
}

TEST(DiffProperties, EditsGiveTheSquaresAndRegionsOfABitmap) {
  uint64_t regions = 0;
  for (uint32_t seed = 0; seed < seed_count(12); ++seed) {
    SCOPED_TRACE(seed);
    const Layout a = tiny_manhattan_layout(seed);
    Layout b = edited(a, seed, 1 + seed % 7 * 3);
    if (seed % 4 == 1) b = flat_copy(b);
    if (seed % 4 == 2) b = with_another_level(with_rectangles_cut(b, seed));
    regions += checked_against_a_bitmap(a, b, seed % 3).markers.markers.size();
  }
  EXPECT_GT(regions, 1000);
}

/// Arrays of a bit whose shapes reach into its neighbours, under a few wires. The new bit has two shapes moved.
Layout memory(uint32_t seed, bool is_new) {
  Dice dice(seed);
  LayoutBuilder builder;
  const CellIndex bit = builder.add_cell("bit");
  const CellIndex bank = builder.add_cell("bank");
  for (int i = 0; i < 4; ++i) {
    const Point at = dice.point(4);
    const Point by = dice.point(3);
    const Point size{dice.between(1, 4), dice.between(1, 3)};
    const auto [x, y] = is_new && i < 2 ? Point{at.x + by.x, at.y + by.y} : at;
    builder.add_rect(bit, 0, {x, y, x + size.x, y + size.y});
  }
  builder.place(bank, bit, {}, {}, Repetition{40, 10, {7, 0}, {0, 14}});
  builder.place(bank, bit, {0, 7}, {true, 0}, Repetition{40, 10, {7, 0}, {0, 14}});
  builder.place(kTop, bank, {}, {}, Repetition{2, 3, {280, 0}, {0, 140}});
  builder.place(kTop, bank, {dice.between(-20, 0), 0}, {false, 90});
  const int32_t y = dice.between(0, 100);
  builder.add_rect(kTop, 0, {-100, y, 200, y + (is_new ? 3 : 2)});
  return builder.finish();
}

TEST(DiffProperties, AChangedBitGivesTheSquaresAndRegionsOfABitmap) {
  size_t repeats = 0;
  for (uint32_t seed = 0; seed < seed_count(4); ++seed) {
    SCOPED_TRACE(seed);
    const Layout b = seed % 4 == 3 ? with_arrays_listed(memory(seed, true)) : memory(seed, true);
    repeats += checked_against_a_bitmap(memory(seed, false), b, seed % 4 == 1 ? 1 : 0).added->cells.size() - 1;
  }
  EXPECT_GT(repeats, 3);
}

TEST(DiffProperties, EditsAtAnyAngleAndMagnificationGiveTheAreasAndLabelsOfFlatCopies) {
  size_t differing = 0;
  for (uint32_t seed = 0; seed < seed_count(10); ++seed) {
    SCOPED_TRACE(seed);
    const Layout a = wild_layout(seed);
    const Layout b = edited(a, seed, 1 + seed % 4);
    const Layout flat_a = flat_copy(a);
    const Layout flat_b = flat_copy(b);
    const Comparison found = compared(a, seed % 3 == 0 ? flat_b : b);
    for (LayerIndex layer = 0; layer < a.layers.size(); ++layer) {
      const LayerChange change = change_on(found, layer + 1);
      EXPECT_NEAR(change.added_um2 * 1e6, area_beyond(flat_a, flat_b, layer), 1 + change.added_um2);
      EXPECT_NEAR(change.removed_um2 * 1e6, area_beyond(flat_b, flat_a, layer), 1 + change.removed_um2);
    }
    std::array<Labels, 2> labels;
    for (const auto& [added, layer, text, at] : found.labels) {
      labels[added ? 1 : 0].emplace(layer.layer, text, std::lround(at.x * 1000), std::lround(at.y * 1000));
    }
    EXPECT_EQ(labels[1], labels_beyond(flat_a, flat_b));
    EXPECT_EQ(labels[0], labels_beyond(flat_b, flat_a));
    differing += found.layers.size();
  }
  EXPECT_GT(differing, 10);
}

TEST(DiffProperties, AnotherWayToDrawTheSameIsNoDifference) {
  for (uint32_t seed = 0; seed < seed_count(10); ++seed) {
    for (const Layout& a : {wild_layout(seed), tiny_manhattan_layout(seed)}) {
      const ScratchFolder folder;
      write_gds(with_arrays_listed(a), folder.path() / "copy.gds");
      const Layout saved = read_layout(folder.path() / "copy.gds");
      const std::map<std::string, Layout> copies = {{"flat", flat_copy(a)},
                                                    {"listed", with_arrays_listed(a)},
                                                    {"finer", with_finer_unit(a, 4)},
                                                    {"cut", with_rectangles_cut(a, seed)},
                                                    {"renamed", with_other_names(a)},
                                                    {"regrouped", with_another_level(a)},
                                                    {"saved", saved}};
      for (const auto& [how, b] : copies) {
        const Comparison found = compare(LayoutIndex(a), LayoutIndex(b), corresponding_tops(a, "", b, ""));
        EXPECT_TRUE(found.same()) << how << ", seed " << seed;
        EXPECT_TRUE(found.labels.empty()) << how << ", seed " << seed;
      }
    }
  }
}

TEST(DiffProperties, AllThoseWaysAtOnceAreNoDifference) {
  for (uint32_t seed = 0; seed < seed_count(10); ++seed) {
    const Layout a = tiny_manhattan_layout(seed);
    const Layout b = with_other_names(with_another_level(with_rectangles_cut(with_finer_unit(a, 2), seed)));
    EXPECT_TRUE(compared(with_arrays_listed(with_finer_unit(a, 5)), b).same()) << seed;
    EXPECT_TRUE(compared(flat_copy(a), b).same()) << seed;
  }
}

TEST(DiffProperties, FingerprintsSayWhetherABoxChanged) {
  std::array<int, 2> outcomes{};
  for (uint32_t seed = 0; seed < seed_count(6); ++seed) {
    const Layout a = tiny_manhattan_layout(seed);
    const Layout b = edited(a, seed, 2);
    const Layout other_b = with_rectangles_cut(with_finer_unit(with_another_level(b), 4), seed);
    const LayoutIndex index_a(a);
    const LayoutIndex index_b(other_b);
    const Comparison found = compared(a, b);
    Squares changed = squares_of(*found.added, 1);
    changed.merge(squares_of(*found.removed, 1));
    const std::vector<LayerNumber> layers = {{1, 0}};
    Dice dice(seed);
    for (int trial = 0; trial < 30; ++trial) {
      const Point at = dice.point(150);
      const int side = dice.between(1, 150);
      const bool expected = std::ranges::any_of(changed, [&](const auto& square) {
        return square.first >= at.x && square.first < at.x + side && square.second >= at.y &&
               square.second < at.y + side;
      });
      const query::Area box_um{at.x / 1e3, at.y / 1e3, (at.x + side) / 1e3, (at.y + side) / 1e3};
      EXPECT_EQ(fingerprint(index_a, kTop, box_um, layers) != fingerprint(index_b, kTop, box_um, layers), expected);
      ++outcomes[expected ? 1 : 0];
    }
  }
  EXPECT_GT(std::ranges::min(outcomes), 20);
}

TEST(DiffProperties, FingerprintOfSlantedShapesSurvivesFlattening) {
  for (uint32_t seed = 0; seed < seed_count(6); ++seed) {
    query::RandomCase random(seed);
    const query::Area box_um = query::Area::at(random.near_a_shape(10) * 0.001).grown({1, 1});
    const Layout flat = flat_copy(random.layout);
    const auto print = fingerprint(random.index, kTop, box_um);
    EXPECT_EQ(fingerprint(LayoutIndex(flat), kTop, box_um), print) << seed;
    EXPECT_TRUE(print.has_value());
  }
}

}  // namespace
}  // namespace diecast::diff
