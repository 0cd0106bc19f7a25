#include "layout/tech/lyt.h"

#include <fmt/core.h>

#include "tests/support/files.h"
#include "tests/trace/samples.h"

namespace diecast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string reworded(std::string_view text) {
  return parse_layer_expression(text).text();
}

std::string lyt_with(const std::string& connectivity) {
  return "<technology><name>t</name><connectivity>" + connectivity + "</connectivity></technology>";
}

/// Each conductor's name and expression.
std::vector<std::string> summary_of(const Connectivity& connectivity) {
  std::vector<std::string> lines;
  for (const Conductor& conductor : conductors_of(connectivity)) {
    lines.push_back(conductor.name + (conductor.is_via ? " via " : " ") + conductor.expression.text());
  }
  return lines;
}

TEST(LayerExpression, AndAndXorBindMoreTightlyThanOrAndNot) {
  EXPECT_EQ(reworded("1+(2*3)"), "1/0+2/0*3/0");
  EXPECT_EQ(reworded("(1 | 2) & 3"), "(1/0+2/0)*3/0");
  EXPECT_EQ(reworded("(1-2)-(3^4)"), "1/0-2/0-3/0^4/0");
  EXPECT_EQ(reworded("1-(2-3)"), "1/0-(2/0-3/0)");
}

TEST(LayerExpression, TakesWildcardsAndNames) {
  const Layout layout{.layers = {{1, 0}, {1, 7}, {2, 0, "Metal 1"}, {3, 0}}};
  EXPECT_EQ(reworded("1/**3"), "1/**3/0");
  EXPECT_EQ(reworded("M1 (8/2)"), "8/2");
  const LayerExpression expression = parse_layer_expression("'metal 1'+1/*-3");
  EXPECT_THAT(expression.layers_in(layout), ElementsAre(2, 0, 1, 3));
  EXPECT_THAT(expression.added_layers_in(layout), ElementsAre(2, 0, 1));
  EXPECT_EQ(parse_layer_expression(expression.text()), expression);
}

TEST(LayerExpression, SaysWhereItIsFaulty) {
  EXPECT_THAT([] { reworded("1/0+"); }, refuses_with("at the end"));
  EXPECT_THAT([] { reworded("(1/0"); }, refuses_with("closing bracket"));
  EXPECT_THAT([] { reworded("1/0 2/0"); }, refuses_with("before \"2/0\""));
  EXPECT_THAT([] { reworded("99999999999"); }, refuses_with("number"));
  EXPECT_THAT([] { reworded(std::string(100'000, '(')); }, refuses_with("fewer brackets"));
}

TEST(Connectivity, SymbolsMayComeInAnyOrderAndCase) {
  const Connectivity connectivity{.symbols = {{"diff", "Active-poly"}, {"active", "1"}, {"poly", "5"}},
                                  .connections = {{"diff", "6", "8"}, {"poly", "6/0", "8"}, {"8", "", "9"}}};
  EXPECT_THAT(summary_of(connectivity), ElementsAre("diff 1/0-5/0", "6 via 6/0", "8 8/0", "poly 5/0", "9 9/0"));
  EXPECT_THAT(conductors_of(connectivity)[2].joined, ElementsAre(1, 4));
}

TEST(Connectivity, RefusesCyclesAndSymbolsThatDoubleWithEachLine) {
  EXPECT_THAT([] { conductors_of({{{"a", "b+1"}, {"b", "a"}}, {{"a", "", "2"}}}); },
              refuses_with("\"a\" is defined by itself"));
  Connectivity doubling{{{"s0", "1"}}, {{"s30", "", "2"}}};
  for (int i = 1; i <= 30; ++i) doubling.symbols.push_back({fmt::format("s{}", i), fmt::format("s{0}^s{0}", i - 1)});
  EXPECT_THAT([&] { conductors_of(doubling); }, refuses_with("at most 128 layers"));
}

TEST(Lyt, ReadsWhatItWrites) {
  const Connectivity connectivity{.symbols = {{"1st metal", "1/0-'no, <fill>'"}, {"it's", "3/*"}},
                                  .connections = {{"1st metal", "2/0", "it's"}, {"it's", "", "4/0+'a,b'"}}};
  const Lyt lyt = parse_lyt(write_lyt(connectivity, "a & b"));
  EXPECT_EQ(lyt.name, "a & b");
  EXPECT_EQ(lyt.connectivity, connectivity);
}

TEST(Lyt, IsWrittenWithoutTheSignsThatKLayoutLacks) {
  const Layout layout{.layers = {{3, 0}, {3, 5}}};
  const Connectivity typed{.symbols = {{"m", "3/* & 1/0"}, {"odd", "| |"}}, .connections = {{"m", "", "m | 9/*"}}};
  EXPECT_EQ(in_klayouts_terms(typed, layout),
            (Connectivity{.symbols = {{"m", "(3/0+3/5)*1/0"}, {"odd", "| |"}}, .connections = {{"m", "", "m+9/0"}}}));
}

TEST(Lyt, TakesTheDefaultOfSeveralStacksAndSaysSo) {
  const Lyt lyt =
      parse_lyt(lyt_with("<stack><name>thick</name><connection>1,2,9</connection></stack>"
                         "<stack><name/><connection> m1 , 2 , 3 </connection><symbols>m1 = 1/0</symbols></stack>"));
  EXPECT_THAT(summary_of(lyt.connectivity), ElementsAre("m1 1/0", "2 via 2/0", "3 3/0"));
  EXPECT_THAT(lyt.warnings, ElementsAre(HasSubstr("2 connectivity stacks")));
}

TEST(Lyt, SaysWhatIsWrongAndWhatToDo) {
  EXPECT_THAT([] { parse_lyt(lyt_with("<symbols>a='1'</symbols>")); },
              refuses_with("no connectivity; add it in KLayout"));
  EXPECT_THAT([] { parse_lyt("<layer-properties/>"); }, refuses_with("not a KLayout .lyt"));
  EXPECT_THAT([] { parse_lyt("<technology>\n\n<a></b>"); }, refuses_with("line 3"));
  EXPECT_THAT([] { parse_lyt(lyt_with("<connection>1</connection>")); }, refuses_with("lower,via,upper"));
  EXPECT_THAT([] { parse_lyt(lyt_with("<connection>a,,2</connection><symbols>a='1/'</symbols>")); },
              refuses_with("symbol \"a\""));
}

TEST(Lyt, ReadsTheKitsFiles) {
  if (!exists(corpus_folder())) GTEST_SKIP() << "no corpus";
  const auto conductors = [](const char* name) {
    return summary_of(parse_lyt(contents_of(corpus_folder() / "tech" / name)).connectivity);
  };
  EXPECT_THAT(conductors("sky130.lyt"),
              testing::IsSupersetOf({"li 67/20+67/5-67/13-67/14-67/15", "via3 via 70/44-89/44"}));
  EXPECT_THAT(conductors("sg13g2.lyt"), testing::Contains("Diff 1/0-28/0-(5/0-28/0)"));
}

}  // namespace
}  // namespace diecast
