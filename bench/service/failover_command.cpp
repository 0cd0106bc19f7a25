#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "bench/service/commands.h"
#include "layout/error.h"
#include "server/stream/studio.h"
#include "tests/cluster/rig/cluster.h"
#include "tests/cluster/rig/steady_reviewer.h"

namespace diecast {
namespace {

constexpr double kTargetS = 5;

struct FailoverOptions {
  std::string file;
  uint32_t reviewers = 5;
  uint32_t rounds = 3;
  std::string only;
  bool no_page = false;
};

struct Fault {
  const char* name;
  int signal;
};
constexpr Fault kFaults[] = {{"kill", SIGKILL}, {"hang", SIGSTOP}, {"drain", SIGTERM}};

/// The real page, in Chromium.
class WatchedPage {
public:
  explicit WatchedPage(const std::string& link)
      : driver_({"node", DIECAST_SOURCE_FOLDER "/bench/service/watch_page.mjs", link,
                 std::to_string(wire::ServerMessage::kCompleteFieldNumber)},
                {"HOME=" + home_.path().string()}) {
    await_return(0);
  }
  ~WatchedPage() {
    driver_.send(SIGTERM);
    driver_.exit_status();
  }

  [[nodiscard]] size_t entries() const { return std::ranges::count(driver_.out(), '\n'); }

  /// Returns when it was sharp again. Throws unless that is in its first view.
  double await_return(size_t before) const {
    await("the page is sharp", [&] {
      if (entries() <= before) throw std::runtime_error(driver_.err());
      return true;
    });
    std::istringstream lines(driver_.out());
    std::vector<std::pair<double, std::string>> sightings;
    for (std::pair<double, std::string> sighting; lines >> sighting.first >> sighting.second;) {
      sightings.push_back(sighting);
    }
    if (sightings.at(before).second != sightings[0].second) throw std::runtime_error("the page lost its view");
    return sightings[before].first;
  }

private:
  ScratchFolder home_;
  ChildProcess driver_;
};

class FailoverTrial {
public:
  explicit FailoverTrial(const FailoverOptions& options) : cluster_({.file = options.file}) {
    while (reviewers_.size() < options.reviewers) {
      reviewers_.emplace_back(cluster_.endpoint, layout_id_, cluster_.owner.credential).await_return(0);
    }
    if (!options.no_page) page_.emplace(cluster_.url + "?layout=" + layout_id_ + "#code=" + cluster_.servers[0].code());
  }

  /// Seconds from the fault until the last viewer has the complete picture again.
  struct Outage {
    double loading_s = 0;
    double reviewers_s = 0;
    double page_s = 0;
  };

  Outage strike(const Fault& fault) {
    // Neither in step with the proxy's checks, nor so soon that the page is still backing off.
    std::this_thread::sleep_for(std::chrono::milliseconds(5000 + random_() % 1000));
    LibraryServer& home = cluster_.home_of(layout_id_);
    std::vector<size_t> entries;
    for (const SteadyReviewer& reviewer : reviewers_) entries.push_back(reviewer.record().entries.size());
    const size_t page_entries = page_ ? page_->entries() : 0;
    const double struck_s = now_s();
    home.process().send(fault.signal);

    Outage outage;
    for (size_t index = 0; index < reviewers_.size(); ++index) {
      reviewers_[index].await_return(entries[index]);
      const SteadyReviewer::Entry entry = reviewers_[index].record().entries[entries[index]];
      outage.loading_s = std::max(outage.loading_s, entry.loaded_s - entry.connected_s);
      outage.reviewers_s = std::max(outage.reviewers_s, entry.pictured_s - struck_s);
    }
    if (page_) outage.page_s = page_->await_return(page_entries) - struck_s;
    bring_back(home);
    return outage;
  }

  /// Prints how many there are, too.
  bool keeps_all_comments() {
    size_t acknowledged = 0;
    for (const SteadyReviewer& reviewer : reviewers_) acknowledged += reviewer.record().acknowledged.size();
    const size_t lost = lost_comments(reviewers_, cluster_.endpoint, layout_id_, cluster_.owner.credential);
    fmt::print("{} of {} acknowledged comments lost\n", lost, acknowledged);
    return lost == 0;
  }

private:
  /// Afterwards the layout is again resident only there, so that the next fault means loading it.
  void bring_back(LibraryServer& home) {
    home.process().send(SIGKILL);
    cluster_.await_servers(2);
    LibraryServer& refuge = cluster_.home_of(layout_id_);
    home.start();
    cluster_.await_servers(3);
    const SteadyReviewer newcomer(cluster_.endpoint, layout_id_, cluster_.owner.credential);
    await("the room has moved back", [&] { return refuge.rooms() == 0; });
  }

  Cluster cluster_;
  const std::string layout_id_ = cluster_.layout_ids.at(0);
  std::deque<SteadyReviewer> reviewers_;
  std::optional<WatchedPage> page_;
  std::random_device random_;
};

int time_failover(const FailoverOptions& options) {
  if (options.reviewers == 0 || options.rounds == 0) throw InputError("--reviewers and --rounds must be at least 1");
  const auto chosen = [&](const Fault& fault) { return options.only.empty() || options.only == fault.name; };
  if (std::ranges::none_of(kFaults, chosen)) throw InputError("--only takes kill, hang or drain");
  bool met = true;
  fmt::print("Seconds until the same view is complete again; the target is {} plus loading\n", kTargetS);
  for (const Fault& fault : kFaults) {
    if (!chosen(fault)) continue;
    FailoverTrial trial(options);
    for (uint32_t round = 0; round < options.rounds; ++round) {
      const FailoverTrial::Outage outage = trial.strike(fault);
      const bool in_time = std::max(outage.reviewers_s, outage.page_s) <= kTargetS + outage.loading_s;
      fmt::print("{:<7}loading {:.2f}   last reviewer {:.2f}   {}{}\n", fault.name, outage.loading_s,
                 outage.reviewers_s, options.no_page ? "" : fmt::format("page {:.2f}   ", outage.page_s),
                 in_time ? "met" : "MISSED");
      std::fflush(stdout);
      met &= in_time;
    }
    met &= trial.keeps_all_comments();
  }
  return met ? 0 : 1;
}

}  // namespace

Command failover_command() {
  const auto options = std::make_shared<FailoverOptions>();
  return {"failover",
          "Time how soon viewers are back when one of three servers behind HAProxy is killed, hangs or drains",
          {{"file", "FILE", "A layout; by default a small demo chip", &options->file},
           {"--reviewers", "N", "Who each comment ten times a second", &options->reviewers},
           {"--rounds", "N", "Of each fault", &options->rounds},
           {"--only", "kill|hang|drain", "One kind of fault", &options->only},
           {"--no-page", "", "Leave out the viewer in Chromium", &options->no_page}},
          [options] { return time_failover(*options); }};
}

}  // namespace diecast
