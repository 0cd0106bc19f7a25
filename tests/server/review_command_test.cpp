// The real program: killed, run twice on one data folder, and asked for reports and revisions.

#include <gmock/gmock.h>

#include <future>
#include <nlohmann/json.hpp>

#include "protocol/library.pb.h"
#include "tests/server/program.h"
#include "tests/server/reviewer.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

struct ReviewCommands : Commands {
  ReviewCommands() { write_gds(review_chip().layout, file_); }

  static std::unique_ptr<Reviewer> join(const Process& server) {
    const Endpoint endpoint{port_of(server.link())};
    const std::string credential = credential_from(server.link(), endpoint);
    wire::LayoutList list;
    list.ParseFromString(fetch(endpoint, {"GET", "/api/layouts", {{"authorization", "Bearer " + credential}}}).body);
    return std::make_unique<Reviewer>(endpoint, list.layouts(0).id(), credential);
  }
};

TEST_F(ReviewCommands, AKilledServerLosesNothingThatItAcknowledgedAndRepeatsNothing) {
  constexpr int kInFlight = 12;
  std::vector<std::string> acknowledged;
  std::vector<wire::NoteChange> in_doubt;
  size_t written = 0;
  for (int round = 0; round <= 8; ++round) {
    const Process server = serve();  // SIGKILL ends it, with the block.
    const auto writer = join(server);
    const auto stored = writer->notes();
    for (const std::string& id : acknowledged) ASSERT_TRUE(stored.contains(id)) << "lost in round " << round;
    for (const wire::NoteChange& change : std::exchange(in_doubt, {})) acknowledged.push_back(writer->make(change));
    std::set<uint32_t> numbers;
    for (const auto& [id, note] : writer->notes()) numbers.insert(note.number());
    ASSERT_EQ(numbers.size(), written);
    ASSERT_EQ(numbers.empty() ? 0 : *numbers.rbegin(), written);

    std::vector<uint32_t> calls;
    for (int sent = 0; sent < kInFlight; ++sent, ++written) {
      calls.push_back(writer->start_call(in_doubt.emplace_back(comment(std::string(3000, 'x')))));
    }
    for (int answer = 0; answer <= round; ++answer) {
      writer->await_answer(calls[answer]);
      acknowledged.push_back(in_doubt[answer].id());
    }
    server.send(SIGKILL);
  }
}

TEST_F(ReviewCommands, TwoServersOnOneDataFolderKeepOneReview) {
  constexpr size_t kEach = 25;
  const Process first = serve();
  const Process second = serve();
  const std::array writers = {join(first), join(second)};
  const std::string thread = writers[0]->make(comment("Thread"));
  const auto write = [&](Reviewer* writer) {
    for (size_t count = 0; count < kEach; ++count) {
      writer->make(comment("Comment"));
      writer->make(reply(thread, "Reply"));
    }
  };
  auto other = std::async(std::launch::async, write, writers[1].get());
  write(writers[0].get());
  other.get();

  EXPECT_EQ(writers[0]->threads(), writers[1]->threads());
  EXPECT_EQ(writers[0]->notes().at(thread).entries().size(), 1 + (2 * kEach));
  std::set<uint32_t> numbers;
  for (const auto& [id, note] : writers[0]->notes()) numbers.insert(note.number());
  EXPECT_EQ(numbers.size(), 1 + (2 * kEach));
}

TEST_F(ReviewCommands, AReviewFollowsAFileThatHasMovedAndIsReported) {
  EXPECT_TRUE(refuses({"report", file_}, "never been served"));
  {
    const Process server = serve();
    const auto writer = join(server);
    writer->make(comment("Still open"));
    writer->make(resolve(writer->make(comment("Done"))));
  }
  const std::string moved = home_.path() / "run2.gds";
  fs::rename(file_, moved);
  EXPECT_TRUE(refuses({"revision", moved, file_}, "never been served"));
  EXPECT_TRUE(refuses({"revision", file_, moved + "x"}, "no such file"));
  EXPECT_THAT(output_of({"revision", "--list"}), HasSubstr("2 notes  " + fs::weakly_canonical(file_).string()));
  EXPECT_THAT(output_of({"revision", file_, moved}), HasSubstr("Comments: 2"));
  EXPECT_THAT(output_of({"revision", file_, moved}), HasSubstr("Comments: 0"));

  const auto reported = [&] {
    const auto json = nlohmann::json::parse(output_of({"report", moved, "--format", "JSON", "--open"}));
    std::vector<std::string> lines;
    for (const auto& finding : json.at("comments")) {
      lines.push_back(finding.value("text", "") + ", " + finding.value("revision", ""));
    }
    return lines;
  };
  EXPECT_THAT(reported(), ElementsAre("Still open, this"));
  write_gds(test_chip().layout, moved);
  EXPECT_THAT(reported(), ElementsAre("Still open, earlier"));

  const std::string page = home_.path() / "review.HTML";
  output_of({"report", moved, "--device", "cpu", "-o", page});
  EXPECT_THAT(contents_of(page), HasSubstr("<h1>run2.gds</h1>"));
  EXPECT_TRUE(refuses({"report", moved, "-o", "review.pdf"}, "html, csv, json or lyrdb"));
  EXPECT_TRUE(refuses({"report", moved, "--format", "csv", "-o", page}, "should end in .csv"));
}

}  // namespace
}  // namespace diecast
