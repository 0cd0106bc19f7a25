#include <gmock/gmock.h>

#include "server/review/stored_hash.h"
#include "tests/server/comparer.h"
#include "tests/server/program.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using CommentAreas = ComparingTest;

wire::NoteChange comment_on(const std::vector<double>& box_um, const std::string& cell = "top",
                            const std::vector<uint32_t>& layers = {}) {
  wire::NoteChange change = comment("Look", cell, layers);
  change.mutable_create()->mutable_figure()->set_kind(box_um.size() == 2 ? wire::NoteFigure::POINT
                                                                         : wire::NoteFigure::BOX);
  change.mutable_create()->mutable_figure()->mutable_xy_um()->Assign(box_um.begin(), box_um.end());
  return change;
}

/// Such as "CHANGED 2", with the layers, for each comment in the order in which they were made. Waits for all.
std::vector<std::string> flags_of(Reviewer& reviewer) {
  std::vector<std::string> flags;
  eventually([&] {
    flags.clear();
    for (const auto& [id, note] : reviewer.notes()) {
      EXPECT_FALSE(note.has_area_print());
      if (!note.has_area_change()) return false;
      std::string& flag = flags.emplace_back(wire::AreaChange::Kind_Name(note.area_change().kind()));
      for (const wire::LayerId& layer : note.area_change().layers()) flag += " " + std::to_string(layer.layer());
    }
    return true;
  });
  return flags;
}

/// 250,000 squares in rows, of which the one at (1, 1) um may be moved.
std::unique_ptr<Chip> crowded_chip(int32_t moved_dbu, const std::string& row_name) {
  LayoutBuilder builder;
  const CellIndex row = builder.add_cell(row_name);
  for (int32_t x = 0; x < 500'000; x += 1000) builder.add_rect(row, 0, {x, 0, x + 400, 400});
  for (int32_t y = 2000; y < 502'000; y += 1000) builder.place(kTop, row, {0, y});
  builder.add_rect(kTop, 0, {1000 + moved_dbu, 1000, 1400 + moved_dbu, 1400});
  return make_chip(builder.finish());
}

TEST_F(CommentAreas, AreFlaggedWithTheLayersThatChangedAndOnlyThoseOfTheScope) {
  Comparer owner(server, Role::kOwner);
  owner.make(comment_on({11.1, 1.1}, "top", {2}));
  owner.make(comment_on({0, 0, 4, 1}, "top", {2}));
  owner.make(comment_on({0, 0, 20, 20}, "top", {2}));
  owner.make(comment_on({3, 10, 4, 11}, "top", {2}));
  const std::string early = server.credential_for(Role::kViewer, {"", {{2, 0}}});
  reload();
  owner.watch_next_revision();
  EXPECT_THAT(flags_of(owner), ElementsAre("CHANGED 2", "SAME", "CHANGED 1 2", "CHANGED 1"));
  Reviewer of_vias(server, early);
  Reviewer late(server, Role::kViewer);
  EXPECT_THAT(flags_of(late), ElementsAre("CHANGED", "SAME", "CHANGED", "CHANGED"));
  EXPECT_THAT(flags_of(of_vias), ElementsAre("CHANGED 2", "SAME", "CHANGED 2", "SAME"));
  EXPECT_THAT(owner.report(wire::ReportRequest::HTML), HasSubstr("Changed here since: 1/0 2/0"));
}

TEST_F(CommentAreas, AnotherCutHierarchyOrUnitIsNoChange) {
  Comparer owner(server, Role::kOwner);
  owner.make(comment_on({9, -1, 16, 4}));
  owner.make(comment_on({1, 1}, "vendor"));
  LayoutBuilder builder(2);
  builder.add_rect(kTop, 0, {20'000, 0, 26'000, 6000});
  builder.add_rect(kTop, 0, {24'000, 0, 30'000, 6000});
  builder.add_rect(kTop, 1, {22'000, 2000, 22'400, 2400});
  Layout flat = builder.finish();
  flat.dbu_um = 0.0005;
  server.lobby.reload(make_chip(std::move(flat)), sha256_of('b'));
  owner.watch_next_revision();
  EXPECT_THAT(flags_of(owner), ElementsAre("SAME", "GONE"));
}

/// `name` places a block, and "spare" is another top cell of so many um a side.
std::unique_ptr<Chip> chip_named(const std::string& name, int32_t spare_um = 1) {
  LayoutBuilder builder(2);
  const CellIndex block = builder.add_cell(name + "_block");
  builder.add_rect(block, 1, {0, 0, 2000, 2000});
  builder.add_rect(kTop, 0, {0, 0, 20'000, 20'000});
  builder.place(kTop, block, {});
  builder.add_rect(builder.add_cell("spare"), 0, {0, 0, spare_um * 1000, spare_um * 1000});
  Layout layout = builder.finish();
  layout.cells[kTop].name = name;
  return make_chip(std::move(layout));
}

std::vector<std::string> cells_of(Reviewer& reviewer) {
  std::vector<std::string> cells;
  for (const auto& [id, note] : reviewer.notes()) cells.push_back(note.top_cell());
  return cells;
}

TEST_F(CommentAreas, NotesFollowARenamedTopCellAndNoOther) {
  server.lobby.reload(chip_named("v1"), sha256_of('b'));
  Comparer owner(server, Role::kOwner);
  wire::NoteViewRequest first;
  first.set_note(owner.make(comment_on({1, 1}, "v1", {1})));
  owner.make(comment_on({1, 1}, "v1_block", {1}));
  server.lobby.reload(chip_named("v2"), sha256_of('c'));
  owner.watch_next_revision();
  EXPECT_THAT(flags_of(owner), ElementsAre("SAME", "GONE"));
  EXPECT_EQ(owner.call<wire::View>(first).top_cell(), "v2");
  wire::NoteChange bookmark = comment("Pads", "v2");
  bookmark.mutable_create()->set_kind(wire::Note::BOOKMARK);
  owner.make(bookmark);

  server.lobby.reload(chip_named("v3"), sha256_of('d'));
  owner.watch_next_revision();
  EXPECT_THAT(cells_of(owner), ElementsAre("v3", "v1_block", "v3"));
  EXPECT_EQ(owner.notes().at(bookmark.id()).view().top_cell(), "v3");
  Reviewer of_a_layer(server, Role::kViewer, {"", {{1, 0}}});
  Reviewer of_the_block(server, Role::kViewer, {"v3_block"});
  EXPECT_THAT(cells_of(of_a_layer), ElementsAre("v3"));
  EXPECT_THAT(cells_of(of_the_block), ElementsAre());

  // Of two alike, neither is known to be the chip.
  server.lobby.reload(chip_named("v4", 19), sha256_of('e'));
  owner.watch_next_revision();
  EXPECT_THAT(cells_of(owner), ElementsAre("v1", "v1_block", "v2"));
}

TEST(StoredHash, IsWhatEarlierReleasesStored) {
  const Layout layout = random_layout(1);
  const LayoutIndex index(layout);
  CellHashes known;
  EXPECT_EQ(stored_hash(index, kTop, {-1000, -1000, 1000, 1000}, known, {}), 9823707788864492704U);
  EXPECT_EQ(stored_hash(index, kTop, {-3, -3, 3, 3}, known, {}), 8581523320317198059U);
}

TEST_F(CommentAreas, OneSquareIsNoticedInAnAreaTooCrowdedToMerge) {
  server.lobby.reload(crowded_chip(0, "row"), sha256_of('b'));
  Comparer owner(server, Role::kOwner);
  owner.make(comment_on({0, 0, 600, 600}));
  owner.make(comment_on({0, 0, 600, 300}));
  owner.make(comment_on({0, 100, 300, 600}));
  server.lobby.reload(crowded_chip(10, "renamed"), sha256_of('c'));
  owner.watch_next_revision();
  EXPECT_THAT(flags_of(owner), ElementsAre("REBUILT", "REBUILT", "SAME"));
}

TEST_F(CommentAreas, ACommentPinnedJustBeforeAReloadIsFlaggedForThoseWhoHadThatVersion) {
  server.lobby.reload(make_chip(compared_run(false)), sha256_of('b'));
  Comparer early(server, Role::kReviewer);
  server.reload(new_run(), sha256_of('c'));
  early.watch_next_revision();
  Comparer late(server, Role::kReviewer);
  std::vector<std::string> ids;
  for (Comparer* writer : {&late, &early}) {
    wire::NoteChange change = comment_on({11.1, 1.1});
    change.set_sha256(sha256_of('b'));
    ids.push_back(writer->make(change));
  }
  EXPECT_TRUE(eventually([&] { return late.notes().at(ids[1]).area_change().kind() == wire::AreaChange::CHANGED; }));
  EXPECT_FALSE(late.notes().at(ids[0]).has_area_change());
}

TEST_F(Commands, ACommentIsFlaggedAfterARestartWithoutTheOldFileOrItsTopCellsName) {
  const auto join = [&](const Process& server) {
    const Endpoint endpoint{port_of(server.link())};
    return std::make_unique<Reviewer>(endpoint, Access(data_).layout_id(file_),
                                      credential_from(server.link(), endpoint));
  };
  write_gds(old_run().layout, file_);
  {
    const Process server = serve();
    const auto writer = join(server);
    writer->make(comment_on({11.1, 1.1}));
    writer->make(comment_on({1, 0.5}));
  }
  Layout renamed = new_run().layout;
  renamed.cells[kTop].name = "top_v2";
  write_gds(renamed, file_);
  const Process server = serve();
  EXPECT_THAT(flags_of(*join(server)), ElementsAre("CHANGED 2", "SAME"));
  Process report = start({"report", file_, "--format", "csv"});
  EXPECT_EQ(report.exit_status(), 0);
  EXPECT_THAT(report.out(), testing::ContainsRegex(",changed\r\n2,.*,same\r\n"));
}

}  // namespace
}  // namespace diecast
