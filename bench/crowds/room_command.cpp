#include "bench/commands.h"
#include "bench/crowds/room_crowd.h"
#include "layout/error.h"
#include "server/codec/h264_encoder.h"

namespace diecast {
namespace {

struct RoomOptions {
  ChipOptions chip;
  uint32_t people = 50;
  uint32_t followers = 100;
  uint32_t screens = 1;
  std::string box;
  std::string size = "1920x1080";
  double seconds = 3;
  double rest_s = 10;
  bool json = false;
};

int run(const RoomOptions& options) {
  const size_t seats = Lobby::Options().max_viewers;
  if (options.people == 1 || options.people > seats || options.followers >= seats) {
    throw InputError("a room needs at least 2 people, and takes at most " + std::to_string(seats));
  }
  if (options.screens < 1 || options.screens > seats) throw InputError("--screens takes 1 to " + std::to_string(seats));
  if (!(options.seconds >= 0.1 && options.seconds <= 60)) throw InputError("--seconds takes 0.1 to 60");
  const PictureSize size = parse_size(options.size, 8192);
  const std::unique_ptr<const Chip> chip = open_chip(options.chip);
  const Camera start = starting_camera(*chip, options.box, size);
  const std::vector<EncoderRow> encoders = working_encoders(encoder_table());
  if (encoders.empty()) throw InputError("no H.264 encoder works on this machine");

  LocalServer server({});
  server.lobby.open(*chip, encoders);
  Figures figures = options.people > 0 ? time_cursors(server, options.people, options.seconds) : Figures();
  for (const bool zooms : {false, true}) {
    if (options.followers == 0) break;
    const Gesture gesture{start, zooms, static_cast<int>(options.seconds * Gesture::kCamerasPerS)};
    const Figures more = time_talk(server, {gesture, options.followers, options.screens, options.rest_s});
    figures.insert(figures.end(), more.begin(), more.end());
  }
  print_figures(chip->renderer->device_name(), encoders[0].name, figures, options.json);
  return 0;
}

}  // namespace

Command room_command() {
  auto options = std::make_shared<RoomOptions>();
  return {
      "room", "Time cursors in a full room, and the followers of one presenter, through a real server and sockets",
      join_options(chip_options(options->chip, true),
                   {{"--people", "N", "Who all move their cursors at once; 0 skips that", &options->people},
                    {"--followers", "N", "Of a presenter who pans and then zooms; 0 skips that", &options->followers},
                    {"--screens", "N", "How many different sizes the followers' screens have", &options->screens},
                    {"--box", "x0,y0,x1,y1", "Where to start; by default a dense spot at 60 nm a pixel", &options->box},
                    {"--size", "WxH", "The presenter's viewport", &options->size},
                    {"--seconds", "S", "The length of each part", &options->seconds},
                    {"--rest", "S", "How long to wait for the lossless pictures after a gesture", &options->rest_s},
                    {"--json", "", "Print JSON", &options->json}}),
      [options] { return run(*options); }};
}

}  // namespace diecast
