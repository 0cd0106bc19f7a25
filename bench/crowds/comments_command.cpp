#include <fmt/core.h>

#include <future>
#include <random>
#include <thread>

#include "bench/commands.h"
#include "bench/crowds/preparing.h"
#include "layout/demo/demo_chip.h"
#include "layout/error.h"
#include "server/bench/figures.h"
#include "server/bench/local_server.h"
#include "server/bench/viewer_client.h"
#include "server/review/changes.h"
#include "server/review/notebook.h"

namespace diecast {
namespace {

struct CommentsOptions {
  uint32_t comments = 10'000;
  uint32_t people = 50;
  uint32_t posts = 200;
  bool json = false;
};

const std::string kSha256(64, 'a');

/// A box comment of two sentences, whose view lists forty layers.
wire::NoteChange sample_comment(const std::string& id, const std::string& top_cell, std::mt19937& random) {
  wire::NoteChange change;
  change.set_id(id);
  wire::NewNote& note = *change.mutable_create();
  note.set_kind(wire::Note::COMMENT);
  note.set_text(
      fmt::format("The strap at row {} is narrower than its neighbours. Please check it against the current"
                  " that this block draws.",
                  random() % 1000));
  const double x = static_cast<double>(random() % 1'000'000) / 1000;
  const double y = static_cast<double>(random() % 1'000'000) / 1000;
  note.mutable_figure()->set_kind(wire::NoteFigure::BOX);
  for (const double um : {x, y, x + 2, y + 1}) note.mutable_figure()->add_xy_um(um);
  note.mutable_view()->set_top_cell(top_cell);
  for (uint32_t layer = 0; layer < 40; ++layer) {
    wire::LayerId& shown = *note.mutable_view()->mutable_visible()->add_layers();
    shown.set_layer(64 + layer);
    shown.set_datatype(20);
  }
  return change;
}

/// Each comment has a reply.
void store_comments(LocalServer& server, uint32_t count, const std::string& top_cell, std::mt19937& random) {
  const Audience writer({}, nullptr, kSha256, {});
  wire::Person author;
  author.set_id("0123456789ab");
  author.set_name("A reviewer");
  std::vector<wire::Note> notes;
  for (uint32_t number = 1; number <= count; ++number) {
    wire::NoteChange change = sample_comment(fmt::format("stored{:018}", number), top_cell, random);
    const wire::Note note = after_change(nullptr, change, writer, author).value();
    change.set_id(fmt::format("reply{:019}", number));
    change.set_reply("It is widened in the next run.");
    notes.emplace_back(after_change(&note, change, writer, author).value()).set_number(number);
  }
  server.access.database().write([&](soci::session& sql) {
    NoteTables tables(sql, server.layout_id());
    tables.begin_change();
    tables.put_notes(notes);
  });
}

struct Reviewer : ViewerClient {
  Reviewer(const LocalServer& server, const std::string& credential)
      : ViewerClient(server.endpoint, server.layout_id(), credential) {
    await(*this, wire::ServerMessage::kLayout);
  }

  /// Returns how many notes came.
  size_t watch() {
    call<wire::ReviewDone>(wire::WatchNotesRequest());
    size_t notes = 0;
    for (bool more = true; more;) {
      const auto event = next_event<wire::NotesChanged>();
      notes += event.notes().size();
      more = event.more();
    }
    return notes;
  }
};

/// From each post to each person's having it.
std::vector<double> delivery_ms(std::deque<Reviewer>& people, const std::vector<wire::NoteChange>& posts) {
  const auto listen = [&](Reviewer* person) {
    std::map<std::string, double> heard_s;
    while (heard_s.size() < posts.size()) {
      const auto event = person->next_event<wire::NotesChanged>();
      for (const wire::Note& note : event.notes()) heard_s[note.id()] = now_s();
    }
    return heard_s;
  };
  std::vector<std::future<std::map<std::string, double>>> listeners;
  for (Reviewer& person : people) listeners.push_back(std::async(std::launch::async, listen, &person));

  std::map<std::string, double> sent_s;
  for (const wire::NoteChange& post : posts) {
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    Reviewer& writer = people[sent_s.size() % people.size()];
    sent_s[post.id()] = now_s();
    writer.start_call(post);
  }
  std::vector<double> delays_ms;
  for (auto& listener : listeners) {
    for (const auto& [id, heard_s] : listener.get()) delays_ms.push_back((heard_s - sent_s.at(id)) * 1000);
  }
  return delays_ms;
}

int time_comments(const CommentsOptions& options) {
  if (options.people == 0 || options.posts == 0) throw InputError("--people and --posts must be at least 1");
  const std::shared_ptr<const Chip> chip = chip_on_cpu(make_demo_chip(0.01));
  const std::string& top_cell = chip->layout.cells[*chip->top].name;
  LocalServer server({.lobby = {.max_viewers = options.people}});
  server.lobby.open(chip, known_hash(kSha256), {});
  std::mt19937 random(1);
  store_comments(server, options.comments, top_cell, random);

  double start_s = now_s();
  Notebook(server.access.database(), server.layout_id()).refresh();
  const double read_ms = (now_s() - start_s) * 1000;

  std::deque<Reviewer> people;
  std::vector<double> open_ms;
  while (people.size() < options.people) {
    Reviewer& person =
        people.emplace_back(server, server.credential_for(Link{.role = Role::kReviewer, .sha256 = kSha256}));
    start_s = now_s();
    if (person.watch() != options.comments) throw std::runtime_error("some comments did not arrive");
    open_ms.push_back((now_s() - start_s) * 1000);
  }

  std::vector<wire::NoteChange> posts;
  while (posts.size() < options.posts) {
    posts.push_back(sample_comment(fmt::format("posted{:018}", posts.size()), top_cell, random));
  }
  const std::vector<double> delays_ms = delivery_ms(people, posts);
  print_figures("none", "none",
                {{"comments", options.comments},
                 {"people", options.people},
                 {"read_from_disk_ms", read_ms},
                 {"open_ms_median", percentile(open_ms, 0.5)},
                 {"open_ms_worst", percentile(open_ms, 1)},
                 {"delivery_ms_p50", percentile(delays_ms, 0.5)},
                 {"delivery_ms_p95", percentile(delays_ms, 0.95)},
                 {"delivery_ms_worst", percentile(delays_ms, 1)}},
                options.json);
  return 0;
}

}  // namespace

Command comments_command() {
  const auto options = std::make_shared<CommentsOptions>();
  return {"comments",
          "Time how long stored comments take to open, and a new one to be saved and reach a room, over real sockets",
          {{"--comments", "N", "Stored beforehand", &options->comments},
           {"--people", "N", "In the room", &options->people},
           {"--posts", "N", "New comments, 25 a second", &options->posts},
           {"--json", "", "Print JSON", &options->json}},
          [options] { return time_comments(*options); }};
}

}  // namespace diecast
