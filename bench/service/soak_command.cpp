#include <fmt/core.h>

#include <csignal>
#include <future>
#include <mutex>
#include <thread>

#include "bench/service/commands.h"
#include "bench/service/soak_site.h"
#include "layout/error.h"
#include "server/bench/room_view.h"
#include "tests/cluster/growth.h"
#include "tests/server/reviewer.h"

namespace diecast {
namespace {

constexpr double kMostMemoryGrowthMb = 2;
constexpr size_t kLeastCycles = 4;

struct SoakOptions {
  SoakSite::Options site;
  double minutes = 20;
  uint32_t people = 2;
  double pause_s = 1;
  std::string only;
};

/// The server at rest, with one viewer in one room.
struct Rest {
  double memory_mb = 0;
  double descriptors = 0;
  double threads = 0;
};

/// Resident or swapped out. Pages of files are left out: the kernel drops those as it likes, which would hide a leak.
double own_memory_mb(const ChildProcess& process) {
  std::istringstream status(contents_of(fmt::format("/proc/{}/status", process.id())));
  double total_kib = 0;
  for (std::string name; status >> name;) {
    if (double kib = 0; (name == "RssAnon:" || name == "RssShmem:" || name == "VmSwap:") && status >> kib)
      total_kib += kib;
  }
  return total_kib * 1024 / 1e6;
}

class Soak {
public:
  explicit Soak(const SoakOptions& options) : options_(options), site_(options.site) {
    stayer_.call<wire::Member>(introduction("designer"));
    await_picture(stayer_, test_camera(1));
    staying_ = std::jthread([this](const std::stop_token& stop) { stay(stop); });
  }

  /// Each of the people plays every episode once, in an order of their own. Then all but the one who stays have left.
  Rest cycle() {
    std::vector<std::future<void>> people;
    while (people.size() < options_.people) {
      people.push_back(std::async(std::launch::async, &Soak::play, this, people.size(), ++seed_));
    }
    for (std::future<void>& person : people) person.get();
    return rest();
  }

  /// Prints the counts. False if the server has failed anybody.
  bool report() {
    const std::map<std::string, double> metrics = site_.server->metrics();
    for (const auto& [name, count] : played_) fmt::print("{} {}, ", count, name);
    fmt::print("{} failed\n{} layouts loaded and {} gone again; the one who stayed saw {} reloads\n", failures_,
               metrics.at("diecast_layouts_loaded_total"), metrics.at("diecast_layouts_evicted_total"),
               reloads_.load());
    site_.server->process().send(SIGTERM);
    const int status = site_.server->process().exit_status();
    if (status != 0) fmt::print("The server ended with {}:\n{}", status, site_.server->process().err());
    return failures_ == 0 && status == 0;
  }

private:
  /// People keep to layouts of their own, or one's reload would make another's calls stale. The first has the room
  /// that never closes for half of the time, since whatever a room leaks is freed with it.
  void play(size_t person, uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<Episode> script = episodes();
    std::ranges::shuffle(script, random);
    for (const Episode& episode : script) {
      if (!options_.only.empty() && options_.only != episode.name) continue;
      const size_t turn = person == 0 && random() % 2 == 0 ? 0 : random() % (site_.layouts.size() / options_.people);
      std::string failure;
      try {
        episode.play(site_, site_.layouts[turn * options_.people + person], random);
      } catch (const std::exception& error) {
        failure = fmt::format("{} failed: {}\n", episode.name, error.what());
      }
      std::this_thread::sleep_for(std::chrono::duration<double>(options_.pause_s));
      const std::scoped_lock lock(mutex_);
      fmt::print("{}", failure);
      ++(failure.empty() ? played_[episode.name] : failures_);
    }
  }

  void stay(const std::stop_token& stop) {
    RoomView room;
    while (!stop.stop_requested() && !stayer_.socket.closure()) {
      if (const auto message = stayer_.receive(now_s() + 0.2)) {
        stayer_.acknowledge(*message);
        room.hear(stayer_);
        reloads_ += message->has_layout() ? 1 : 0;
      }
    }
  }

  Rest rest() {
    LibraryServer& server = *site_.server;
    await("one viewer is left, in one room", [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      return server.rooms() == 1 && server.viewers() == 1;
    });
    std::this_thread::sleep_for(std::chrono::seconds(2));  // A room is no longer counted while it is being freed.
    const std::map<std::string, double> metrics = server.metrics();
    return {own_memory_mb(server.process()), metrics.at("process_open_fds"), metrics.at("process_threads")};
  }

  const SoakOptions options_;
  SoakSite site_;
  uint32_t seed_ = 0;
  std::mutex mutex_;
  std::map<std::string, int> played_;
  int failures_ = 0;
  std::atomic<int> reloads_ = 0;
  Reviewer stayer_{site_.endpoint, site_.layouts.at(0).id, site_.owner.credential};
  std::jthread staying_;
};

/// The first quarter is left out: heaps, pools and caches fill then.
bool is_flat(const std::vector<Rest>& rests) {
  const auto judge = [&](const char* name, double Rest::* figure, auto growth_of, double most) {
    std::vector<double> samples;
    for (size_t cycle = rests.size() / 4; cycle < rests.size(); ++cycle) samples.push_back(rests[cycle].*figure);
    const double growth = growth_of(samples);
    fmt::print("{:<12}{:>7.1f} to {:>6.1f}   growth {:>5.1f}   at most {}   {}\n", name, samples.front(),
               samples.back(), growth, most, growth <= most ? "met" : "MISSED");
    return growth <= most;
  };
  return std::ranges::min({judge("memory, MB", &Rest::memory_mb, trend_growth, kMostMemoryGrowthMb),
                           judge("descriptors", &Rest::descriptors, floor_growth, 0),
                           judge("threads", &Rest::threads, floor_growth, 0)});
}

int run_soak(const SoakOptions& options) {
  if (options.people == 0 || options.people > options.site.layouts) {
    throw InputError("--people takes 1 to the number of layouts");
  }
  if (!options.only.empty() && std::ranges::count(episodes(), options.only, &Episode::name) == 0) {
    throw InputError("--only names no episode");
  }
  Soak soak(options);
  std::vector<Rest> rests;
  fmt::print("minutes  memory, MB  descriptors  threads\n");
  for (const double start_s = now_s(); now_s() < start_s + 60 * options.minutes || rests.size() < kLeastCycles;) {
    const Rest& rest = rests.emplace_back(soak.cycle());
    fmt::print("{:>7.1f}{:>12.1f}{:>13}{:>9}\n", (now_s() - start_s) / 60, rest.memory_mb, rest.descriptors,
               rest.threads);
    std::fflush(stdout);
  }
  const bool served = soak.report();
  return is_flat(rests) && served ? 0 : 1;
}

}  // namespace

Command soak_command() {
  const auto options = std::make_shared<SoakOptions>();
  return {"soak",
          "Keep a library busy under a tight budget, and see whether its memory, descriptors or threads grow",
          {{"--minutes", "N", "How long", &options->minutes},
           {"--people", "N", "Who act at once", &options->people},
           {"--pause", "SECONDS", "After each thing that they do", &options->pause_s},
           {"--only", "EPISODE", "One of those things, such as reload, to find what leaks", &options->only},
           {"--layouts", "N", "In the library", &options->site.layouts},
           {"--scale", "N", "Of each, as for diecast demo", &options->site.scale},
           {"--max-memory", "MB", "The server's budget", &options->site.max_memory_mb},
           {"--device", "NAME", "The server's", &options->site.device},
           {"--postgresql", "", "In place of SQLite", &options->site.postgresql}},
          [options] { return run_soak(*options); }};
}

}  // namespace diecast
