#include <thread>

#include "bench/commands.h"
#include "bench/crowds/preparing.h"
#include "layout/error.h"
#include "server/bench/figures.h"
#include "server/bench/gesture.h"
#include "server/bench/local_library.h"
#include "server/bench/viewer_client.h"

namespace diecast {
namespace {

struct LibraryBenchOptions {
  std::vector<std::string> files;
  std::string device = "auto";
  double seconds = 5;
  bool json = false;
};

/// Pans to and fro, one camera at a time, while `going_on`. Returns each frame's age in milliseconds.
std::vector<double> pan(ViewerClient& client, Camera& camera, const std::function<bool()>& going_on) {
  std::vector<double> ages_ms;
  while (going_on()) {
    camera.moving = true;
    camera.viewport.x += ++camera.sequence / 60 % 2 == 0 ? 48 : -48;  // Past the margin of the last frame.
    const double sent_s = now_s();
    client.look(camera);
    while (await(client, wire::ServerMessage::kFrame).frame().camera_sequence() != camera.sequence) {
    }
    ages_ms.push_back(1000 * (now_s() - sent_s));
    std::this_thread::sleep_until(time_point_at(sent_s + 1.0 / Gesture::kCamerasPerS));
  }
  return ages_ms;
}

int run(const LibraryBenchOptions& options) {
  if (options.files.size() < 2) throw InputError("give the layout to look at, and at least one other to open");
  const auto residents = std::make_shared<Residents>(Residents::Options{.device = parse_device(options.device)});
  LocalLibrary library(
      {{.places = options.files}, {.residents = residents, .idle_life = std::chrono::milliseconds(1)}});
  const auto enter = [&](const std::string& file) {
    const std::string id = library.access.layout_id(file);
    auto client = std::make_unique<ViewerClient>(library.endpoint, id, library.owner_of(id));
    await(*client, wire::ServerMessage::kLayout);
    return client;
  };

  const std::unique_ptr<ViewerClient> viewer = enter(options.files[0]);
  const std::shared_ptr<const Chip> chip = library.rooms.lobbies().at(0)->room().revision()->chip;
  Camera camera = starting_camera(*chip, "", {1920, 1080});
  const auto for_a_while = [&] { return [end_s = now_s() + options.seconds] { return now_s() < end_s; }; };
  pan(*viewer, camera, for_a_while());  // The query index is built meanwhile.
  const std::vector<double> alone_ms = pan(*viewer, camera, for_a_while());

  std::vector<double> openings_s;
  auto others = std::async(std::launch::async, [&, going_on = for_a_while()] {
    for (size_t turn = 0; going_on() || turn + 1 < options.files.size(); ++turn) {
      const double start_s = now_s();
      enter(options.files[1 + turn % (options.files.size() - 1)]);
      openings_s.push_back(now_s() - start_s);
      while (library.rooms.lobbies().size() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
  const std::vector<double> beside_ms =
      pan(*viewer, camera, [&] { return others.wait_for(std::chrono::seconds(0)) != std::future_status::ready; });
  others.get();

  Figures figures;
  for (const auto& [name, ages_ms] : {std::pair("alone", alone_ms), std::pair("beside_loads", beside_ms)}) {
    for (const auto& [part, share] : {std::pair("p50", 0.5), std::pair("p95", 0.95), std::pair("max", 1.0)}) {
      figures.emplace_back(std::string(name) + "_age_ms_" + part, percentile(ages_ms, share));
    }
  }
  figures.emplace_back("openings", openings_s.size());
  figures.emplace_back("opening_s_p50", percentile(openings_s, 0.5));
  figures.emplace_back("opening_s_max", percentile(openings_s, 1));
  print_figures(chip->renderer->device_name(), working_encoders(encoder_table()).at(0).name, figures, options.json);
  return 0;
}

}  // namespace

Command library_command() {
  auto options = std::make_shared<LibraryBenchOptions>();
  return {"library",
          "Time the frames of one who pans in a library, alone and while other layouts load and leave",
          {{"files", "FILE", "The layout to look at, and then those to open", &options->files, true},
           {"--device", "KIND", "auto, gpu, cpu or vulkan", &options->device},
           {"--seconds", "S", "The least length of each part", &options->seconds},
           {"--json", "", "Print JSON", &options->json}},
          [options] { return run(*options); }};
}

}  // namespace diecast
