#include "tests/cluster/rig/steady_reviewer.h"

#include <algorithm>

#include "server/access/token.h"
#include "tests/server/reviewer.h"

namespace diecast {

SteadyReviewer::SteadyReviewer(Endpoint endpoint, std::string layout_id, std::string credential)
    : endpoint_(std::move(endpoint)),
      layout_id_(std::move(layout_id)),
      credential_(std::move(credential)),
      thread_([this](const std::stop_token& stop) {
        constexpr std::chrono::milliseconds kPagesPause(250);
        while (!stop.stop_requested()) {
          try {
            attend(stop);
          } catch (const std::exception&) {
            std::this_thread::sleep_for(kPagesPause);
          }
        }
      }) {}

SteadyReviewer::Record SteadyReviewer::record() const {
  const std::scoped_lock lock(mutex_);
  return record_;
}

void SteadyReviewer::await_return(size_t entries) const {
  await("a reviewer is back at work", [&] {
    const Record now = record();
    return now.entries.size() > entries && now.acknowledged_since_entry > 0;
  });
}

void SteadyReviewer::attend(const std::stop_token& stop) {
  constexpr double kCommentPeriodS = 0.1;
  TestViewer page(endpoint_, layout_id_, credential_);
  Entry entry{.connected_s = now_s()};
  const wire::LayoutInfo layout = page.until(wire::ServerMessage::kLayout).layout();
  entry.loaded_s = now_s();
  page.call<wire::ReviewDone>(wire::WatchNotesRequest());
  await_picture(page, test_camera(1));
  entry.pictured_s = now_s();
  std::unique_lock lock(mutex_);
  record_.entries.push_back(entry);
  record_.acknowledged_since_entry = 0;
  lock.unlock();

  while (!stop.stop_requested()) {
    if (unacknowledged_id_.empty()) unacknowledged_id_ = random_token(8);
    wire::NoteChange change = comment("This strap is narrow.", layout.top_cells(0).name());
    change.set_id(unacknowledged_id_);
    page.call<wire::ReviewDone>(change);
    lock.lock();
    record_.acknowledged.push_back(std::exchange(unacknowledged_id_, ""));
    ++record_.acknowledged_since_entry;
    lock.unlock();
    for (const double end_s = now_s() + kCommentPeriodS; const auto message = page.receive(end_s);) {
      page.acknowledge(*message);
    }
    page.events.clear();
  }
}

size_t lost_comments(const std::deque<SteadyReviewer>& reviewers, const Endpoint& endpoint,
                     const std::string& layout_id, const std::string& credential) {
  std::vector<std::string> ids;
  for (const SteadyReviewer& reviewer : reviewers) {
    std::ranges::copy(reviewer.record().acknowledged, std::back_inserter(ids));
  }
  Reviewer reader(endpoint, layout_id, credential);
  const std::map<std::string, wire::Note>& notes = reader.notes();
  return std::ranges::count_if(ids, [&](const std::string& id) { return !notes.contains(id); });
}

}  // namespace diecast
