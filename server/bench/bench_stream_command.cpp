#include <malloc.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <future>

#include "layout/error.h"
#include "server/base/arguments.h"
#include "server/bench/actor.h"
#include "server/bench/baseline.h"
#include "server/bench/display.h"
#include "server/bench/figures.h"
#include "server/bench/local_server.h"
#include "server/bench/relay.h"

namespace diecast {
namespace {

using namespace std::chrono_literals;

constexpr double kStaleS = 0.5;

struct BenchOptions {
  ChipOptions chip;
  std::string gesture;
  std::string box;
  std::string size = "1920x1080";
  uint32_t viewers = 1;
  std::string link;
  double fall_mbit_s = 0;
  double seconds = 3;
  double rest_s = 10;
  bool baseline = false;
  bool json = false;
};

struct LinkShape {
  double bytes_per_s;
  double round_trip_s;
};

struct Run {
  std::vector<Recording> recordings;  ///< The first viewer's holds the frames.
  double strain_s = 0;                ///< When the link fell, or else when the gesture began.
  double cpu_s = 0;                   ///< During the gesture.
  std::optional<double> idle_cores;
  int idle_messages = 0;
  double viewer_bytes = 0;
};

std::optional<LinkShape> check_options(const BenchOptions& options) {
  const auto require = [](bool condition, const char* message) {
    if (!condition) throw InputError(message);
  };
  const std::string gesture = lower_case(options.gesture);
  require(gesture == "pan" || gesture == "zoom" || gesture == "orbit", "--gesture takes pan, zoom or orbit");
  require(options.viewers >= 1 && options.viewers <= 128, "--viewers takes 1 to 128");
  require(options.seconds >= 0.1 && options.seconds <= 60, "--seconds takes 0.1 to 60");
  require(options.rest_s >= 0, "--rest cannot be negative");
  require(!options.baseline || gesture == "pan", "--baseline compares pans only");
  require(options.fall_mbit_s == 0 || (options.fall_mbit_s >= 0.1 && !options.link.empty()),
          "--fall takes at least 0.1, and needs --link");
  if (options.link.empty()) return std::nullopt;
  const std::string_view text = options.link;
  const size_t comma = text.find(',');
  const auto mbit_s = parse_number<double>(text.substr(0, comma));
  const auto round_trip_ms =
      parse_number<double>(text.substr(std::min(text.find_first_not_of(", ", comma), text.size())));
  require(mbit_s >= 0.1 && round_trip_ms >= 0 && round_trip_ms <= 2000,
          "--link takes MBIT,RTT_MS, such as 20,60: at least 0.1 Mbit/s and at most 2000 ms");
  return LinkShape{*mbit_s * kBytesPerMbit, *round_trip_ms / 1000};
}

/// Without what the allocator could give back.
double resident_bytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// A new server indexes its layout in the background, whose time and memory are not those of 3D. `client` listens
/// meanwhile, because the server drops one that leaves its pings unanswered.
void await_quiet(ViewerClient& client) {
  constexpr int kMostWaits = 120;
  constexpr double kWaitS = 0.25;
  constexpr double kQuietCores = 0.05;
  for (int waits = 0; waits < kMostWaits; ++waits) {
    const double before_s = process_cpu_s();
    for (const double end_s = now_s() + kWaitS; const auto message = client.receive(end_s);) {
      client.acknowledge(*message);
    }
    if (process_cpu_s() - before_s < kQuietCores * kWaitS) return;
  }
}

/// From a complete picture in 2D, to the first frame in 3D and the memory once that is shown at full size.
Figures measure_entry(const Camera& flat, Camera leaning, LocalServer& server) {
  ViewerClient client(server.endpoint, server.layout_id(), server.credential);
  const auto await = [&](const auto& wanted) {
    constexpr double kPatienceS = 120;
    for (const double end_s = now_s() + kPatienceS; const auto message = client.receive(end_s);) {
      client.acknowledge(*message);
      if (wanted(*message)) return;
    }
    throw std::runtime_error("the server stopped sending pictures");
  };
  client.look(flat);
  await([](const wire::ServerMessage& message) { return message.has_complete(); });
  await_quiet(client);
  const double flat_bytes = resident_bytes();

  leaning.sequence = flat.sequence + 1;
  const double asked_s = now_s();
  client.look(leaning);
  await([](const wire::ServerMessage& message) { return message.frame().grid().has_eye(); });
  const double enter_s = now_s() - asked_s;
  int64_t px = 0;
  await([&](const wire::ServerMessage& message) {
    px += from_wire(message.piece().rect()).area();
    return px >= leaning.viewport.area();
  });
  return {{"enter_ms", enter_s * 1000}, {"enter_memory_percent", 100 * (resident_bytes() / flat_bytes - 1)}};
}

void await_departures(LocalServer& server) {
  while (server.lobby.viewer_count() > 0) std::this_thread::sleep_for(20ms);
}

Run run_viewers(const BenchOptions& options, const std::optional<LinkShape>& link, const Gesture& gesture,
                LocalServer& server) {
  const auto viewers = static_cast<int>(options.viewers);
  std::deque<Relay> relays;
  std::deque<ViewerClient> clients;
  for (int i = 0; i < viewers; ++i) {
    if (link) relays.emplace_back(server.endpoint.port, link->bytes_per_s, link->round_trip_s);
    clients.emplace_back(link ? Endpoint{relays.back().port()} : server.endpoint, server.layout_id(),
                         server.credential);
  }
  Cues cues;
  std::vector<std::future<Recording>> actors;
  for (int i = 0; i < viewers; ++i) {
    Script script{gesture, 1.0 * i / viewers / Gesture::kCamerasPerS, options.rest_s, i == 0};
    script.gesture.start.viewport.x += int64_t{7} * i;  // No two draw the same.
    if (std::optional<Eye>& eye = script.gesture.start.grid.eye) eye->turn_deg += i;
    actors.push_back(std::async(std::launch::async, act, std::ref(clients.at(i)), script, std::ref(cues)));
  }
  const auto wait_for_all = [&](const std::atomic<int>& count) {
    while (count < viewers && !cues.leave) std::this_thread::sleep_for(20ms);
  };

  Run run;
  wait_for_all(cues.ready);
  run.strain_s = cues.start_s = now_s() + 0.25;  // By then every actor has looked at its cues.
  std::this_thread::sleep_until(time_point_at(cues.start_s));
  const double cpu_before_s = process_cpu_s();
  if (options.fall_mbit_s > 0) {
    run.strain_s += options.seconds / 3;
    std::this_thread::sleep_until(time_point_at(run.strain_s));
    for (Relay& relay : relays) relay.set_rate(options.fall_mbit_s * kBytesPerMbit);
  }
  std::this_thread::sleep_until(time_point_at(cues.start_s + options.seconds));
  run.cpu_s = process_cpu_s() - cpu_before_s;

  wait_for_all(cues.resting);
  if (options.rest_s > 0) {
    std::this_thread::sleep_for(100ms);  // For the last acknowledgements.
    const double cpu_at_rest_s = process_cpu_s();
    std::this_thread::sleep_for(1s);
    run.idle_cores = process_cpu_s() - cpu_at_rest_s;
  }
  run.idle_messages = cues.idle_messages;
  const double with_viewers_bytes = resident_bytes();
  cues.leave = true;
  for (auto& actor : actors) run.recordings.push_back(actor.get());
  clients.clear();
  relays.clear();
  await_departures(server);
  run.viewer_bytes = (with_viewers_bytes - resident_bytes()) / viewers;
  return run;
}

/// Decodes the stream again, now that nothing is being timed, and compares a dozen of the gesture's frames.
std::optional<double> measure_psnr_db(const Chip& chip, const Gesture& gesture, const Recording& recording) {
  const size_t every = recording.notes.size() / 12 + 1;
  H264Decoder decoder;
  size_t seen = 0;
  double compared = 0;
  double squared_error = 0;
  for (const wire::Frame& frame : recording.frames) {
    const Pixels decoded = decoder.decode(frame.h264());
    const Camera camera = gesture.at(static_cast<int>(frame.camera_sequence()));
    if (!camera.moving || seen++ % every != every / 2) continue;
    squared_error += mean_squared_error(displayed_luma(decoded, window_of(frame), camera), fresh_luma(chip, camera));
    ++compared;
  }
  return compared > 0 ? std::optional(psnr_db(squared_error / compared)) : std::nullopt;
}

std::optional<double> percentile(const std::vector<Recording::FrameNote>& notes, double Recording::FrameNote::* field,
                                 double fraction, double scale = 1) {
  std::vector<double> values;
  for (const Recording::FrameNote& note : notes) values.push_back(note.*field * scale);
  return diecast::percentile(std::move(values), fraction);
}

Figures summarize(const Run& run, const Gesture& gesture, std::optional<double> y_psnr_db) {
  using Note = Recording::FrameNote;
  const double seconds = 1.0 * gesture.steps / Gesture::kCamerasPerS;
  std::vector<Note> notes;
  std::vector<Note> last_notes;
  double fps = kNever;
  double bytes = 0;
  double stale_s = 0;
  double settle_s = 0;
  double centre_settle_s = 0;
  for (const Recording& recording : run.recordings) {
    fps = std::min(fps, static_cast<double>(recording.notes.size()) / seconds);
    settle_s = std::max(settle_s, recording.settle_s.value_or(kNever));
    centre_settle_s = std::max(centre_settle_s, recording.centre_settle_s);
    for (const Note& note : recording.notes) {
      notes.push_back(note);
      if (note.arrival_s > recording.notes.back().arrival_s - 1) last_notes.push_back(note);
      if (note.age_s >= kStaleS) stale_s = std::max(stale_s, note.arrival_s - run.strain_s);
      bytes += static_cast<double>(note.bytes);
    }
  }
  const auto if_settled = [&](std::optional<double> value) { return settle_s == kNever ? std::nullopt : value; };
  return {
      {"fps", fps},
      {"width", percentile(notes, &Note::width_px, 0.5)},
      {"mbit_s", bytes / kBytesPerMbit / seconds / static_cast<double>(run.recordings.size())},
      {"y_psnr_db", y_psnr_db},
      {"age_ms_p50", percentile(notes, &Note::age_s, 0.5, 1000)},
      {"age_ms_p95", percentile(notes, &Note::age_s, 0.95, 1000)},
      {"age_ms_last_second_max", percentile(last_notes, &Note::age_s, 1, 1000)},
      {"recovery_ms", stale_s * 1000},
      {"quantizer", percentile(notes, &Note::quantizer, 0.5)},
      {"render_ms", percentile(notes, &Note::render_ms, 0.5)},
      {"encode_ms", percentile(notes, &Note::encode_ms, 0.5)},
      {"busy_cores", run.cpu_s / seconds},
      {"settle_ms", if_settled(settle_s * 1000)},
      {"centre_settle_ms", if_settled(centre_settle_s * 1000)},
      {"settle_mb", if_settled(static_cast<double>(run.recordings[0].settle_bytes) / 1e6)},
      {"idle_messages", if_settled(run.idle_messages)},
      {"idle_cpu_percent", if_settled(run.idle_cores.value_or(0) * 100)},
      {"viewer_mb", run.viewer_bytes / 1e6},
  };
}

void add_comparison(const Comparison& comparison, Figures& figures) {
  const auto& [ours, theirs] = comparison;
  for (const auto& [name, cost] : {std::pair("wrap_", ours), std::pair("baseline_", theirs)}) {
    const std::string prefix = name;
    figures.insert(figures.end(), {{prefix + "mbit_s", cost.mbit_s},
                                   {prefix + "y_psnr_db", cost.y_psnr_db},
                                   {prefix + "encode_cpu_ms", cost.encode_ms},
                                   {prefix + "render_cpu_ms", cost.render_ms}});
  }
  figures.insert(figures.end(),
                 {{"bits_ratio", ours.mbit_s / theirs.mbit_s},
                  {"encode_cpu_ratio", ours.encode_ms / theirs.encode_ms},
                  {"cpu_ratio", (ours.encode_ms + ours.render_ms) / (theirs.encode_ms + theirs.render_ms)}});
}

int run_bench(const BenchOptions& options) {
  const std::optional<LinkShape> link = check_options(options);
  const PictureSize size = parse_size(options.size, 8192);
  const std::unique_ptr<const Chip> chip = open_chip(options.chip);
  const Camera flat = starting_camera(*chip, options.box, size);
  const bool orbits = lower_case(options.gesture) == "orbit";
  const Gesture gesture{orbits ? leaning(*chip, flat) : flat, lower_case(options.gesture) == "zoom",
                        static_cast<int>(options.seconds * Gesture::kCamerasPerS)};
  const std::vector<EncoderRow> encoders = working_encoders(encoder_table());
  if (encoders.empty()) throw InputError("no H.264 encoder works on this machine");

  LocalServer server({.lobby = {.max_viewers = options.viewers}});
  server.lobby.open(*chip, encoders);
  const Figures entry = orbits ? measure_entry(flat, gesture.start, server) : Figures();
  await_departures(server);
  const Run run = run_viewers(options, link, gesture, server);
  Figures figures = summarize(run, gesture, measure_psnr_db(*chip, gesture, run.recordings[0]));
  figures.insert(figures.end(), entry.begin(), entry.end());
  if (orbits) {
    const std::optional<double> full_size_s = run.recordings[0].full_size_s;
    figures.emplace_back("full_size_ms", full_size_s ? std::optional(*full_size_s * 1000) : std::nullopt);
  }
  if (options.baseline) add_comparison(compare_with_remote_desktop(*chip, encoders[0], gesture), figures);

  print_figures(chip->renderer->device_name(), encoders[0].name, figures, options.json);
  return 0;
}

}  // namespace

Command bench_stream_command() {
  auto options = std::make_shared<BenchOptions>();
  return {
      "bench stream", "Time a gesture through a real server, sockets, encoder and decoder",
      join_options(
          chip_options(options->chip, true),
          {{"--gesture", "pan|zoom|orbit", "Drag 18 pixels a frame, zoom in and out 4 times a second, or circle in 3D",
            &options->gesture, true},
           {"--box", "x0,y0,x1,y1", "Where to start; by default a dense spot at 60 nm a pixel", &options->box},
           {"--size", "WxH", "The viewport", &options->size},
           {"--viewers", "N", "Independent viewers; the first decodes and the rest only acknowledge",
            &options->viewers},
           {"--link", "MBIT,RTT_MS", "Put each viewer behind a link of this rate and round trip", &options->link},
           {"--fall", "MBIT", "Drop the link to this rate, a third of the way into the gesture", &options->fall_mbit_s},
           {"--seconds", "S", "The gesture's length", &options->seconds},
           {"--rest", "S", "How long to wait for the lossless picture afterwards", &options->rest_s},
           {"--baseline", "", "Also compare the pan with what a remote desktop would send", &options->baseline},
           {"--json", "", "Print JSON", &options->json}}),
      [options] { return run_bench(*options); }};
}

}  // namespace diecast
