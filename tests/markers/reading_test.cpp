#include <gmock/gmock.h>
#include <zlib.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/convert.hpp>

#include "layout/error.h"
#include "layout/markers/lyrdb_writer.h"
#include "layout/markers/marker_catalog.h"
#include "layout/markers/read_markers.h"
#include "tests/markers/samples.h"
#include "tests/support/files.h"

namespace diecast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string lyrdb_sample() {
  return contents_of("tests/fuzz/lyrdb_seed.xml");
}

std::string calibre_sample() {
  return contents_of("tests/fuzz/calibre_seed.txt");
}

std::vector<std::string> spelt(const MarkerSet& set, MarkerIndex marker) {
  std::vector<std::string> texts;
  for (auto values = set.values_of(set.markers.at(marker)); !values.empty(); values = values.subspan(1)) {
    if (values[0].kind != ValueKind::kHole)
      texts.push_back(std::string(set.text(values[0].tag)) + spell_marker_value(set, values));
  }
  return texts;
}

std::string error_of(const std::string& text) {
  try {
    parse_markers(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(LyrdbReader, ReadsEveryKindOfValue) {
  const MarkerSet set = parse_markers(lyrdb_sample());
  ASSERT_EQ(set.markers.size(), 2);
  EXPECT_THAT(spelt(set, 0), ElementsAre("polygon: (0,0;0,4;4,4;4,0/1,1;2,1;2,2)", "#areafloat: 15.5"));
  EXPECT_THAT(spelt(set, 1), ElementsAre("edge-pair: (0,0;1,0)|(1,0.1;0,0.1)", "edge: (0,0;0.001,0)", "box: (1,2;3,4)",
                                         "path: (0,0;5,0) w=1 bx=0.5 ex=0 r=false", "label: ('a[1]',r0 2,3)",
                                         R"(text: 'it\'s </item>\n')"));
  EXPECT_THAT(set.warnings, testing::IsEmpty());
}

TEST(LyrdbReader, ReadsNestedRulesVariantsReferencesAndStates) {
  const MarkerSet set = parse_markers(lyrdb_sample());
  const Marker& marker = set.markers.at(0);
  EXPECT_EQ(set.rule_path(marker.rule), "metal.m1.2");
  EXPECT_EQ(set.rules[marker.rule].description, "Space < 0.14 µm");
  EXPECT_EQ(set.cells[marker.cell].full_name(), "via:1");
  const MarkerReference& reference = set.cells[marker.cell].references.at(0);
  EXPECT_EQ(reference.transform, (Transform{true, 90, 2}));
  EXPECT_EQ(reference.origin, (MarkerPoint{7.5, -3}));
  EXPECT_TRUE(marker.visited && marker.waived);
  EXPECT_EQ(set.text(marker.tags), "#mine");
  EXPECT_EQ(set.text(marker.comment), "Known");
  EXPECT_EQ(marker.multiplicity, 3);
}

TEST(LyrdbReader, KeepsAndFlagsItemsOfUndeclaredRulesAndCells) {
  const MarkerSet set = parse_markers(lyrdb_with(lyrdb_item("new.rule", "top:r90", "box: (0,0;1,1)")));
  EXPECT_EQ(set.rule_path(set.markers.at(0).rule), "new.rule");
  EXPECT_EQ(set.cells[set.markers[0].cell].variant, "r90");
  EXPECT_THAT(set.warnings, ElementsAre(HasSubstr("new.rule"), HasSubstr("top:r90")));
}

TEST(LyrdbReader, KeepsOrderAndNamesTheLineInAFileOfManyParts) {
  constexpr int kItems = 20'000;
  std::string items;
  for (int item = 0; item < kItems; ++item) {
    items += "<!-- </item> -->" +
             lyrdb_item(item % 3 == 0 ? "width" : "space", "top", "box: (" + std::to_string(item) + ",0;1,1)");
  }
  const MarkerSet set = parse_markers(lyrdb_with(items));
  ASSERT_EQ(set.markers.size(), kItems);
  for (int item = 0; item < kItems; ++item) {
    ASSERT_EQ(set.points_of(set.values_of(set.markers[item])[0])[0].x, item);
    ASSERT_EQ(set.markers[item].rule, item % 3 == 0 ? 0 : 1);
  }
  for (const int bad : {0, 1, 15'000, kItems - 1}) {
    EXPECT_THAT(error_of(boost::replace_first_copy(lyrdb_with(items), "(" + std::to_string(bad) + ",0;", "(oops,0;")),
                testing::StartsWith("line " + std::to_string(bad + 4) + ": \"box: (oops,0;1,1)\" needs a number"));
  }
  EXPECT_THAT(error_of(boost::replace_last_copy(lyrdb_with(items), "</items>", "</itmes>")), HasSubstr("line 20004: "));
}

TEST(LyrdbReader, RefusesEveryTruncatedFile) {
  const std::string whole = lyrdb_sample();
  for (size_t size = 0; size < whole.rfind('>'); ++size) EXPECT_NE(error_of(whole.substr(0, size)), "no error") << size;
}

TEST(LyrdbWriter, WritesWhatReadsBackTheSame) {
  for (const std::string& sample : {lyrdb_sample(), calibre_sample()}) {
    const MarkerSet set = parse_markers(sample);
    const std::string written = write_lyrdb(set);
    const MarkerSet back = parse_markers(written);
    EXPECT_EQ(write_lyrdb(back), written);
    EXPECT_EQ(MarkerCatalog(back).edition(), MarkerCatalog(set).edition());
    EXPECT_THAT(back.warnings, testing::IsEmpty());
  }
}

TEST(LyrdbWriter, NeverListsACellBesideAVariantOfItWhichKLayoutRefuses) {
  const std::string written = write_lyrdb(parse_markers(calibre_sample()));
  EXPECT_THAT(written, HasSubstr("<name>cell1:top</name>"));
  EXPECT_EQ(parse_markers(written).cells.at(2).variant, "top");
}

TEST(LyrdbWriter, KeepsPeoplesTextAsText) {
  const std::string text = "</value>'\\ & ]]> \"x\"\nnext\x01";
  MarkerSet set{.rules = {{"a.'b'<c>\\"}}, .cells = {{"<top>"}}};
  set.add_marker(0, 0);
  set.add_value(ValueKind::kText, {}, text);
  const MarkerSet back = parse_markers(write_lyrdb(set));
  ASSERT_EQ(back.rules.size(), 1);
  EXPECT_EQ(back.rules[0].name, set.rules[0].name);
  EXPECT_EQ(back.cells.at(0).name, "<top>");
  EXPECT_EQ(back.text(back.values.at(0).text), text);
}

TEST(CalibreReader, ReadsACoordinateHoweverItIsSpelt) {
  const MarkerSet set =
      parse_markers("top 1\nwidth\n1 1 0 today\np 1 3\n-12 007\n+3\t2.5\n1e3 0000000000000000000004\n");
  EXPECT_EQ(set.points, (std::vector<MarkerPoint>{{-12, 7}, {3, 2.5}, {1000, 4}}));
}

TEST(CalibreReader, ReadsPolygonsEdgesAndProperties) {
  const MarkerSet set = parse_markers(calibre_sample());
  ASSERT_EQ(set.markers.size(), 5);
  EXPECT_THAT(spelt(set, 0), ElementsAre("polygon: (0,0;0.1,0;0.1,0.2;0,0.2)"));
  EXPECT_THAT(spelt(set, 1),
              ElementsAre("#EWfloat: 0.05", "#NETtext: 'vdd core'", "edge-pair: (0,0;0.1,0)/(0,0.05;0.1,0.05)"));
  EXPECT_THAT(spelt(set, 2), ElementsAre("edge: (0,0;0.1,0)", "edge: (0,0.05;0.1,0.05)", "edge: (0,0.07;0.1,0.07)"));
  EXPECT_THAT(spelt(set, 3), ElementsAre("edge: (5000000,0;5000000,0.01)"));
  EXPECT_EQ(set.rules.at(0).description, "Rule File Pathname: /rules/drc\nM1.W { width < 0.1 }");
  EXPECT_EQ(set.rules.at(1).name, "M1.S");
  EXPECT_THAT(set.warnings, testing::IsEmpty());
}

TEST(CalibreReader, ACellRecordHoldsUntilTheNextOrTheNextCheck) {
  const MarkerSet set = parse_markers(calibre_sample());
  std::vector<std::string> cells;
  for (const Marker& marker : set.markers) cells.push_back(set.cells[marker.cell].full_name());
  EXPECT_THAT(cells, ElementsAre("top", "cell1", "cell1", "top", "cell1:top"));
  const MarkerReference& local = set.cells[set.markers[1].cell].references.at(0);
  EXPECT_EQ(local.transform, (Transform{false, 90}));
  EXPECT_EQ(local.origin, (MarkerPoint{1, 2}));
  // Without "c" the coordinates are the top cell's already.
  EXPECT_EQ(set.cells[set.markers[4].cell].references.at(0).origin, MarkerPoint());
  EXPECT_THAT(spelt(set, 4), ElementsAre("polygon: (0.3,0.4)"));
}

TEST(CalibreReader, TakesWaiversFromTheResultsAndFromTheFileBesideThem) {
  const ScratchFolder folder;
  folder.write("drc.results.waived",
               "top 1000\nM1.S\n0 0 2 Jan 1 00:00:00 2020\nWE0 vendor 2020-02-02\nWE0 Seal ring\n");
  const MarkerSet set = read_markers(folder.write("drc.results", calibre_sample()));
  std::vector<std::string> reasons;
  for (const Marker& marker : set.markers) reasons.emplace_back(marker.waived ? set.text(marker.comment) : "-");
  EXPECT_THAT(reasons,
              ElementsAre("-", "-", "lead 2020-01-01\nAgreed with the foundry", "vendor 2020-02-02\nSeal ring", "-"));
}

TEST(CalibreReader, FollowsTheResultsWhereACheckMiscountsThem) {
  const MarkerSet set = parse_markers("top 0.5\nA\n500 500 0 date\np 1 1\n1 1\nB\n0 0 0 date\np 1 1\n2 2\n");
  EXPECT_THAT(spelt(set, 1), ElementsAre("polygon: (4,4)"));
  EXPECT_EQ(set.markers[1].rule, 1);
  EXPECT_THAT(set.warnings, ElementsAre(HasSubstr("announces 500 results but has 1")));
}

TEST(MarkerFiles, SayWhereAndWhyTheyAreRefused) {
  const std::string check = "top 1000\nA\n1 1 0 date\n";
  EXPECT_THAT(error_of(check + "p 1 2\n0 0\n0,5 1\n"), HasSubstr("line 6: expected a vertex's two coordinates"));
  EXPECT_THAT(error_of(check + "e 1 99999999999\n0 0 1 1\n"), HasSubstr("cut short"));
  EXPECT_THAT(error_of(check + "p 1 1\nCN a c 1 0 1 1 0 0\n0 0\n"), HasSubstr("line 5: expected a matrix"));
  EXPECT_THAT(error_of(check + "p 1 1\n1e30 0\n"), HasSubstr("kilometre"));
  EXPECT_THAT(error_of("Dear all,\n"), HasSubstr("line 1: expected a KLayout <report-database>, or Calibre"));
  EXPECT_THAT(error_of("<layer-properties/>"), HasSubstr("layer-properties"));
  EXPECT_THAT(error_of(std::string("\0\6\0\2\2X", 6)), HasSubstr("this is a layout"));
  EXPECT_THAT(error_of(" \n"), HasSubstr("empty"));
  EXPECT_THAT(error_of(lyrdb_with(lyrdb_item("a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q", "top", ""))), HasSubstr("16 deep"));
}

TEST(MarkerFiles, LoadTheSameHoweverAnEditorSavedThem) {
  const auto utf16 = [](const std::string& text) {
    const std::u16string units = boost::nowide::utf::convert_string<char16_t>(text.data(), text.data() + text.size());
    return "\xff\xfe" + std::string(reinterpret_cast<const char*>(units.data()), 2 * units.size());
  };
  const ScratchFolder folder;
  for (const std::string& clean : {lyrdb_sample(), calibre_sample()}) {
    const std::string expected = write_lyrdb(parse_markers(clean));
    const std::string windows = boost::replace_all_copy(clean, "\n", "\r\n");
    for (const std::string& saved :
         {windows, utf16(windows), "\xef\xbb\xbf" + clean, "\n\n" + clean.substr(0, clean.size() - 1),
          boost::replace_all_copy(clean, "\n", "\r"), boost::replace_all_copy(clean, "\n", " \t\n\n")}) {
      EXPECT_EQ(write_lyrdb(parse_markers(saved)), expected);
    }
    gzFile zipped = gzopen((folder.path() / "any name").c_str(), "wb");
    gzputs(zipped, clean.c_str());
    gzclose(zipped);
    EXPECT_EQ(write_lyrdb(read_markers(folder.path() / "any name")), expected);
  }
}

MarkerKey key_of(const std::string& rule, const std::string& cell, const std::string& value) {
  return MarkerCatalog(parse_markers(lyrdb_with(lyrdb_item(rule, cell, value)))).key_of(0);
}

TEST(MarkerKeys, ChangeWithRuleCellAndGeometryAlone) {
  const MarkerKey key = key_of("width", "top", "box: (0,0;1,2)");
  EXPECT_EQ(key, 18008095812202498547U) << "stored waivers depend on this number";
  EXPECT_EQ(key_of("width", "top", "polygon: (1,2;1,0;0,0;0,2.0000000001)"), key);
  EXPECT_NE(key_of("space", "top", "box: (0,0;1,2)"), key);
  EXPECT_NE(key_of("width", "other", "box: (0,0;1,2)"), key);
  EXPECT_NE(key_of("width", "top", "box: (0,0;1,2.0001)"), key);
}

TEST(MarkerKeys, TellIdenticalMarkersApart) {
  const std::string item = lyrdb_item("width", "top", "box: (0,0;1,2)");
  const MarkerCatalog catalog(parse_markers(lyrdb_with(item + item + item)));
  for (MarkerIndex marker = 0; marker < 3; ++marker) EXPECT_EQ(catalog.find(catalog.key_of(marker)), marker);
}

}  // namespace
}  // namespace diecast
