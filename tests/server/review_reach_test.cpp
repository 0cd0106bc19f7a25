// How far comments reach: into scopes, across revisions, and into reports.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "server/review/notebook.h"
#include "tests/server/reviewer.h"

namespace diecast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Report = wire::ReportRequest;

const std::string kFirst(64, '1');
const std::string kSecond(64, '2');

struct Review : testing::Test {
  void expect_never_learns(Reviewer& reviewer, const std::string& word) {
    reviewer.notes();
    for (const std::string& event : reviewer.heard) EXPECT_THAT(event, Not(HasSubstr(word)));
    for (const Report::Format format : {Report::HTML, Report::CSV, Report::JSON, Report::LYRDB}) {
      EXPECT_EQ(reviewer.report(format).find(word), std::string::npos) << Report::Format_Name(format);
    }
  }

  void reload(const std::string& sha256) {
    server.reload(review_chip(), sha256);
    owner.watch_next_revision();
  }

  /// As another server on the same data folder would.
  void write_elsewhere(const std::string& layout_id, const std::string& sha256, const wire::NoteChange& change) {
    Database database(server.data.path, server.database_url);
    Notebook notebook(database, layout_id);
    notebook.refresh();
    owner.notes();
    wire::Person author;
    author.set_id(owner.standing.person());
    notebook.change(change, Audience({.role = Role::kOwner}, nullptr, sha256, notebook.revisions()), author,
                    [](const std::string&) { return nullptr; });
  }

  /// A layout that the owner's browser has also opened.
  std::string owned_layout(const std::string& path) {
    std::string id = server.access.layout_id(path);
    server.access.trade(server.access.make_code(id), id, server.credential, "");
    return id;
  }

  TestServer server{{}, review_chip()};
  Reviewer owner{server, server.credential};
};

wire::NoteChange shape_comment(const std::string& text, uint32_t layer) {
  wire::NoteChange change = comment(text, "vendor", {1, 2});
  wire::NoteFigure& figure = *change.mutable_create()->mutable_figure();
  figure.set_kind(wire::NoteFigure::SHAPE);
  figure.mutable_layer()->set_layer(layer);
  figure.mutable_pin()->set_x(1);
  figure.set_path("vendor/via");
  return change;
}

wire::CarryOverRequest carrying(const std::string& layout_id) {
  wire::CarryOverRequest request;
  request.set_earlier_layout(layout_id);
  return request;
}

TEST_F(Review, AScopeSeesOnlyWhatWasMadeInItsCellsOverItsLayers) {
  const Scope scope{"vendor", {{1, 0}}};
  Reviewer early(server, Role::kReviewer, scope);
  owner.make(comment("classified parent", "top", {1}));
  owner.make(comment("classified sibling", "secret", {1}));
  owner.make(comment("classified layer", "vendor", {1, 2}));
  owner.make(comment("classified default layers", "vendor"));
  owner.make(shape_comment("classified shape", 2));
  owner.make(shape_comment("Shape", 1));
  owner.make(comment("Below", "via", {1}));
  Reviewer late(server, Role::kViewer, scope);
  for (Reviewer* vendor : {&early, &late}) {
    EXPECT_THAT(vendor->threads(), ElementsAre("6 Shape", "7 Below"));
    expect_never_learns(*vendor, "classified");
  }
  EXPECT_EQ(Reviewer(server, Role::kViewer, {.cell = "vendor"}).notes().size(), 5);
  EXPECT_EQ(Reviewer(server, Role::kViewer, {.layers = {{1, 0}}}).notes().size(), 4);
}

TEST_F(Review, AStoredViewIsCutDownToTheScope) {
  wire::NoteChange change = shape_comment("Shape", 1);
  wire::View& whole = *change.mutable_create()->mutable_view();
  whole.add_hidden_cells("secret");
  whole.add_hidden_cells("via");
  whole.add_hidden_globs("secr*");
  wire::NoteViewRequest request;
  request.set_note(owner.make(change));

  Reviewer vendor(server, Role::kViewer, {"vendor", {{1, 0}}});
  const auto view = vendor.call<wire::View>(request);
  EXPECT_THAT(view.hidden_cells(), ElementsAre("via"));
  EXPECT_TRUE(view.hidden_globs().empty());
  ASSERT_EQ(view.visible().layers_size(), 1);
  EXPECT_EQ(view.visible().layers(0).layer(), 1);
}

TEST_F(Review, AScopeTouchesNothingOutsideIt) {
  Reviewer vendor(server, Role::kReviewer, {"vendor", {{1, 0}}});
  const std::string hidden = owner.make(comment("Hidden"));
  wire::NoteViewRequest request;
  request.set_note(hidden);
  EXPECT_EQ(vendor.refusal_of(request), CallError::kInvalid);
  EXPECT_EQ(vendor.refusal_of(reply(hidden, "No")), CallError::kConflict);
  EXPECT_EQ(vendor.refusal_of(resolve(hidden)), CallError::kConflict);
  vendor.make(removal(hidden, hidden));
  EXPECT_EQ(vendor.refusal_of(comment("No", "secret")), CallError::kForbidden);
  EXPECT_EQ(vendor.refusal_of(shape_comment("No", 2)), CallError::kForbidden);

  owner.make(reply(vendor.make(comment("Theirs", "vendor")), "Thanks"));
  EXPECT_THAT(vendor.threads(), ElementsAre("2 Theirs|Thanks"));
  EXPECT_THAT(owner.threads(), ElementsAre("1 Hidden", "2 Theirs|Thanks"));
}

TEST_F(Review, CommentsOutliveARegeneratedFileAndRecordTheRevisionThatWasSeen) {
  reload(kFirst);
  const std::string before = owner.make(comment("Before"));
  wire::NoteChange offline = comment("Written before, sent after");
  offline.set_sha256(kFirst);
  reload(kSecond);
  owner.make(offline);
  const std::string after = owner.make(comment("After"));

  const auto& notes = owner.notes();
  EXPECT_EQ(notes.at(before).sha256(), kFirst);
  EXPECT_EQ(notes.at(offline.id()).sha256(), kFirst);
  EXPECT_EQ(notes.at(after).sha256(), kSecond);
  EXPECT_EQ(owner.standing.sha256(), kSecond);
  EXPECT_THAT(owner.report(Report::HTML), HasSubstr("From earlier revision 11111111"));
}

TEST_F(Review, ALinkForOneRevisionLearnsNothingOfLaterOnes) {
  owner.make(comment("Earlier"));
  reload(kFirst);
  const std::string id = owner.make(comment("Now"));
  Reviewer guest(server, server.credential_for(Link{.role = Role::kReviewer, .sha256 = kFirst}));
  guest.notes();
  const size_t events = guest.heard.size();

  for (const auto& change : {comment("future"), reply(id, "future"), edit(id, "future"), resolve(id)}) {
    write_elsewhere(server.layout_id(), kSecond, change);
  }
  EXPECT_THAT(owner.threads(), ElementsAre("1 Earlier", "2 future|future|RESOLVED", "3 future"));
  EXPECT_THAT(guest.threads(), ElementsAre("1 Earlier", "2 Now"));
  EXPECT_EQ(guest.heard.size(), events);
  Reviewer late(server, server.credential_for(Link{.sha256 = kFirst}));
  EXPECT_EQ(late.threads(), guest.threads());
  expect_never_learns(late, "future");
  expect_never_learns(late, kSecond.substr(0, 8));
}

TEST_F(Review, AnotherServersCommentsArriveUnasked) {
  owner.notes();
  const std::string sha256 = owner.standing.sha256();
  write_elsewhere(server.layout_id(), sha256, comment("Elsewhere"));
  EXPECT_EQ(owner.next_event<wire::NotesChanged>().notes(0).entries(0).text(), "Elsewhere");
  EXPECT_EQ(owner.notes().size(), 0);  // That event has been taken.
  owner.make(comment("Here"));
  EXPECT_THAT(owner.threads(), ElementsAre("2 Here"));
}

TEST_F(Review, TheNextRevisionGainsWhatItLacksAndNeitherLosesAnything) {
  const std::string earlier = owned_layout("/gone/run1/chip.gds");
  const wire::NoteChange one = comment("Old one");
  const wire::NoteChange two = comment("Old two");
  write_elsewhere(earlier, kFirst, one);
  write_elsewhere(earlier, kFirst, two);
  owner.make(comment("New one"));

  const auto listed = owner.call<wire::EarlierLayouts>(wire::EarlierLayoutsRequest());
  ASSERT_EQ(listed.layouts_size(), 1);
  EXPECT_EQ(listed.layouts(0).notes(), 2);
  EXPECT_EQ(owner.call<wire::CarriedOver>(carrying(listed.layouts(0).id())).comments(), 2);
  EXPECT_THAT(owner.threads(), ElementsAre("3 Old one", "2 Old two", "1 New one"));
  EXPECT_EQ(owner.notes().at(one.id()).former_number(), 1);
  EXPECT_EQ(owner.standing.revisions(0).sha256(), kFirst);

  owner.make(edit(one.id(), "Reworded"));
  owner.make(removal(two.id(), two.id()));
  write_elsewhere(earlier, kFirst, reply(one.id(), "Late"));
  EXPECT_EQ(owner.call<wire::CarriedOver>(carrying(earlier)).comments(), 1);
  EXPECT_THAT(owner.threads(), ElementsAre("3 Reworded|Late", "1 New one"));

  Notebook untouched(server.access.database(), earlier);
  untouched.refresh();
  EXPECT_EQ(untouched.find(one.id())->entries(0).text(), "Old one");
  EXPECT_EQ(untouched.find(two.id())->kind(), wire::Note::COMMENT);
}

TEST_F(Review, CarryingOverAgainFollowsEditsAndDeletionsButUndoesNoReply) {
  const std::string earlier = owned_layout("/run1/chip.gds");
  const std::array notes = {comment("Edited"), comment("Deleted"), comment("Answered")};
  const wire::NoteChange first_edit = edit(notes[0].id(), "Once");
  for (const auto& change : {notes[0], notes[1], notes[2], first_edit}) write_elsewhere(earlier, kFirst, change);
  owner.call<wire::CarriedOver>(carrying(earlier));
  owner.make(reply(notes[2].id(), "Here"));

  write_elsewhere(earlier, kFirst, edit(notes[0].id(), "Twice", first_edit.id()));
  for (const auto& note : {notes[1], notes[2]}) write_elsewhere(earlier, kFirst, removal(note.id(), note.id()));
  owner.call<wire::CarriedOver>(carrying(earlier));
  EXPECT_THAT(owner.threads(), ElementsAre("1 Twice", "3 Answered|Here"));
}

TEST_F(Review, ATextThatWasEditedOnSeveralRevisionsIsDeletedOnAll) {
  reload(kFirst);
  const std::string id = owner.make(comment("First"));
  std::string base;
  for (const std::string& sha256 : {kSecond, kFirst, kSecond}) {
    const wire::NoteChange change = edit(id, "Again", base);
    write_elsewhere(server.layout_id(), sha256, change);
    base = change.id();
  }
  wire::NoteChange unsay = change_to(id, base);
  unsay.set_remove_entry(id);
  owner.make(unsay);
  EXPECT_THAT(Reviewer(server, server.credential_for(Link{.sha256 = kFirst})).threads(), ElementsAre("1 REMOVED"));
}

TEST_F(Review, OnlyTheOwnerOfBothLayoutsCarriesOver) {
  const std::string foreign = server.access.layout_id("/others/chip.gds");
  EXPECT_EQ(owner.call<wire::EarlierLayouts>(wire::EarlierLayoutsRequest()).layouts_size(), 0);
  EXPECT_EQ(owner.refusal_of(carrying(foreign)), CallError::kForbidden);
  EXPECT_EQ(owner.refusal_of(carrying(server.layout_id())), CallError::kForbidden);
  EXPECT_EQ(Reviewer(server, Role::kReviewer).refusal_of(carrying(owned_layout("/own.gds"))), CallError::kForbidden);
}

TEST_F(Review, TheReportPicturesEachFindingAndKeepsTextAsText) {
  reload(kFirst);
  const std::string id = owner.make(comment("<script>alert(1)</script> & \"more\""));
  owner.make(assign(id, "<b>Colleague"));
  owner.make(comment("In a cell that is gone", "renamed"));
  wire::NoteChange arrow = comment("");
  arrow.mutable_create()->set_kind(wire::Note::DRAWING);
  wire::NoteFigure& figure = *arrow.mutable_create()->mutable_figure();
  figure.set_kind(wire::NoteFigure::ARROW);
  figure.set_color(0x123456);
  for (const double um : {4.0, 4.0}) figure.add_xy_um(um);
  owner.make(arrow);

  const std::string html = owner.report(Report::HTML);
  EXPECT_THAT(html, HasSubstr(kFirst));
  EXPECT_THAT(html, HasSubstr("&#60;script&#62;alert(1)&#60;/script&#62; &#38; &#34;more&#34;"));
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_THAT(html, Not(HasSubstr("<b>Colleague")));
  EXPECT_THAT(html, HasSubstr("href=\"data:image/jpeg;base64,/9j/"));
  EXPECT_THAT(html, HasSubstr("stroke=\"#123456\""));
  EXPECT_THAT(html, HasSubstr("has no cell &#34;renamed&#34;"));

  const std::string filtered = owner.report(Report::HTML, {2});
  EXPECT_THAT(filtered, HasSubstr("1 of 2 comments"));
  EXPECT_THAT(filtered, Not(HasSubstr("alert")));
}

TEST_F(Review, NoFormulaRunsFromTheCsvWhateverSeparatorIsExpected) {
  for (const char* text : {"=1+1", " @SUM(A1)", "-2+3", "a;=b\n+c\t\"=d", "x = \"y\", -5"}) owner.make(comment(text));
  const std::string csv = owner.report(Report::CSV);
  EXPECT_TRUE(csv.starts_with("\xef\xbb\xbfNumber,Status,"));
  for (const char* field : {"'=1+1", "'@SUM(A1)", "'-2+3", "a;'=b\n'+c\t\"\"'=d", "x = \"\"y\"\", -5"}) {
    EXPECT_THAT(csv, HasSubstr(fmt::format(",\"{}\",\"\",\"top\",1,2,1,2,,,\"\",this,", field)));
  }
}

TEST_F(Review, JsonAndLyrdbHoldTheThreadAndThePlace) {
  const std::string id = owner.make(shape_comment("It's <thin>", 2));
  owner.make(reply(id, "Fixed"));
  owner.make(resolve(id));

  const auto finding = nlohmann::json::parse(owner.report(Report::JSON)).at("comments").at(0);
  EXPECT_EQ(finding.at("text"), "It's <thin>");
  EXPECT_EQ(finding.at("status"), "resolved");
  EXPECT_EQ(finding.at("thread").at(0).at("text"), "Fixed");
  EXPECT_EQ(finding.at("figure").dump(),
            R"({"datatype":0,"kind":"shape","layer":2,"path":"vendor/via","points_um":[[1.0,2.0]]})");

  const std::string lyrdb = owner.report(Report::LYRDB);
  for (const char* part : {"<category>'resolved'</category>", "<cell>vendor</cell>", "box: (1,2;1,2)",
                           "text: '#1 It\\'s &lt;thin&gt;'", "): Fixed'"}) {
    EXPECT_THAT(lyrdb, HasSubstr(part));
  }
}

}  // namespace
}  // namespace diecast
