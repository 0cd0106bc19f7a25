// What a report shows besides the chip: nets, differences, labels, layers and sketches.

#include <gmock/gmock.h>

#include <string>

#include "tests/server/comparer.h"
#include "tests/server/wired_chip.h"

namespace diecast {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Report = wire::ReportRequest;

/// The JPEG of one comment.
std::string picture_of(Reviewer& reviewer, uint32_t number) {
  const std::string html = reviewer.report(Report::HTML, {number});
  const size_t start = html.find("base64,");
  return html.substr(start, html.find('"', start) - start);
}

wire::NoteChange on_net(double x_um, double y_um) {
  wire::NoteChange change = comment("Too long");
  wire::NetSpot& spot = *change.mutable_create()->mutable_view()->mutable_nets()->add_marks()->mutable_from();
  spot.mutable_at()->set_x(x_um);
  spot.mutable_at()->set_y(y_um);
  spot.mutable_layer()->set_layer(1);
  return change;
}

wire::NoteChange arrow_to(double x_um, double y_um) {
  wire::NoteChange change = comment("");
  change.mutable_create()->set_kind(wire::Note::DRAWING);
  wire::NoteFigure& figure = *change.mutable_create()->mutable_figure();
  figure.set_kind(wire::NoteFigure::ARROW);
  figure.add_xy_um(x_um);
  figure.add_xy_um(y_um);
  return change;
}

struct ReportPictures : testing::Test {
  TestServer server{{}, wired_chip()};
  Reviewer owner{server, server.credential};
};

TEST_F(ReportPictures, LightTheNetsOfACommentOrSayWhyNot) {
  owner.make(comment("Plain"));
  owner.make(on_net(0.1, 0.1));
  owner.make(on_net(3, 4));
  EXPECT_TRUE(picture_of(owner, 2) != picture_of(owner, 1));
  EXPECT_THAT(owner.report(Report::HTML, {2}), HasSubstr("<bdi>Net clk</bdi>"));
  EXPECT_TRUE(picture_of(owner, 3) == picture_of(owner, 1));
  EXPECT_THAT(owner.report(Report::HTML, {3}), HasSubstr("A traced net is not drawn: "));
}

TEST_F(ReportPictures, NameTheLayersAndLabelsInSightAndCountThoseSwitchedOff) {
  wire::NoteChange change = comment("Here", "top", {1, 5});
  wire::BoxUm& box = *change.mutable_create()->mutable_view()->mutable_box();
  box.set_x1(6);
  box.set_y1(4);
  owner.make(change);
  EXPECT_THAT(owner.report(Report::HTML),
              AllOf(HasSubstr("<bdi>1/0</bdi>"), Not(HasSubstr("<bdi>5/0</bdi>")), Not(HasSubstr("<bdi>3/0</bdi>")),
                    HasSubstr("Layers switched off here: 2."), HasSubstr(">vdd</text>")));
}

TEST_F(ReportPictures, HoldASketchThatNoCommentShows) {
  owner.make(arrow_to(4, 4));
  EXPECT_THAT(owner.report(Report::HTML), HasSubstr("The layout around a sketch"));
  EXPECT_THAT(owner.report(Report::LYRDB), AllOf(HasSubstr("'drawings'"), HasSubstr("path: (1,2;4,4) w=0")));
  owner.make(comment("Beside it"));
  EXPECT_THAT(owner.report(Report::HTML), Not(HasSubstr("The layout around a sketch")));
}

using ReportOfAComparison = ComparingTest;

TEST_F(ReportOfAComparison, DrawsTheDifferencesForAsLongAsTheOtherSideIsThere) {
  reload();
  Comparer owner(server, Role::kOwner);
  owner.make(comment("Plain"));
  wire::NoteChange change = comment("It was narrower");
  *change.mutable_create()->mutable_view()->mutable_comparison() = comparison_with(owner.adopt("old.gds"));
  owner.make(change);
  EXPECT_TRUE(picture_of(owner, 2) != picture_of(owner, 1));
  EXPECT_THAT(owner.report(Report::HTML),
              AllOf(HasSubstr("Removed: only in old.gds"), HasSubstr("Added: not in old.gds")));

  std::filesystem::remove(folder.path() / "old.gds");
  EXPECT_THAT(owner.report(Report::HTML), HasSubstr("The differences are not drawn: "));
}

}  // namespace
}  // namespace diecast
