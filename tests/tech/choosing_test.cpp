#include <set>

#include "layout/demo/demo_chip.h"
#include "layout/tech/lyt.h"
#include "renderer/style/kit.h"
#include "renderer/style/kit_technology.h"
#include "server/chip/open_chip.h"
#include "tests/support/files.h"
#include "tests/support/layout_builder.h"
#include "tests/tech/stacks.h"

namespace diecast {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// With a shape on every layer of the kit.
Layout layout_of(const Kit& kit) {
  LayoutBuilder builder(kit.layers.size());
  for (LayerIndex layer = 0; layer < kit.layers.size(); ++layer) builder.add_rect(kTop, layer, {0, 0, 9, 9});
  Layout layout = builder.finish();
  layout.layers.clear();
  for (const KitLayer& row : kit.layers) layout.layers.push_back({row.numbers.layer, row.numbers.datatype});
  std::ranges::sort(layout.layers, {}, [](const Layer& layer) { return std::pair(layer.layer, layer.datatype); });
  return layout;
}

Technology technology_of_kit(std::string_view id) {
  const Layout layout = layout_of(*std::ranges::find(built_in_kits(), id, &Kit::id));
  return built_in_technology(layout, choose_style_sheet(layout, {}, {.tech = std::string(id)}));
}

TEST(BuiltInTechnology, EveryKitHasRealHeightsAndEachWireHasABody) {
  for (const Kit& kit : built_in_kits()) {
    const Technology technology = technology_of_kit(kit.id);
    EXPECT_FALSE(technology.stack.nominal) << kit.id;
    EXPECT_EQ(technology.stack_origin, kit.title);
    for (const Slab& slab : technology.stack.slabs) EXPECT_NO_THROW(check_slab(slab)) << slab.name;
    for (const KitLayer& row : kit.layers) {
      if (!is_wire(row.role)) continue;
      EXPECT_THAT(technology.stack.slabs, Contains(testing::Field(&Slab::name, row.name)));
    }
    EXPECT_EQ(parse_lyt(write_lyt(technology.connectivity, kit.id)).connectivity, technology.connectivity);
  }
}

TEST(BuiltInTechnology, ACutStopsAtGatesAndPlatesAndANetAtGatesAndResistors) {
  const Technology sky130 = technology_of_kit("sky130");
  EXPECT_THAT(slabs_of(sky130.stack),
              IsSupersetOf({"licon1 on poly 66/44*66/20 0.5062..0.9361", "licon1 66/44-66/20 0.3262..0.9361",
                            "via3 on capm 70/44*89/44 3.9311..4.0211", "via3 70/44-89/44 3.6311..4.0211",
                            "met1.fill 36/28 1.3761..1.7361", "cviam.mask 40/0 1.7361..2.0061"}));
  EXPECT_THAT(joins_of(sky130.connectivity),
              IsSupersetOf({"65/20-66/20-65/13-65/14-65/15 > 66/44 > 67/20-67/13-67/14-67/15",
                            "89/44 > 70/44*89/44 > 71/20-71/13-71/14-71/15",
                            "70/20-70/13-70/14-70/15 > 70/44-89/44 > 71/20-71/13-71/14-71/15"}));
}

TEST(BuiltInTechnology, AnEtchThinsAWaveguide) {
  EXPECT_THAT(slabs_of(technology_of_kit("gdsfactory").stack),
              IsSupersetOf({"WG 1/0-3/6-2/6 0..0.22", "SHALLOW_ETCH 2/6*1/0 0..0.15"}));
}

TEST(BuiltInTechnology, TheDemoChipHasThatOfSky130) {
  const Layout layout = make_demo_chip(0.01);
  const Technology technology = built_in_technology(layout, choose_style_sheet(layout, {}));
  EXPECT_EQ(technology.stack_origin, "SKY130");
  EXPECT_EQ(technology.connectivity, technology_of_kit("sky130").connectivity);
}

TEST(Narrowing, KeepsWhatTheLayersThatAreLeftCanSay) {
  const Layout layout{.layers = {{66, 44}, {67, 20}, {67, 44}, {71, 20}}};
  const Technology part = narrowed(technology_of_kit("sky130"), layout);
  EXPECT_THAT(slabs_of(part.stack), ElementsAre("li1 67/20 0.9361..1.0361", "licon1 66/44 0.3262..0.9361",
                                                "mcon 67/44 1.0361..1.3761", "met4 71/20 4.0211..4.8661"));
  EXPECT_THAT(joins_of(part.connectivity),
              ElementsAre("67/20 > 66/44 > 67/20", "67/20 > 67/44 > 67/20", "71/20 >  > 71/20"));
  EXPECT_EQ(part.stack_origin + part.connectivity_origin, "");
}

TEST(Narrowing, ToEveryLayerJoinsTheSameConductors) {
  const auto links_of = [](const Connectivity& connectivity) {
    const std::vector<Conductor> conductors = conductors_of(connectivity);
    std::set<std::string> links;
    for (const Conductor& one : conductors) {
      for (const uint32_t other : one.joined)
        links.insert(fmt::format("{} {} {}", one.name, one.is_via, conductors[other].name));
    }
    return links;
  };
  for (const Kit& kit : built_in_kits()) {
    const Technology whole = technology_of_kit(kit.id);
    EXPECT_EQ(links_of(narrowed(whole, layout_of(kit)).connectivity), links_of(whole.connectivity)) << kit.id;
  }
}

/// A layout of no kit, with shapes on 1/0 to 3/0 and none on 4/0.
struct Choosing : testing::Test {
  Choosing() {
    LayoutBuilder builder(4);
    for (int32_t layer = 0; layer < 3; ++layer) builder.add_rect(kTop, layer, {900 * layer, 0, (900 * layer) + 9, 9});
    layout = builder.finish();
  }

  Technology choose() {
    files = {};
    return *choose_technology(layout, choose_style_sheet(layout, {}), options, files);
  }

  const std::string lyt = write_lyt({.connections = {{"1/0", "2/0", "3/0"}}}, "");
  Layout layout;
  ScratchFolder folder;
  ChipOptions options{.file = folder.path() / "chip.gds.gz"};
  TechnologyFiles files;
};

TEST_F(Choosing, WithoutAStackTheLayersLieInOrderAndSaySo) {
  const Technology technology = choose();
  EXPECT_TRUE(technology.stack.nominal);
  EXPECT_THAT(slabs_of(technology.stack), ElementsAre("1/0 1/0 0..0.4", "2/0 2/0 0.4..0.8", "3/0 3/0 0.8..1.2"));
  EXPECT_TRUE(technology.connectivity.empty());
  EXPECT_EQ(files.digest, "");
}

TEST_F(Choosing, ABlanketLiesThinUnderTheRest) {
  layout.cells[kTop].rects.push_back({3, {{0, -900, 1809, 900}}});
  finish_layout(layout);
  EXPECT_THAT(slabs_of(choose().stack),
              ElementsAre("4/0 4/0 0..0.02", "1/0 1/0 0.02..0.42", "2/0 2/0 0.42..0.82", "3/0 3/0 0.82..1.22"));
}

TEST_F(Choosing, FilesBesideTheLayoutAreUsedAndOptionsComeFirst) {
  folder.write("other.lyd25", "z(input(1), height: 9)");
  folder.write("CHIP.LYD25", "z(input(2), height: 2)\nputs");
  folder.write("process.lyt", lyt);
  const Technology found = choose();
  EXPECT_THAT(slabs_of(found.stack), ElementsAre("2/0 2/0 0..2"));
  EXPECT_FALSE(found.stack.nominal);
  EXPECT_EQ(found.connectivity_origin, "process.lyt");
  EXPECT_THAT(sentences_of(files.problems), ElementsAre(testing::StartsWith("CHIP.LYD25: line 2:")));
  EXPECT_THAT(side_files(options), ElementsAre(folder.path() / "CHIP.LYD25", folder.path() / "process.lyt"));

  const std::string digest = files.digest;
  options.stack = folder.path() / "other.lyd25";
  EXPECT_THAT(slabs_of(choose().stack), ElementsAre("1/0 1/0 0..9"));
  EXPECT_NE(files.digest, digest);
}

TEST_F(Choosing, OnlyAFileThatWasAskedForCanKeepTheLayoutFromOpening) {
  const auto stack = folder.write("chip.lyd25", "z(input(68, 20), height: 1)");
  const auto bare = folder.write("chip.lyt", "<technology></technology>");
  EXPECT_TRUE(choose().stack.nominal);
  EXPECT_THAT(
      sentences_of(files.problems),
      ElementsAre("chip.lyd25: the layout has none of its layers; the file is not used", HasSubstr("chip.lyt")));

  options.lyt = bare;
  EXPECT_THAT([&] { choose(); }, refuses_with("chip.lyt"));
  options.lyt = stack;
  EXPECT_THAT([&] { choose(); }, refuses_with("this is a file for --stack, not for --lyt"));
  options.stack = folder.path() / "gone";
  EXPECT_THAT([&] { choose(); }, refuses_with("gone: No such file"));
}

struct CorpusCase {
  std::string stack;
  std::string layout;
  size_t slabs;
  std::vector<std::string> some;
};

TEST(StackCorpus, EveryFileLoadsWithItsDerivedLayers) {
  if (!exists(corpus_folder())) GTEST_SKIP() << "no corpus at " << corpus_folder();
  const std::string sky130 = "analog_sky130_r2r_dac.oas";
  const std::vector<CorpusCase> cases = {
      {"gds3d_nem_relay.txt", "mems_nem_relay_mosaic.gds", 28, {"NEM Relay Body 194/* 5.87..6.27"}},
      {"gds3d_sg13g2.txt", "analog_ihp_inductor.gds", 20, {"TopMetal2 134/0 11.16..14.16"}},
      {"gds3d_sky130.txt", sky130, 18, {"Metal 5 72/20 5.3711..6.6311"}},
      {"gdsfactory_generic.lyd25",
       "photonics_gdsfactory_spiral.gds",
       18,
       {"unetched_core: si 1/0 1/0-2/6-3/6 0..0.22", "undercut: air 6/0 6/0 -8..-3"}},
      {"sg13g2_beol.lyd25",
       "analog_ihp_inductor.gds",
       22,
       {"Cont->Gatpoly 6/0*(5/0+128/0) 0.56..1.06", "Rppd 28/0*(14/0-7/0) 0.4..0.54"}},
      {"sky130_efabless.lyd25", sky130, 19, {"licon_over_poly 66/44*66/20 0.25..0.65", "met5 72/20 4.05..4.55"}},
      {"sky130_gdsfactory.lyd25", sky130, 18, {"met5: metal 72/20 72/20 5.4..6.6"}}};
  const std::filesystem::path stacks = corpus_folder() / "tech" / "stack";
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(stacks), {}), cases.size());
  for (const CorpusCase& one : cases) {
    const auto chip = read_chip({.file = corpus_folder() / "real" / one.layout, .stack = stacks / one.stack});
    const Stack& stack = chip->technology->stack;
    EXPECT_EQ(stack.slabs.size(), one.slabs) << one.stack;
    EXPECT_THAT(slabs_of(stack), IsSupersetOf(one.some));
    EXPECT_THAT(sentences_of(chip->technology_files.problems), testing::Each(HasSubstr("both are kept")));
    EXPECT_TRUE(parse_lyd25(write_lyd25(stack)).stack == stack) << one.stack;
  }
}

TEST(StackCorpus, TheBuiltInWiresLieWhereTheKitsOwnFilesPutThem) {
  if (!exists(corpus_folder())) GTEST_SKIP() << "no corpus at " << corpus_folder();
  for (const auto& [id, name] : {std::pair("sky130", "gds3d_sky130.txt"), std::pair("sg13g2", "sg13g2_beol.lyd25"),
                                 std::pair("gdsfactory", "gdsfactory_generic.lyd25")}) {
    const Stack theirs = parse_technology_file(contents_of(corpus_folder() / "tech" / "stack" / name), name).stack;
    int compared = 0;
    for (const Slab& ours : technology_of_kit(id).stack.slabs) {
      const auto match = std::ranges::find(theirs.slabs, ours.layers, &Slab::layers);
      if (ours.metalness < 0.7F || match == theirs.slabs.end()) continue;
      ++compared;
      EXPECT_EQ(std::pair(ours.bottom_um, ours.thickness_um), std::pair(match->bottom_um, match->thickness_um))
          << ours.name;
    }
    EXPECT_GE(compared, 6) << id;
  }
}

}  // namespace
}  // namespace diecast
