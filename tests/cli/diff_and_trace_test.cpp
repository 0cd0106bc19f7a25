#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/cli/cli.h"

namespace diecast {
namespace {

using Json = nlohmann::json;

/// Two wires on layer 3, of which only the first has a via down to the labelled wire on layer 1.
Arguments trace_wires(const Arguments& more) {
  LayoutBuilder builder(3);
  builder.add_rect(kTop, 0, {-4000, 0, 4000, 1000});
  builder.add_rect(kTop, 1, {250, 250, 750, 750});
  builder.add_rect(kTop, 2, {0, 0, 1000, 3000});
  builder.add_rect(kTop, 2, {2000, 0, 3000, 3000});
  Layout layout = builder.finish();
  layout.cells[kTop].texts.push_back({0, {-3000, 500}, "clk"});
  write_gds(layout, "wires.gds");
  std::ofstream("two.lyt") << "<technology><connectivity><connection>m1,2/0,3/0</connection>"
                              "<symbols>m1='1/0'</symbols></connectivity></technology>";
  Arguments arguments = {"trace", "wires.gds", "--lyt", "two.lyt"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

TEST_F(Cli, TraceDescribesANetAndSaysWhenItIsIncomplete) {
  const Json net = Json::parse(succeeds(trace_wires({"--at", "0.5,2", "--layer", "3/0", "--json"})));
  EXPECT_EQ(net["labels"], Json({"clk"}));
  EXPECT_EQ(net["bbox_um"], Json({-4, 0, 4, 3}));
  EXPECT_EQ(net["complete"], true);
  EXPECT_EQ(net["layers"][1],
            Json({{"layer", 2}, {"datatype", 0}, {"name", "2/0"}, {"area_um2", 0.25}, {"shapes", 1}}));
  EXPECT_TRUE(
      succeeds(trace_wires({"--at", "-1,0.5", "--layer", "M1", "-o", "net.gds"})).starts_with("Net      clk\n"));
  EXPECT_EQ(Json::parse(succeeds({"info", "net.gds", "--json"}))["bbox_um"], net["bbox_um"]);
  const CommandOutcome part = diecast(trace_wires({"--at", "0.5,2", "--max-shapes", "2"}));
  EXPECT_EQ(part.status, 3);
  EXPECT_NE(part.out.find("INCOMPLETE"), std::string::npos);
}

TEST_F(Cli, TraceTellsByItsStatusWhetherTwoPointsAreConnected) {
  const Json path = Json::parse(succeeds(trace_wires({"--at", "0.5,2.5", "--to", "3.5,0.5", "--json"})));
  EXPECT_EQ(path["length_um"], 5);
  EXPECT_EQ(path["legs"].size(), 3);
  EXPECT_EQ(diecast(trace_wires({"--at", "0.5,2.5", "--to", "2.5,0.5"})).status, 1);
  EXPECT_EQ(diecast(trace_wires({"--at", "0.5,2.5", "--to", "2.5,0.5", "--to-layer", "1/0"})).status, 0);
  EXPECT_EQ(diecast(trace_wires({"--at", "0.5,2.5", "--to", "3.5,0.5", "--max-shapes", "1"})).status, 3);
}

TEST_F(Cli, TraceTakesALabelForAPoint) {
  EXPECT_EQ(Json::parse(succeeds(trace_wires({"--at", "CLK", "--json"})))["bbox_um"], Json({-4, 0, 4, 3}));
  EXPECT_EQ(diecast(trace_wires({"--at", "3.5,0.5", "--to", "clk"})).status, 0);
  EXPECT_TRUE(refuses(trace_wires({"--at", "cl"}), "no such label; give one such as \"clk\""));
}

TEST_F(Cli, TraceSaysWhatToDoAboutBadInput) {
  EXPECT_TRUE(refuses({"trace", "chip.gds", "--at", "0,0"}, "--lyt"));  // Before a .lyt lies beside it.
  EXPECT_TRUE(refuses(trace_wires({"--at", "1"}), "--at takes two numbers"));
  EXPECT_TRUE(refuses(trace_wires({"--at", "-2,2"}), "choose a point on a wire"));
  EXPECT_TRUE(refuses(trace_wires({"--at", "0,0", "--layer", "9/9"}), "one of m1, 2/0, 3/0"));
  std::ofstream("empty.lyt") << "<technology/>";
  EXPECT_TRUE(refuses({"trace", "chip.gds", "--lyt", "empty.lyt", "--at", "0,0"}, "no connectivity"));
}

TEST_F(Cli, DiffExitsWithWhetherTheSameIsDrawnAndWritesMarkers) {
  EXPECT_NE(succeeds({"diff", "chip.gds", "chip.gds"}).find("Same"), std::string::npos);
  Layout edited = small_chip();
  edited.cells[kTop].rects[0].rects[0].x1 += 5;
  edited.cells[kTop].texts.push_back({0, {1, 2}, "clk"});
  write_gds(edited, "new.gds");
  const CommandOutcome outcome = diecast({"diff", "chip.gds", "new.gds", "--json", "-o", "out.lyrdb"});
  EXPECT_EQ(outcome.status, 1);
  const Json report = Json::parse(outcome.out);
  ASSERT_EQ(report["layers"].size(), 1);
  for (const auto& [key, value] : {std::pair("layer", 1.0), {"datatype", 0}, {"area_um2", 0.04}, {"regions", 1}}) {
    EXPECT_EQ(report["layers"][0][key], value) << key;
  }
  EXPECT_EQ(report["cells"][0]["in"], Json::array({"shapes", "labels"}));
  EXPECT_EQ(report["labels"][0]["text"], "clk");
  EXPECT_NE(contents_of("out.lyrdb").find("0.005,4"), std::string::npos);

  for (const auto& [options, status] :
       std::vector<std::pair<Arguments, int>>{{{"--tolerance", "0.004"}, 1},
                                              {{"--tolerance", "5nm"}, 0},
                                              {{"--layers", "2/*"}, 0},
                                              {{"--top", "via"}, 0},
                                              {{"--within", "1,1,9,9"}, 0},
                                              {{"--tolerance=1", "--fail-on-labels"}, 1}}) {
    Arguments arguments = {"diff", "chip.gds", "new.gds"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    EXPECT_EQ(diecast(arguments).status, status) << options[0] << ' ' << options[1];
  }
}

TEST_F(Cli, DiffPassesAnEditOnlyOnTheLayersThatAreAllowed) {
  Layout edited = small_chip();
  edited.cells[kTop].rects[0].rects[0].x1 += 5;
  write_gds(edited, "new.gds");
  std::ofstream("names.lyp") << "<layer-properties><properties><name>Metal1</name><source>1/0</source></properties>"
                                "</layer-properties>";
  const auto gate = [&](const std::string& allowed) {
    return Arguments{"diff", "chip.gds", "new.gds", "--lyp", "names.lyp", "--allow", allowed};
  };
  for (const char* allowed : {"1/0", "2/0, metal1", "Met*"}) {
    EXPECT_NE(succeeds(gate(allowed)).find("Passed: 1 region on 1 layer"), std::string::npos) << allowed;
  }
  const CommandOutcome outcome = diecast(gate("2/*,Metal7"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.out.find("Neither layout has layer Metal7. diecast info lists the names; put commas between them\n"
                             "Failed: 1 region on 1 layer. Not allowed: Metal1 (1/0)"),
            std::string::npos)
      << outcome.out;
  const Json report = Json::parse(succeeds({"diff", "chip.gds", "new.gds", "--allow", "1/0", "--json"}));
  EXPECT_EQ(Json({report["same"], report["passed"], report["layers"][0]["allowed"]}), Json({false, true, true}));

  edited.cells[kTop].texts.push_back({1, {1, 2}, "clk"});
  write_gds(edited, "new.gds");
  EXPECT_EQ(diecast({"diff", "chip.gds", "new.gds", "--allow", "1/0", "--fail-on-labels"}).status, 1);
}

TEST_F(Cli, DiffFindsABlockInAChipAndAChangeInAnotherTopCell) {
  Arguments block = {"diff", "chip.gds", "chip.gds", "--top-a", "via", "--top-b", "top", "--within", "a", "--offset"};
  block.emplace_back("6.3,2.1");
  succeeds(block);
  block.back() = "-6.3,2.1";
  EXPECT_EQ(diecast(block).status, 1);

  Layout edited = small_chip();
  edited.cells.back().rects[0].rects[0].x1 += 5;
  write_gds(edited, "new.gds");
  const CommandOutcome outcome = diecast({"diff", "chip.gds", "new.gds"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.out.find("Top cell \"spare\\x1"), std::string::npos) << outcome.out;

  edited.cells.back().name = "other";
  write_gds(edited, "new.gds");
  EXPECT_EQ(diecast({"diff", "chip.gds", "new.gds"}).status, 1);

  EXPECT_TRUE(refuses({"diff", "chip.gds", "new.gds", "--top-b", "nope"}, "B has no cell \"nope\""));
  EXPECT_TRUE(refuses({"diff", "chip.gds", "new.gds", "--orientation", "FS"}, "MXR90"));
  EXPECT_TRUE(refuses({"diff", "chip.gds", "new.gds", "--tolerance", "-1"}, "--tolerance"));
  EXPECT_TRUE(refuses({"diff", "chip.gds", "new.gds", "--layers", "9/9"}, "neither layout"));
  EXPECT_TRUE(refuses({"diff", "chip.gds", "new.gds", "--allow", "9/"}, "--allow takes"));
  EXPECT_TRUE(refuses({"diff", "chip.gds", "new.gds", "-o", "out.gds"}, ".lyrdb"));
}

}  // namespace
}  // namespace diecast
