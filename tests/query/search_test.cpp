#include "layout/query/search.h"

#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "tests/support/flat.h"
#include "tests/support/layout_builder.h"

namespace diecast::query {
namespace {

using testing::ElementsAre;

/// What a result says, and its occurrences in a form that can be compared.
using Key = std::tuple<NameKind, std::string, CellIndex>;
using Spot = std::tuple<Address, LayerIndex, int64_t, int64_t>;
using Results = std::map<Key, std::multiset<Spot>>;

Spot spot_of(Address path, LayerIndex layer, const Area& bounds) {
  constexpr double kOffTheGrid = 0.123456;
  return {std::move(path), layer, std::llround(bounds.x0 + kOffTheGrid), std::llround(bounds.y1 + kOffTheGrid)};
}

Results brute_force(const Layout& layout, const Flat& flat, const std::regex& pattern) {
  Results results;
  const auto matches = [&](std::string text) {
    std::erase(text, '\\');
    return std::regex_match(text, pattern);
  };
  const auto add_properties = [&](const FlatItem& item, CellIndex holder, const Spot& spot) {
    for (const Property& property : layout.property_table.list(item.properties)) {
      const std::string name(property.name);
      const std::string value(property.value);
      if (item.layer == kNone && name == "61") {
        if (matches(value)) results[{NameKind::kInstance, value, holder}].insert(spot);
      } else if (matches(name) || matches(value) || matches(name + '=' + value)) {
        results[{NameKind::kProperty, name + '=' + value, holder}].insert(spot);
      }
    }
  };
  const auto spot_within = [](const FlatItem& item) {
    return spot_of({item.address.begin(), item.address.end() - 1}, item.layer, item.bounds);
  };
  for (const FlatItem& shape : flat.shapes) add_properties(shape, shape.cell, spot_within(shape));
  for (const FlatItem& text : flat.texts) {
    if (matches(text.text)) results[{NameKind::kLabel, text.text, text.cell}].insert(spot_within(text));
  }
  for (const FlatItem& placed : flat.placements) {
    const Spot spot = spot_of(placed.address, kNone, placed.bounds);
    CellIndex holder = kTop;
    for (size_t i = 0; i + 1 < placed.address.size(); ++i) {
      holder = layout.cells[holder].placements[placed.address[i].index].cell;
    }
    add_properties(placed, holder, spot);
    const std::string& name = layout.cells[placed.cell].name;
    if (matches(name)) results[{NameKind::kCell, name, placed.cell}].insert(spot);
  }
  return results;
}

std::vector<std::string> found_texts(const Indexed& chip, const SearchQuery& query) {
  const NameIndex& names = chip.index.names({});
  std::vector<std::string> texts;
  for (const uint32_t id : search(names, Census(chip.layout, chip.index.graph({}), kTop), query, {}).ids) {
    texts.push_back(names.shown_text(id));
  }
  return texts;
}

TEST(Search, AgreesWithBruteForceOnEveryOccurrence) {
  const std::array<std::pair<const char*, const char*>, 6> patterns = {{{"Clk", ".*clk.*"},
                                                                        {"a[3]", R"(.*a\[3\].*)"},
                                                                        {"v*o", "v.*o"},
                                                                        {"ce?l[1-4]", "ce.l[1-4]"},
                                                                        {"d*[3]", R"(d.*(3|\[3\]))"},
                                                                        {"net=v", ".*net=v.*"}}};
  std::set<NameKind> kinds;
  for (uint32_t seed = 0; seed < 24; ++seed) {
    const RandomCase sample(seed);
    const auto [text, expression] = patterns[seed % patterns.size()];
    const NameIndex& names = sample.index.names({});
    const Census census(sample.layout, sample.index.graph({}), kTop);
    Results results;
    for (const uint32_t id : search(names, census, {.text = text, .limit = 1000}, {}).ids) {
      kinds.insert(names[id].kind);
      for (uint64_t number = 0; static_cast<double>(number) < occurrence_count(names[id], census); ++number) {
        const Occurrence found = occurrence_of_name(sample.layout, names, census, id, number, {});
        results[{names[id].kind, names.shown_text(id), names[id].cell}].insert(
            spot_of(address_of(found.path), found.layer, found.bounds));
      }
    }
    const Flat flat({sample.index, kTop, {}, {0, 1, 2}});
    EXPECT_TRUE(results == brute_force(sample.layout, flat, std::regex(expression, std::regex::icase))) << seed;
  }
  EXPECT_EQ(kinds.size(), 4U);
}

TEST(Search, RanksWholeMatchesThenStartsThenHigherLevelsAndPagesThrough) {
  LayoutBuilder builder;
  const CellIndex block = builder.add_cell("block");
  builder.add_cell("clk");
  builder.place(kTop, block);
  Layout layout = builder.finish();
  layout.cells[kTop].texts = {{0, {}, "sclk"}, {0, {}, "clk_b"}, {0, {}, "clk_a"}, {0, {}, "reset"}};
  layout.cells[block].texts = {{0, {}, "clk2"}, {0, {}, "CLK"}};
  const Indexed chip(std::move(layout));
  EXPECT_THAT(found_texts(chip, {"clk"}), ElementsAre("CLK", "clk_a", "clk_b", "clk2", "sclk", "clk"));
  EXPECT_THAT(found_texts(chip, {.text = "clk", .offset = 2, .limit = 2}), ElementsAre("clk_b", "clk2"));
  EXPECT_THAT(found_texts(chip, {"clk", 0b0001}), ElementsAre("clk"));
  EXPECT_THAT(found_texts(chip, {.text = "clk", .offset = 99}), ElementsAre());
}

TEST(Search, AGlobOfManyStarsDoesNotBlowUp) {
  LayoutBuilder builder;
  builder.place(kTop, builder.add_cell(std::string(10'000, 'a')));
  const Indexed chip(builder.finish());
  std::string glob;
  for (int i = 0; i < 499; ++i) glob += "*a";
  EXPECT_EQ(found_texts(chip, {glob + "*b"}).size(), 0U);
  EXPECT_EQ(found_texts(chip, {glob + "*"}).size(), 1U);
  EXPECT_THAT(chip.index.graph({}).matching(glob + "?b", {}), ElementsAre());
}

TEST(CellGraph, ListsChildrenInNaturalOrderWithTheirCounts) {
  LayoutBuilder builder;
  const CellIndex ten = builder.add_cell("Fill_10");
  const CellIndex two = builder.add_cell("fill_2");
  builder.place(kTop, ten);
  builder.place(kTop, two, {}, {}, square_lattice(3, 10));
  builder.place(kTop, two);
  const Indexed chip(builder.finish());
  std::vector<std::pair<CellIndex, double>> children;
  for (const Link& link : chip.index.graph({}).children(kTop)) children.emplace_back(link.child, link.count);
  EXPECT_THAT(children, ElementsAre(std::pair(two, 10), std::pair(ten, 1)));
  EXPECT_THAT(chip.index.graph({}).matching("*FILL*", {}), ElementsAre(ten, two));
}

TEST(Census, SaturatesAndStillStepsWithTheHighestPlacementFirst) {
  LayoutBuilder builder;
  CellIndex cell = kTop;
  for (int level = 0; level < 5; ++level) {
    const CellIndex parent = std::exchange(cell, builder.add_cell());
    builder.place(parent, cell, {}, {}, square_lattice(1000, 1));
  }
  builder.place(kTop, cell);
  const Indexed chip(builder.finish());
  const Census census(chip.layout, chip.index.graph({}), kTop);
  EXPECT_EQ(census.count(cell), kMostCounted);
  EXPECT_EQ(census.path_to(cell, 0).size(), 2U);
  EXPECT_EQ(census.path_to(cell, (uint64_t{1} << 53) - 1).size(), 6U);
}

}  // namespace
}  // namespace diecast::query
