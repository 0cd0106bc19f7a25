#include "tests/cli/cli.h"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "renderer/renderer.h"
#include "renderer/style/sheet.h"

namespace diecast {
namespace {

using Json = nlohmann::json;

TEST_F(Cli, EveryCommandExplainsItself) {
  const std::string overview = succeeds({"--help"});
  for (const auto& [command, option] :
       std::vector<std::pair<Arguments, std::string>>{{{"serve"}, "--lan"},
                                                      {{"link"}, "--data"},
                                                      {{"info"}, "--json"},
                                                      {{"render"}, "--coverage"},
                                                      {{"demo"}, "--scale"},
                                                      {{"bench", "render"}, "--views"},
                                                      {{"bench", "stream"}, "--link"}}) {
    Arguments arguments = command;
    arguments.push_back("--help");
    EXPECT_NE(overview.find("  " + command.front()), overview.npos) << overview;
    EXPECT_NE(succeeds(arguments).find(option), std::string::npos) << option;
  }
  EXPECT_TRUE(succeeds({"--version"}).starts_with("diecast "));
}

TEST_F(Cli, AFaultInTheSettingsIsLoggedInTheFormatThatTheyAskFor) {
  std::ofstream("broken.toml") << "lan = \n";
  std::ofstream("unknown.toml") << "colour = 1\nlog-format = 'json'\n";
  EXPECT_TRUE(Json::accept(diecast({"--config", "broken.toml"}, "stdout", {"DIECAST_LOG_FORMAT=json"}).err));
  EXPECT_TRUE(Json::accept(diecast({"--config", "unknown.toml"}).err));
}

TEST_F(Cli, AFileAloneIsServed) {
  EXPECT_EQ(succeeds({"chip.gds", "--help"}), succeeds({"serve", "--help"}));
  EXPECT_TRUE(refuses({"missing.gds", "--listen", "127.0.0.1:0"}, "missing.gds"));
}

TEST_F(Cli, SlipsOnTheCommandLineAreNamed) {
  EXPECT_TRUE(refuses({"rendr", "chip.gds"}, "\"rendr\" is neither a command nor a file"));
  EXPECT_TRUE(refuses({"bench"}, "see diecast bench --help"));
  EXPECT_TRUE(refuses({"info"}, "file is required"));
  EXPECT_TRUE(refuses({"info", ""}, "the FILE is empty"));
  EXPECT_TRUE(
      refuses({"info", "chip.gds", "--jsn"}, "no option --jsn (did you mean --json?); see diecast info --help"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--top"}, "--top"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--max-memory", "-1"}, "--max-memory takes a whole number"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--threads", "two"}, "--threads takes a whole number"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--threads", "99999"}, "--threads takes at most"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--tech", "sky131"}, "sky131"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--lyp", "missing.lyp"}, "missing.lyp"));
  EXPECT_TRUE(refuses({"info", "chip.gds", "--top", "tpo"}, "has no cell \"tpo\"; top cells: \"top\""));
}

TEST_F(Cli, ASlipComesWithWhatWasProbablyMeant) {
  EXPECT_TRUE(refuses({"rendr", "chip.gds"}, "did you mean render?"));
  EXPECT_TRUE(refuses({"chip.gds", "render"}, "as in diecast render chip.gds"));
  EXPECT_TRUE(refuses({"data", "bakup"}, "one of backup, restore"));
  EXPECT_TRUE(refuses({"chip.gds", "--port", "0"}, "did you mean --listen?"));
  EXPECT_TRUE(refuses({"chip.gds", "--size=9x9"}, "serve has no option --size (it is for render"));
  EXPECT_TRUE(refuses({"demo", "--ouput", "new.gds"}, "did you mean --output?"));
  EXPECT_TRUE(refuses({"render", "chip.gds", "out.png"}, "\"out.png\" is one argument too many (a file to write"));
  EXPECT_EQ(succeeds({"help", "data", "backup"}), succeeds({"data", "backup", "--help"}));
  EXPECT_EQ(succeeds({"version"}), succeeds({"-V"}));
}

TEST_F(Cli, AnAmountOfMemoryMayHaveAUnit) {
  succeeds({"demo", "--scale", "0.3", "-o", "demo.gds"});
  succeeds({"info", "demo.gds", "--max-memory", "1G"});
  EXPECT_TRUE(refuses({"info", "demo.gds", "--max-memory", "0.0009 GiB"}, "the limit of 1 MB"));
  EXPECT_TRUE(refuses({"info", "demo.gds", "--max-memory", "1k"}, "--max-memory takes a whole number"));
}

TEST_F(Cli, ABadFileGivesOneLineThatNamesIt) {
  std::ofstream("empty.gds") << "";
  std::ofstream("text.gds") << "VERSION 5.8 ;\nDESIGN top ;\n";
  std::ofstream("cut.gds") << contents_of("chip.gds").substr(0, 150);
  fs::create_directory("folder.gds");
  for (const std::string file : {"missing.gds", "empty.gds", "text.gds", "cut.gds", "folder.gds"}) {
    for (const Arguments& arguments : {Arguments{"info", file}, Arguments{"render", file, "-o", "out.png"}}) {
      EXPECT_TRUE(refuses(arguments, file));
      EXPECT_EQ(std::ranges::count(contents_of("stderr"), '\n'), 1);
    }
  }
  EXPECT_FALSE(fs::exists("out.png"));
  EXPECT_TRUE(refuses({"info", "two\nlines\033.gds"}, "two\\x0alines\\x1b.gds"));
}

TEST_F(Cli, ALimitNamesItsOption) {
  LayoutBuilder builder;
  builder.add_shape(kTop, 0, ShapeKind::kPolygon, {{0, 0}, {9, 0}, {9, 5}, {5, 5}, {5, 9}, {0, 9}});
  for (CellIndex parent = kTop; parent < 5; ++parent) builder.place(parent, builder.add_cell());
  write_gds(builder.finish(), "deep.gds");
  EXPECT_TRUE(refuses({"info", "deep.gds", "--max-depth", "2"}, "--max-depth"));
  EXPECT_TRUE(refuses({"info", "deep.gds", "--max-vertices", "5"}, "--max-vertices"));
}

TEST_F(Cli, AFullDiskIsAnError) {
  EXPECT_EQ(diecast({"info", "chip.gds"}, "/dev/full").status, 2);
  EXPECT_TRUE(refuses({"render", "chip.gds", "--size", "8x8", "-o", "/dev/full"}, "No space left"));
}

TEST_F(Cli, InfoPrintsTheFactsAsJson) {
  const Json info = Json::parse(succeeds({"info", "chip.gds", "--json"}));
  EXPECT_EQ(info["dbu_um"], 0.001);
  EXPECT_EQ(info["top_cells"], Json::array({"top", "spare\\x1b[2J\\xff"}));
  EXPECT_EQ(info["top"], "top");
  EXPECT_EQ(info["bbox_um"], Json::array({-8, -4, 8, 4}));
  EXPECT_EQ(info["cells"], 3);
  ASSERT_EQ(info["layers"].size(), 2);
  EXPECT_EQ(info["layers"][1]["layer"], 2);
  EXPECT_EQ(info["layers"][1]["datatype"], 0);
  EXPECT_EQ(info["layers"][1]["shapes"], 100);
  EXPECT_TRUE(info["warnings"].is_array());

  const Json spare = Json::parse(succeeds({"info", "chip.gds", "--json", "--top", info["top_cells"][1]}));
  EXPECT_EQ(spare["bbox_um"], Json::array({0, 0, 1.15, 0.3}));
  EXPECT_EQ(spare["layers"][1]["shapes"], 0);
}

TEST_F(Cli, InfoPrintsTextThatIsSafeInATerminal) {
  const std::string text = succeeds({"info", "chip.gds"});
  for (const char* fact : {"0.001 um", "-8,-4,8,4 (16 x 8 um)", "spare\\x1b[2J\\xff", "2/0", " 100"}) {
    EXPECT_NE(text.find(fact), text.npos) << fact << " in " << text;
  }
}

TEST_F(Cli, ALayoutWithNoCellsHasFactsButNoPicture) {
  write_gds(Layout(), "void.gds");
  const Json info = Json::parse(succeeds({"info", "void.gds", "--json"}));
  EXPECT_EQ(info["cells"], 0);
  EXPECT_TRUE(info["top"].is_null());
  EXPECT_TRUE(refuses({"render", "void.gds", "-o", "out.png"}, "empty layout"));
}

TEST_F(Cli, RenderWritesTheSettledPictureInTheDefaultStyle) {
  // Large enough to be written in two bands.
  const Layout layout = small_chip();
  const Renderer renderer(layout, Device({.choice = DeviceChoice::kCpu}));
  const Framing framing = frame_window(kTop, {-8000, -4000, 8000, 4000}, 1801, 1401);
  const auto canvas = renderer.make_canvas(1801, 1401, PixelFormat::kRgbx);
  canvas->draw(framing.view, style_of(choose_style_sheet(layout, {})), Quality::kSettled, {&framing.region, 1});
  const Picture expected = picture_of(canvas->pixels().data(), canvas->stride_bytes(), 4, 1801, 1401, 3);
  EXPECT_TRUE(looks_like(rendered({"--size", "1801x1401"}), expected));
  const std::string log = contents_of("stderr");
  EXPECT_NE(log.find("largest of 2 top cells"), log.npos) << log;
  EXPECT_NE(log.find("Drawing on CPU"), log.npos) << log;
}

TEST_F(Cli, RenderWritesToStandardOutputAndSaysWhenTheBoxMissesTheChip) {
  EXPECT_TRUE(succeeds({"render", "chip.gds", "--size", "8x8", "-o", "-"}).starts_with("\x89PNG"));
  EXPECT_EQ(contents_of("stderr").find("outside"), std::string::npos);
  rendered({"--size", "8x8", "--box", "6100,2100,8000,4000"});
  EXPECT_NE(contents_of("stderr").find("outside the layout, which spans -8,-4,8,4"), std::string::npos);
}

TEST_F(Cli, RenderTakesABoxAndASizeAsPeopleTypeThem) {
  const Picture expected = rendered({"--box=-1.5,-2,7,3", "--size=40x30"});
  EXPECT_NE(expected.color(2, 15), expected.color(20, 15));
  for (const char* box : {"-1.5,-2,7,3", "-1.5 -2 7 3", "(-1.5,-2;7,3)", "[-1.5, -2, +7, 3.0]", "{{-1.5 -2} {7 3}}",
                          "7,3,-1.5,-2", "-1500nm, -2 UM, 7\u00b5m, 0.003mm", "\u22121.5,\u22122,7,3e0\r\n"}) {
    EXPECT_TRUE(looks_like(rendered({"--box", box, "--size", "40x30"}), expected)) << box;
  }
  for (const char* size : {"40X30", "40 x 30", "40\u00d730", "040x030"}) {
    EXPECT_TRUE(looks_like(rendered({"--box=-1.5,-2,7,3", "--size", size, "--device", "CPU"}), expected)) << size;
  }
}

TEST_F(Cli, RenderDrawsOnlyTheLayersAskedFor) {
  const Picture all = rendered({"--size", "160x80"});
  const Picture vias = rendered({"--size", "160x80", "--layers", "2/0"});
  const uint32_t background = all.color(120, 60);
  EXPECT_NE(all.color(40, 40), background);
  EXPECT_EQ(vias.color(40, 40), background);
  EXPECT_TRUE(looks_like(vias.cropped(100, 0, 60, 80), all.cropped(100, 0, 60, 80)));
  for (const char* layers : {"2/0,1/0", "1, 2", "*/0", "1/* 2/*"}) {
    EXPECT_TRUE(looks_like(rendered({"--size", "160x80", "--layers", layers}), all)) << layers;
  }
  std::ofstream("names.lyp") << "<layer-properties><properties><name>Via 1</name><source>2/0</source></properties>"
                                "</layer-properties>";
  EXPECT_TRUE(looks_like(rendered({"--size", "160x80", "--lyp", "names.lyp", "--layers", "via*"}),
                         rendered({"--size", "160x80", "--lyp", "names.lyp", "--layers", "2/0"})));
}

TEST_F(Cli, RenderLeavesOutHiddenCellsAndDeeperLevels) {
  const Picture without_vias = rendered({"--size", "160x80", "--layers", "1/0"});
  EXPECT_NE(rendered({"--size", "160x80", "--depth", "1"}).color(151, 10), without_vias.color(151, 10));
  EXPECT_TRUE(looks_like(rendered({"--size", "160x80", "--depth", "0"}), without_vias));
  for (const char* globs : {"via", "V?A", "spare*, *ia"}) {
    EXPECT_TRUE(looks_like(rendered({"--size", "160x80", "--hide", globs}), without_vias)) << globs;
  }
}

TEST_F(Cli, RenderDrawsOnWhiteInTheLightTheme) {
  const Picture light = rendered({"--size", "160x80", "--theme", "Light"});
  EXPECT_EQ(light.color(120, 60), 0xffffffU);
  EXPECT_NE(light.color(40, 40), 0xffffffU);
}

TEST_F(Cli, RenderRefusesWhatItCannotDraw) {
  const std::string layout = contents_of("chip.gds");
  for (const auto& [option, value, cause] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"--box", "0,0,5", "--box takes four numbers"},
           {"--box", "0,5;0,5;1,5;2,5", "--box takes four numbers"},
           {"--box", "0,0,5,nan", "--box takes four numbers"},
           {"--box", "0,0,5,5in", "--box takes four numbers"},
           {"--box", "0,0,0,5", "has no area"},
           {"--box", "0,0,1e-9,1e-9", "too small or too large"},
           {"--box", "1e13,0,1.000000000001e13,1", "too far from the origin"},
           {"--size", "1920", "--size takes WxH"},
           {"--size", "-5x5", "--size takes WxH"},
           {"--size", "0x5", "from 1 to 32768"},
           {"--size", "32769x5", "from 1 to 32768"},
           {"--layers", "1/-", "--layers takes"},
           {"--layers", "metal*", "has no layer metal*"},
           {"--layers", "1/0,9/0", "has no layer 9/0"},
           {"--hide", "via,*fill*", "no cell whose name matches \"*fill*\""},
           {"--depth", "-1", "--depth takes a number"},
           {"--theme", "blue", "--theme takes dark or light"},
           {"--device", "tpu", "--device takes auto, gpu, cpu or vulkan"},
           {"--device", "gpu", "try --device cpu"},
           {"--coverage", "chip.gds/layers", "cannot write"}}) {
    EXPECT_TRUE(refuses({"render", "chip.gds", "-o", "out.png", option, value}, cause)) << option << ' ' << value;
  }
  EXPECT_FALSE(fs::exists("out.png"));
  EXPECT_TRUE(refuses({"render", "chip.gds"}, "needs -o OUT.png or --coverage DIR"));
  EXPECT_TRUE(refuses({"render", "chip.gds", "-o", "out.jpg"}, "should end in .png"));
  EXPECT_TRUE(refuses({"render", "chip.gds", "-o", "nowhere/out.png"}, "there is no folder nowhere"));
  EXPECT_TRUE(refuses({"render", "chip.gds", "-o", "./chip.gds"}, "would overwrite the layout"));
  EXPECT_EQ(contents_of("chip.gds"), layout);
}

Picture read_pgm(const fs::path& path, int width_px, int height_px) {
  const std::string bytes = contents_of(path);
  const std::string header = fmt::format("P5\n{} {}\n255\n", width_px, height_px);
  Picture picture(width_px, height_px);
  if (!bytes.starts_with(header) || bytes.size() != header.size() + picture.bytes.size()) {
    throw std::runtime_error(path.string() + " is no PGM of that size");
  }
  std::copy(bytes.begin() + std::ssize(header), bytes.end(), picture.bytes.begin());
  return picture;
}

TEST_F(Cli, CoverageIsOneGreyPictureForEachLayerInView) {
  // Large enough to be written in two bands, of which layer 2 is in the first alone.
  succeeds({"render", "chip.gds", "--size", "3200x1600", "--coverage", "new/layers"});
  const Picture half = read_pgm("new/layers/1_0.pgm", 3200, 1600);
  EXPECT_EQ(half.cropped(0, 0, 1600, 1600).mean(), 255);
  EXPECT_EQ(half.cropped(1601, 0, 1599, 1600).mean(), 0);
  const Picture vias = read_pgm("new/layers/2_0.pgm", 3200, 1600);
  EXPECT_NEAR(vias.cropped(2800, 0, 400, 400).mean(), 255 / 4.0, 0.2);
  EXPECT_NEAR(vias.mean(), 255 / 4.0 / 32, 0.01);

  succeeds({"render", "chip.gds", "--size", "8x8", "--box=-4,-1,-2,1", "--coverage", "new/layers"});
  EXPECT_EQ(read_pgm("new/layers/1_0.pgm", 8, 8).mean(), 255);
  EXPECT_FALSE(fs::exists("new/layers/2_0.pgm")) << "left from the first view";
}

TEST_F(Cli, DemoWritesAChipThatOpens) {
  succeeds({"demo", "--scale", "0.1", "-o", "demo.gds"});
  succeeds({"demo", "--scale", "0.1", "--flat", "-o", "flat.gds"});
  const Json demo = Json::parse(succeeds({"info", "demo.gds", "--json"}));
  EXPECT_GT(demo["cells"], 10);
  EXPECT_EQ(demo["warnings"], Json::array());
  EXPECT_EQ(Json::parse(succeeds({"info", "flat.gds", "--json"}))["cells"], 1);
}

TEST_F(Cli, DemoReplacesNoLayoutOfAnotherTool) {
  std::string theirs = contents_of("chip.gds");
  theirs.replace(theirs.find("diecast"), 7, "tapeout");
  std::ofstream("theirs.gds") << theirs;
  EXPECT_TRUE(refuses({"demo", "--scale", "0.01", "-o", "theirs.gds"}, "diecast did not write it"));
  EXPECT_EQ(contents_of("theirs.gds"), theirs);
  succeeds({"demo", "--scale", "0.01", "-o", "chip.gds"});
}

TEST_F(Cli, DemoRefusesWhatItCannotWrite) {
  EXPECT_TRUE(refuses({"demo"}, "--output is required"));
  EXPECT_TRUE(refuses({"demo", "-o", "demo.oas"}, "should end in .gds"));
  EXPECT_TRUE(refuses({"demo", "-o", "demo.gds", "--scale", "inf"}, "--scale takes a number"));
  for (const char* scale : {"0", "-1", "1e9"})
    EXPECT_TRUE(refuses({"demo", "-o", "demo.gds", "--scale", scale}, "scale"));
}

TEST_F(Cli, BenchRenderHalvesFromTheWholeChipIntoItsDensestPart) {
  const Json report = Json::parse(succeeds({"bench", "render", "chip.gds", "--size", "64x32", "--json"}));
  EXPECT_TRUE(report["device"].get<std::string>().starts_with("CPU"));
  ASSERT_EQ(report["views"].size(), 6);
  double nm_per_px = 250;
  for (const Json& view : report["views"]) {
    EXPECT_NEAR(view["nm_per_px"], nm_per_px, 1e-6);
    for (const char* key : {"ms", "settled_ms", "primitives"}) EXPECT_GT(view[key], 0) << key;
    EXPECT_LE(view["ms"], report["worst_ms"]);
    nm_per_px /= 2;
  }
  EXPECT_GT(report["views"].back()["box_um"][0], 5.5);
  EXPECT_GT(report["views"].back()["box_um"][1], 1.5);
  for (const char* key : {"first_frame_s", "peak_memory_mb", "scene_bytes"}) EXPECT_GT(report[key], 0) << key;
}

TEST_F(Cli, RenderTiltsAndTurnsTheStackThatItIsGiven) {
  std::ofstream("tall.txt")
      << "LayerStart: wall\nLayer: 1\nHeight: 0\nThickness: 4000\nRed: 1\nGreen: 0\nBlue: 0\nLayerEnd\n";
  const auto is_wall = [](Arguments options, int x, int y) {
    options.insert(options.end(),
                   {"--stack=tall.txt", "--box=-16,-16,16,16", "--size=32x32", "--field=0", "--height=0"});
    const Picture picture = rendered(options);
    return picture.at(x, y, 0) > 2 * picture.at(x, y, 2);
  };
  EXPECT_TRUE(is_wall({"--tilt=0"}, 10, 16));
  EXPECT_FALSE(is_wall({"--tilt=0"}, 16, 22));
  EXPECT_TRUE(is_wall({"--tilt=0", "--turn=90deg"}, 16, 22));
  EXPECT_TRUE(is_wall({"--tilt=90"}, 10, 13));
  EXPECT_FALSE(is_wall({"--tilt=90"}, 10, 10));
  EXPECT_TRUE(is_wall({"--tilt=90", "--exaggerate=2x"}, 10, 10));
  EXPECT_FALSE(is_wall({"--tilt=0", "--clip=-4,-4,4,4"}, 10, 16));
}

TEST_F(Cli, RenderFitsTheWholeChipInThreeDimensionsAndNamesSlips) {
  const Picture picture = rendered({"--turn", "-30", "--size", "96x64"});
  for (const Picture& edge : {picture.cropped(0, 0, 96, 1), picture.cropped(0, 63, 96, 1)}) {
    EXPECT_EQ(edge.mean(), picture.cropped(0, 0, 1, 1).mean());
  }
  EXPECT_GT(picture.mean(), picture.cropped(0, 0, 1, 1).mean() + 3);
  EXPECT_TRUE(refuses({"render", "chip.gds", "-o", "out.png", "--tilt", "200"}, "--tilt takes a number from 0 to 180"));
  EXPECT_TRUE(refuses({"render", "chip.gds", "-o", "out.png", "--clip", "1,2"}, "--clip takes four numbers"));
  EXPECT_TRUE(refuses({"render", "chip.gds", "--coverage", "out", "--turn", "5"}, "--coverage is flat"));
}

TEST_F(Cli, BenchRenderTimesThreeDimensionsToo) {
  const Json report = Json::parse(succeeds({"bench", "render", "chip.gds", "--size=64x32", "--tilt=60", "--json"}));
  EXPECT_GT(report["entering_ms"], 0);
  ASSERT_EQ(report["views"].size(), 6);
  for (const Json& view : report["views"]) EXPECT_GT(view["primitives"], 0);
}

TEST_F(Cli, BenchRenderTimesTheViewsGiven) {
  const Arguments arguments = {"bench", "render", "chip.gds", "--size=32x32", "--threads=1", "--views=views.json"};
  EXPECT_TRUE(refuses(arguments, "views.json: cannot read"));
  for (const char* text : {"", "[]", "[0, 0, 1, 1]", "[[0, 0, 1]]", "[[0, 0, 1, \"1\"]]"}) {
    std::ofstream("views.json") << text;
    EXPECT_TRUE(refuses(arguments, "a JSON list of boxes")) << text;
  }
  std::ofstream("views.json") << "\xef\xbb\xbf[[0, 0, 32, 1],\r\n [-1.6, -1, 0, 0]]\r\n";
  const std::string table = succeeds(arguments);
  for (const char* part : {" 1000.0 ", " 50.0 ", "median", "1 thread"})
    EXPECT_NE(table.find(part), table.npos) << table;
  EXPECT_TRUE(refuses({"bench", "render", "chip.gds", "--size", "33x32"}, "must be even"));
}

}  // namespace
}  // namespace diecast
