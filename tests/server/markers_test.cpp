#include <fmt/core.h>
#include <gmock/gmock.h>

#include "layout/markers/read_markers.h"
#include "protocol/markers.pb.h"
#include "protocol/review.pb.h"
#include "server/markers/carry_over.h"
#include "server/markers/marker_desk.h"
#include "server/markers/summary.h"
#include "tests/markers/samples.h"
#include "tests/server/harness.h"
#include "tests/support/files.h"
#include "tests/support/layout_builder.h"

namespace diecast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Decide = wire::DecideMarkersRequest;

std::unique_ptr<Chip> chip_with_block_at(int32_t x_dbu) {
  LayoutBuilder builder;
  const CellIndex block = builder.add_cell("block");
  builder.add_rect(block, 0, {0, 0, 10'000, 10'000});
  builder.add_rect(kTop, 0, {0, 0, 100'000, 100'000});
  builder.place(kTop, block, {x_dbu, 0});
  builder.place(kTop, block, {x_dbu, 50'000});
  return make_chip(builder.finish());
}

/// "width" has two markers in the top cell, the second of them at `x`, and "space" has one in the block.
std::string results(const std::string& x = "30") {
  return lyrdb_with(lyrdb_item("width", "top", "box: (10,10;12,12)") +
                        lyrdb_item("width", "top", "box: (" + x + ",10;32,12)") +
                        lyrdb_item("space", "block", "box: (1,1;3,3)"),
                    "<cell><name>top</name></cell><cell><name>block</name></cell>");
}

/// A viewer who has the layout, with the calls that the page makes.
struct Browser : TestViewer {
  explicit Browser(LocalServer& server, Role role = Role::kOwner, const Scope& scope = {})
      : TestViewer(server, role, scope) {
    until(wire::ServerMessage::kLayout);
    eventually([&] { return std::ranges::none_of(sets().sets(), &wire::MarkerSetInfo::loading); });
  }

  wire::MarkerSets sets() { return call<wire::MarkerSets>(wire::MarkerSetsRequest()); }

  wire::MarkerRows rows(wire::MarkerRowsRequest request = {}) {
    if (request.count() == 0) request.set_count(100);
    return call<wire::MarkerRows>(request);
  }

  wire::FoundMarker find(const wire::MarkerId& from, int step = 0, const wire::MarkerFilter& filter = {}) {
    wire::FindMarkerRequest request;
    *request.mutable_from() = from;
    *request.mutable_filter() = filter;
    request.set_step(step);
    return call<wire::FoundMarker>(request);
  }

  /// From 1.
  wire::FoundMarker nth(int ordinal) {
    wire::FoundMarker found;
    while (ordinal-- > 0) found = find(found.shape().id(), 1);
    return found;
  }

  std::multiset<std::pair<double, double>> corners_in_view() {
    wire::MarkerViewRequest request;
    request.mutable_box()->set_x1(100);
    request.mutable_box()->set_y1(100);
    request.set_um_per_px(0.1);
    std::multiset<std::pair<double, double>> corners;
    const auto view = call<wire::MarkerView>(request);
    for (const wire::MarkerShape& shape : view.shapes()) corners.emplace(shape.box().x0(), shape.box().y0());
    return corners;
  }

  uint32_t decide(Decide::Decision decision, const wire::MarkerId& target, const wire::MarkerStamp& seen,
                  const std::string& reason) {
    Decide request;
    request.set_decision(decision);
    *request.mutable_target() = target;
    *request.mutable_seen() = seen;
    request.set_reason(reason);
    return call<wire::MarkersDecided>(request).count();
  }
  uint32_t decide(Decide::Decision decision, const wire::FoundMarker& marker, const std::string& reason = "Known") {
    return decide(decision, marker.shape().id(), marker.stamp(), reason);
  }

  uint64_t add(const std::string& bytes) {
    wire::UploadRequest upload;
    upload.set_part(bytes);
    wire::AddMarkersRequest request;
    request.set_name("dropped.lyrdb");
    request.set_file(call<wire::FileHandle>(upload).file());
    return call<wire::MarkerId>(request).set();
  }

  void remove(uint64_t set) {
    wire::RemoveMarkersRequest request;
    request.set_set(set);
    call<wire::MarkerId>(request);
  }

  MarkerSet exported() {
    wire::ExportMarkersRequest request;
    request.set_set(sets().sets(0).id());
    wire::DownloadRequest download;
    download.set_file(call<wire::FileHandle>(request).file());
    return parse_markers(call<wire::FilePart>(download).part());
  }
};

auto fails_with(CallError::Kind kind, const std::string& words = "") {
  return testing::Throws<CallError>(
      testing::AllOf(testing::Field(&CallError::kind, kind), testing::Property(&CallError::what, HasSubstr(words))));
}

std::vector<std::string> titles(const wire::MarkerRows& rows) {
  std::vector<std::string> result;
  for (const wire::MarkerRow& row : rows.rows()) result.push_back(row.title() + " " + std::to_string(row.count()));
  return result;
}

struct Markers : testing::Test {
  /// What a new process would find in the data folder.
  std::vector<MarkerSummary> summary(const std::vector<std::string>& files, const std::string& layout_id) {
    Database database(server.data.path, server.database_url);
    return summarize_markers(database, layout_id, chip->layout, files);
  }

  ScratchFolder folder;
  std::string path = folder.write("secret.lyrdb", results());
  std::unique_ptr<Chip> chip = chip_with_block_at(20'000);
  std::unique_ptr<Chip> moved_chip = chip_with_block_at(60'000);
  TestServer server{{.lobby = {.marker_files = {path}}}, *chip};
  Browser owner{server};
};

TEST_F(Markers, TheTreeOpensByRuleAndCellAndComesInPages) {
  EXPECT_THAT(titles(owner.rows()), ElementsAre("secret.lyrdb 3", "width 2", "space 1"));
  wire::MarkerRowsRequest request;
  *request.add_opened() = owner.rows().rows(1).id();
  *request.mutable_locate() = owner.nth(2).shape().id();
  request.set_first(2);
  request.set_count(3);
  const wire::MarkerRows page = owner.rows(request);
  EXPECT_THAT(titles(page), ElementsAre("top 2", "11, 11 1", "31, 11 1"));
  EXPECT_EQ(page.total(), 6);
  EXPECT_EQ(page.located(), 4);
  request.Clear();
  request.mutable_filter()->set_text("BLO");
  EXPECT_THAT(titles(owner.rows(request)), ElementsAre("secret.lyrdb 1", "space 1"));
}

TEST_F(Markers, SteppingWrapsAroundAndPassesOverWhatIsFilteredOut) {
  EXPECT_EQ(owner.nth(4).ordinal(), 1);
  EXPECT_EQ(owner.find({}, -1).places(), 2);
  const wire::FoundMarker first = owner.nth(1);
  owner.decide(Decide::VISIT, first);
  owner.decide(Decide::VISIT, owner.nth(2));
  wire::MarkerFilter unvisited;
  unvisited.set_unvisited(true);
  const wire::FoundMarker next = owner.find(first.shape().id(), 1, unvisited);
  EXPECT_EQ(next.rule(), "space");
  EXPECT_EQ(next.total(), 1);
}

TEST_F(Markers, ArePlacedAgainAfterAReload) {
  using At = std::pair<double, double>;
  EXPECT_THAT(owner.corners_in_view(), ElementsAre(At{10, 10}, At{21, 1}, At{21, 51}, At{30, 10}));
  server.reload(*moved_chip, "moved");
  owner.until(wire::ServerMessage::kLayout);
  EXPECT_THAT(owner.corners_in_view(), ElementsAre(At{10, 10}, At{30, 10}, At{61, 1}, At{61, 51}));
}

/// Calibre's results, which take some 240 bytes each once they are shown.
std::string many_results(const std::string& rule, int count) {
  std::string text = fmt::format("top 1000\n{0}\n{1} {1} 0 today\n", rule, count);
  for (int result = 1; result <= count; ++result) text += fmt::format("p {0} 4\n0 0\n{0} 0\n{0} 9\n0 9\n", result);
  return text;
}

TEST(MarkerBudget, IsHalfOfTheServersMemoryAndComesBackWithARemovedFile) {
  const ScratchFolder folder;
  const std::unique_ptr<Chip> chip = chip_with_block_at(0);
  const auto residents = std::make_shared<Residents>(Residents::Options{{.max_memory_mb = 2}});
  TestServer server({.lobby = {.marker_files = {folder.write("large.results", many_results("large", 10'000))},
                               .residents = residents}},
                    *chip);
  Browser owner(server);
  EXPECT_THAT(owner.sets().sets(0).problem(), HasSubstr("--max-memory"));
  const uint64_t first = owner.add(many_results("first", 3000));
  EXPECT_GT(residents->usage().host_bytes, 3000 * 200);
  EXPECT_THAT([&] { owner.add(many_results("second", 3000)); },
              testing::ThrowsMessage<CallError>(HasSubstr("--max-memory")));
  EXPECT_EQ(owner.sets().sets_size(), 2);
  owner.remove(first);
  ASSERT_TRUE(eventually([&] { return residents->usage().host_bytes == 0; }));
  owner.add(many_results("second", 3000));
}

TEST(MarkerBudget, CountsThePlacementsOfAMarkersCell) {
  LayoutBuilder builder;
  const CellIndex block = builder.add_cell("block");
  builder.add_rect(block, 0, {0, 0, 10'000, 10'000});
  for (int32_t copy = 0; copy < 20'000; ++copy) builder.place(kTop, block, {copy, 0});
  const std::unique_ptr<Chip> chip = make_chip(builder.finish());
  TestServer server({.lobby = {.residents = std::make_shared<Residents>(Residents::Options{{.max_memory_mb = 2}})}},
                    *chip);
  Browser owner(server);
  owner.add(results());
  EXPECT_THAT(owner.sets().sets(0).problem(), AllOf(HasSubstr("placements"), HasSubstr("--max-memory")));
}

TEST_F(Markers, OfARevisionThatIsNotShownYetWaitForIt) {
  const auto shows_rerun = [&] { return owner.corners_in_view().contains({31, 10}); };
  server.lobby.room().file_is_ahead = true;
  folder.write("secret.lyrdb", results("31.0"));
  // Other files go on coming in, so the watcher has had its looks.
  Database database(server.data.path, server.database_url);
  for (int round = 1; round <= 5; ++round) {
    StoredMarkerFiles(database, server.layout_id())
        .add({.id = 2U * round + 1, .name = "other", .stored_by = "owner"},
             StoredMarkerFiles::pack(lyrdb_with("", ""), ""));
    ASSERT_TRUE(eventually([&] { return owner.sets().sets_size() == 1 + round; }));
  }
  EXPECT_FALSE(shows_rerun());
  server.lobby.room().file_is_ahead = false;
  EXPECT_TRUE(eventually(shows_rerun));
}

TEST_F(Markers, AWaiverIsSharedAtOnceWithWhoAndWhyAndIsExported) {
  Browser viewer(server, Role::kViewer);
  viewer.events.clear();
  owner.decide(Decide::WAIVE, owner.nth(2), " It's <fine>'); DROP TABLE layouts; ");
  viewer.next_event<wire::MarkersChanged>();
  const wire::MarkerNote waiver = viewer.nth(2).waiver();
  EXPECT_EQ(waiver.reason(), "It's <fine>'); DROP TABLE layouts;");
  const MarkerSet set = viewer.exported();
  EXPECT_FALSE(set.markers.at(0).waived);
  EXPECT_TRUE(set.markers.at(1).waived);
  EXPECT_THAT(std::string(set.text(set.markers[1].comment)),
              testing::AllOf(testing::StartsWith(waiver.person().name() + ", 2"), testing::EndsWith(waiver.reason())));

  EXPECT_THAT([&] { viewer.decide(Decide::VISIT, viewer.nth(1)); }, fails_with(CallError::kForbidden));
  EXPECT_THAT([&] { viewer.add(results()); }, fails_with(CallError::kForbidden));
  EXPECT_THAT([&] { owner.decide(Decide::WAIVE, owner.nth(1), " "); }, fails_with(CallError::kInvalid, "reason"));
}

TEST_F(Markers, NobodyOverwritesAWaiverUnseen) {
  Browser other(server, Role::kReviewer);
  const wire::FoundMarker before = other.nth(1);
  const wire::MarkerRow rule = other.rows().rows(1);
  EXPECT_EQ(owner.decide(Decide::WAIVE, before, "Mine"), 1);
  EXPECT_EQ(owner.decide(Decide::WAIVE, before, "Mine"), 0);
  EXPECT_THAT([&] { other.decide(Decide::WAIVE, before, "Theirs"); }, fails_with(CallError::kConflict, "Mine"));
  EXPECT_THAT([&] { other.decide(Decide::UNWAIVE, rule.id(), rule.stamp(), ""); }, fails_with(CallError::kConflict));
  EXPECT_EQ(other.decide(Decide::WAIVE, rule.id(), rule.stamp(), "The rest"), 1);
  EXPECT_EQ(other.nth(1).waiver().reason(), "Mine");
  EXPECT_EQ(other.decide(Decide::UNWAIVE, other.nth(1)), 1);
  EXPECT_FALSE(owner.nth(1).has_waiver());
}

TEST_F(Markers, ARerunKeepsTheWaiversOfUnchangedMarkersOnly) {
  const wire::MarkerRow rule = owner.rows().rows(1);
  EXPECT_EQ(owner.decide(Decide::WAIVE, rule.id(), rule.stamp(), "Known"), 2);
  folder.write("secret.lyrdb", results("30.5"));
  ASSERT_TRUE(eventually([&] { return owner.sets().sets(0).stamp().edition() != rule.stamp().edition(); }));
  EXPECT_TRUE(owner.nth(1).has_waiver());
  EXPECT_FALSE(owner.nth(2).has_waiver());
  EXPECT_THAT([&] { owner.decide(Decide::WAIVE, rule.id(), rule.stamp(), "Blind"); }, fails_with(CallError::kConflict));

  folder.write("secret.lyrdb", results().substr(0, 300));
  ASSERT_TRUE(eventually([&] { return !owner.sets().sets(0).problem().empty(); }));
  const wire::MarkerSetInfo broken = owner.sets().sets(0);
  EXPECT_THAT(broken.problem(), HasSubstr("out of date. secret.lyrdb: line "));
  EXPECT_EQ(broken.count(), 3);
}

TEST_F(Markers, DroppedFilesAndDecisionsAreInTheDatabaseOnceAcknowledged) {
  Browser author(server, Role::kReviewer);
  Browser other(server, Role::kReviewer);
  const uint64_t set = author.add(results("31"));
  EXPECT_EQ(author.add(results("31")), set);
  author.decide(Decide::WAIVE, author.nth(5), "Stored");
  const std::vector<MarkerSummary> stored = summary({}, server.layout_id());
  ASSERT_EQ(stored.size(), 1);
  EXPECT_EQ(stored[0].rules.at(0).waived, 1);
  EXPECT_EQ(stored[0].waivers.at(0).why, "Stored");

  EXPECT_THAT([&] { author.add("<report-database>\n<oops>"); },
              fails_with(CallError::kInvalid, "dropped.lyrdb: line 2"));
  EXPECT_THAT([&] { other.remove(set); }, fails_with(CallError::kForbidden));
  EXPECT_THAT([&] { owner.remove(owner.sets().sets(0).id()); }, fails_with(CallError::kForbidden));
  author.remove(set);
  EXPECT_EQ(owner.sets().sets_size(), 1);
  EXPECT_THAT(summary({}, server.layout_id()), testing::IsEmpty());
}

TEST_F(Markers, ANextRevisionGainsTheWaiversThatItHasNotDecidedOn) {
  const std::string next = server.access.layout_id(folder.write("next.gds", ""));
  const auto carry = [&](const std::string& from, const std::string& to) {
    size_t count = 0;
    Database(server.data.path, server.database_url).write([&](soci::session& sql) {
      count = carry_over_waivers(sql, from, to);
    });
    return count;
  };
  owner.decide(Decide::WAIVE, owner.nth(1), "Carried");
  EXPECT_EQ(carry(server.layout_id(), next), 1);
  EXPECT_EQ(carry(server.layout_id(), next), 0);
  EXPECT_EQ(summary({path}, next).at(0).waivers.at(0).why, "Carried");
  owner.decide(Decide::UNWAIVE, owner.nth(1));
  EXPECT_EQ(carry(next, server.layout_id()), 0);
}

TEST_F(Markers, WhatAnotherProcessDecidesShowsUp) {
  MarkerLedger ledger(server.layout_id());
  const LedgerEntry entry{{MarkerDecision::kWaive, "id", "Lead", 0, "Elsewhere"}, {owner.nth(1).shape().id().key()}};
  Database(server.data.path, server.database_url).write([&](soci::session& sql) { ledger.append(sql, {&entry, 1}); });
  EXPECT_TRUE(eventually([&] { return owner.nth(1).waiver().person().name() == "Lead"; }));
}

TEST_F(Markers, ALinkToOneCellLearnsNothingOfMarkersOutsideIt) {
  Browser vendor(server, Role::kReviewer, {"block"});
  EXPECT_THAT(titles(vendor.rows()), ElementsAre("Markers in block 1", "space 1"));
  EXPECT_THAT(vendor.corners_in_view(), ElementsAre(std::pair(1.0, 1.0)));
  EXPECT_EQ(vendor.nth(1).places(), 1);
  const MarkerSet set = vendor.exported();
  EXPECT_EQ(set.top_cell, "block");
  EXPECT_EQ(set.markers.size() + set.cells.size() + set.rules.size(), 3);
  wire::ReportRequest report;
  report.set_format(wire::ReportRequest::JSON);
  wire::DownloadRequest download;
  download.set_file(vendor.call<wire::ReportFile>(report).file());
  EXPECT_THAT(
      vendor.call<wire::FilePart>(download).part(),
      testing::AllOf(HasSubstr("\"space\""), testing::Not(HasSubstr("\"width\"")), testing::Not(HasSubstr("secret"))));

  const wire::FoundMarker outside = owner.nth(1);
  EXPECT_FALSE(vendor.find(outside.shape().id()).has_shape());
  EXPECT_THAT([&] { vendor.decide(Decide::WAIVE, outside); }, fails_with(CallError::kConflict));
  EXPECT_THAT([&] { vendor.add(results()); }, fails_with(CallError::kForbidden));

  vendor.events.clear();
  owner.decide(Decide::WAIVE, outside);
  owner.add(lyrdb_with(lyrdb_item("width", "top", "box: (5,5;6,6)")));
  EXPECT_EQ(vendor.sets().sets_size(), 1);
  EXPECT_EQ(std::ranges::count(vendor.events, wire::MarkersChanged().GetTypeName(), &wire::Event::type), 0);

  vendor.decide(Decide::WAIVE, vendor.nth(1), "Ours");
  EXPECT_EQ(owner.nth(3).waiver().reason(), "Ours");
}

TEST_F(Markers, ALinkToSomeLayersSeesNone) {
  Browser vendor(server, Role::kReviewer, {"", {{1, 0}}});
  EXPECT_THAT(vendor.sets().withheld(), HasSubstr("layers"));
  EXPECT_EQ(vendor.rows().total(), 0);
  EXPECT_THAT(vendor.corners_in_view(), testing::IsEmpty());
  EXPECT_THAT([&] { vendor.decide(Decide::WAIVE, owner.nth(1)); }, fails_with(CallError::kInvalid));
}

}  // namespace
}  // namespace diecast
