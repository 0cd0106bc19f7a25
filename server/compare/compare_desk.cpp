#include "server/compare/compare_desk.h"

#include <spdlog/spdlog.h>

#include "layout/low_priority.h"
#include "layout/text.h"
#include "server/chip/background.h"

namespace diecast {
namespace {

/// The readers and the engine begin in lower case, or with the file's name.
std::string as_sentence(std::string text, const std::string& file_name) {
  if (text.empty()) return text;
  if (!text.starts_with(file_name)) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return for_the_page(std::move(text));
}

/// A shelf would keep them long after the comparison is gone. Putting one again gives its id.
void drop_highlights(Seat& seat, const std::shared_ptr<const Compared>& compared) {
  if (!compared) return;
  for (const std::shared_ptr<const Layout>& annex : {compared->added, compared->removed}) {
    if (annex) seat.highlights.drop(seat.highlights.put(annex));
  }
}

}  // namespace

CompareDesk::CompareDesk(Room& room, SideStore& store, const SideFinder& finder, std::shared_ptr<MarkerDesk> markers)
    : room_(room),
      store_(store),
      finder_(finder),
      markers_(std::move(markers)),
      worker_([this](const std::stop_token& stop) { work(stop); }) {}

CompareDesk::~CompareDesk() {
  const std::scoped_lock lock(mutex_);
  drop_jobs_if([](const JobPointer& /*job*/) { return true; });
}

void CompareDesk::ask(const Caller& caller, const wire::CompareRequest& request) {
  const Seat& seat = *caller.seat;
  std::unique_lock lock(mutex_, std::defer_lock);
  try {
    if (request.has_comparison()) {
      Job wanted{finder_.find(seat.grant, request.comparison().other()), checked_comparison(request.comparison()),
                 caller.revision, seat.grant.scope};
      wanted.wanted.set_other(wanted.side.id);
      wanted.name_a = finder_.describe(wanted.side, seat.grant).name();
      lock.lock();
      if (caller.revision->number != revision_number_)
        throw CallError(CallError::kStale, "The layout has been reloaded.");
      // Work that this seat has asked for already goes on.
      const Wish before = std::exchange(wishes_[seat.id], {caller.seat, request.serial()});
      if (before.job) drop_highlights(*caller.seat, before.job->compared);
      wishes_[seat.id].job = job_for(seat.grant, std::move(wanted));
      if (before.job != wishes_[seat.id].job) markers_->take_back(seat.id);
      tell(wishes_[seat.id]);
      drop_jobs_if([&](const JobPointer& job) { return !job->compared && !is_wanted(job); });
      return;
    }
  } catch (...) {
    if (!lock) lock.lock();
    end_wish(seat.id);
    throw;
  }
  lock.lock();
  end_wish(seat.id);
}

std::shared_ptr<const Compared> CompareDesk::result_for(const Caller& caller) const {
  const std::scoped_lock lock(mutex_);
  const auto wish = wishes_.find(caller.seat->id);
  if (wish == wishes_.end() || !wish->second.job->compared || wish->second.job->revision != caller.revision) {
    throw CallError(CallError::kStale, "Nothing is being compared.");
  }
  return wish->second.job->compared;
}

void CompareDesk::set_revision(const Revision& revision) {
  const std::scoped_lock lock(mutex_);
  revision_number_ = revision.number;
  while (!wishes_.empty()) end_wish(wishes_.begin()->first);
  drop_jobs_if([](const JobPointer& /*job*/) { return true; });
}

void CompareDesk::give_way() {
  const std::scoped_lock lock(mutex_);
  const auto holds_a_chip = [](const JobPointer& job) { return job->side.kind != Side::Kind::kSelf; };
  for (const auto& [id, wish] : wishes_) {
    if (holds_a_chip(wish.job)) drop_highlights(*wish.seat, wish.job->compared);
  }
  for (const auto& [id, wish] : std::map(wishes_)) {
    if (!holds_a_chip(wish.job)) continue;
    wish.job->compared.reset();
    wish.job->news.set_failure("The comparison had to make room in memory for a newer file.");
    tell(wish);
    end_wish(id);
  }
  drop_jobs_if(holds_a_chip);
}

void CompareDesk::tidy() {
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<Seat>> seats = room_.seats();
  for (const auto& [id, wish] : std::map(wishes_)) {
    wish.job->used = Clock::now();
    if (std::ranges::count(seats, wish.seat) == 0) end_wish(id);
  }
  drop_jobs_if([](const JobPointer& job) { return job->used < Clock::now() - std::chrono::minutes(1); });
  for (const JobPointer& job : std::list(jobs_)) {
    if (!job->side.is_file() || !job->compared || job->news.outdated()) continue;
    lock.unlock();
    const bool outdated = FileVersion(job->side.path).stamp() != job->side.stamp;
    lock.lock();
    job->news.set_outdated(outdated);
    if (outdated) tell_all(job);
  }
}

CompareDesk::JobPointer CompareDesk::job_for(const Grant& grant, Job wanted) {
  const auto same = std::ranges::find_if(jobs_, [&, bytes = wanted.wanted.SerializeAsString()](const JobPointer& job) {
    return job->revision == wanted.revision && job->side.stamp == wanted.side.stamp && job->news.failure().empty() &&
           job->wanted.SerializeAsString() == bytes;
  });
  if (same != jobs_.end() && is_wanted(*same)) return *same;
  check_room_for_another(grant);
  if (same != jobs_.end()) return *same;

  // Of the results that nobody wants, the last with this side may be wanted back, as after a look into one cell.
  JobPointer spare;
  for (const JobPointer& job : jobs_) {
    if (job->compared && job->side.id == wanted.side.id && !is_wanted(job)) spare = job;
  }
  drop_jobs_if([&](const JobPointer& job) { return job != spare && !is_wanted(job); });
  wanted.news.set_stage("Waiting");
  waiting_.notify_one();
  return jobs_.emplace_back(std::make_shared<Job>(std::move(wanted)));
}

void CompareDesk::check_room_for_another(const Grant& grant) const {
  constexpr size_t kKeptForOwners = 2;
  constexpr size_t kMaxOfOneLink = 3;
  std::set<const Job*> all;
  std::set<const Job*> of_link;
  for (const auto& [id, wish] : wishes_) {
    if (!wish.job || !wish.job->news.failure().empty()) continue;
    all.insert(wish.job.get());
    if (wish.seat->grant.party() == grant.party()) of_link.insert(wish.job.get());
  }
  if (grant.role == Role::kOwner ? all.size() >= kMaxComparisons
                                 : all.size() >= kMaxComparisons - kKeptForOwners || of_link.size() >= kMaxOfOneLink) {
    throw CallError(CallError::kUnavailable,
                    "Too many different comparisons are open. Follow somebody who has one, or try again later.");
  }
}

bool CompareDesk::is_wanted(const JobPointer& job) const {
  return std::ranges::any_of(wishes_, [&](const auto& entry) { return entry.second.job == job; });
}

void CompareDesk::end_wish(uint32_t seat_id) {
  const auto ended = wishes_.extract(seat_id);
  if (!ended) return;
  if (const Wish& wish = ended.mapped(); wish.job) drop_highlights(*wish.seat, wish.job->compared);
  markers_->take_back(seat_id);
  drop_jobs_if([&](const JobPointer& job) { return !job->compared && !is_wanted(job); });
}

void CompareDesk::drop_jobs_if(const std::function<bool(const JobPointer&)>& chosen) {
  jobs_.remove_if([&](const JobPointer& job) {
    if (!chosen(job)) return false;
    job->stopper.request_stop();
    return true;
  });
}

void CompareDesk::tell(const Wish& wish) const {
  wire::ComparisonNews news = wish.job->news;
  news.set_serial(wish.serial);
  *news.mutable_side() = finder_.describe(wish.job->side, wish.seat->grant);
  if (const std::shared_ptr<const Compared>& compared = wish.job->compared) {
    wire::ComparisonResult& result = *news.mutable_result() = compared->result;
    if (compared->added) result.set_added(wish.seat->highlights.put(compared->added));
    if (compared->removed) result.set_removed(wish.seat->highlights.put(compared->removed));
    if (compared->markers) markers_->lend(wish.seat, compared->markers, *wish.job->revision);
  }
  wish.seat->tell(news);
}

void CompareDesk::tell_all(const JobPointer& job) const {
  for (const auto& [id, wish] : wishes_) {
    if (wish.job == job) tell(wish);
  }
}

/// An owner's goes first.
CompareDesk::JobPointer CompareDesk::next_job() const {
  for (const auto& [id, wish] : wishes_) {
    if (!wish.job->started && wish.seat->grant.role == Role::kOwner) return wish.job;
  }
  const auto waiting = std::ranges::find(jobs_, false, [](const JobPointer& job) { return job->started; });
  return waiting == jobs_.end() ? nullptr : *waiting;
}

void CompareDesk::work(const std::stop_token& stop) {
  lower_thread_priority();
  while (true) {
    JobPointer job;
    {
      std::unique_lock lock(mutex_);
      if (!waiting_.wait(lock, stop, [&] { return (job = next_job()) != nullptr; }) || stop.stop_requested()) return;
      job->started = true;
    }
    run(job);
  }
}

void CompareDesk::run(const JobPointer& job) {
  constexpr std::chrono::milliseconds kReportPeriod(100);
  const std::stop_token stop = job->stopper.get_token();
  std::atomic<Clock::time_point> next_report;
  const Progress report = [&](std::string_view stage, double fraction) {
    if (Clock::now() < next_report.load()) return;
    next_report = Clock::now() + kReportPeriod;
    const std::scoped_lock lock(mutex_);
    job->news.set_stage(std::string(stage));
    job->news.set_fraction(static_cast<float>(fraction));
    tell_all(job);
  };
  const Progress report_or_stop = [&](std::string_view stage, double fraction) {
    if (stop.stop_requested()) throw query::Stopped();
    report(stage, fraction);
  };

  std::shared_ptr<const Compared> compared;
  std::string failure;
  try {
    compared = in_background([&] {
      const std::shared_ptr<const Chip>& b = job->revision->chip;
      auto a = job->side.kind == Side::Kind::kSelf ? b : store_.open(job->side, job->scope, report_or_stop);
      // Results stay, so no one of them may take all that is left.
      const CompareWork limits{job->name_a, store_.spare_bytes() / 2, report, stop};
      return std::make_shared<const Compared>(compare_chips(std::move(a), *b, job->wanted, limits));
    });
  } catch (const InputError& error) {
    failure = as_sentence(displayable(error.what()), job->name_a);
  } catch (const std::bad_alloc&) {
    failure = "The server has too little memory for this comparison.";
  } catch (const std::exception& error) {
    if (!stop.stop_requested()) spdlog::error("A comparison failed: {}", error.what());
    failure = "The server failed. Its log says why.";
  }
  const std::scoped_lock lock(mutex_);
  job->news.Clear();
  job->news.set_failure(failure);
  job->compared = std::move(compared);
  tell_all(job);
}

}  // namespace diecast
