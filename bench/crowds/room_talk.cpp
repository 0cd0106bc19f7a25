#include <set>

#include "bench/crowds/room_crowd.h"
#include "server/stream/studio.h"

namespace diecast {
namespace {

constexpr double kWarmUpS = 1.5;  // A large room's gesture starts amid its lossless pieces.

struct Log {
  struct Frame {
    uint32_t sequence;
    double arrival_s;
    size_t bytes;
    double width_px;
    double quantizer;
  };

  std::vector<Frame> frames;  ///< Of the presenter's gesture.
  double complete_s = kNever;
};

/// The presenter, or a follower who does as a page does.
class Attender {
public:
  Attender(Crowd& crowd, size_t index, const Talk& talk, Log& log)
      : crowd_(crowd), person_(crowd.people[index]), talk_(talk), log_(log), leads_(index == 0) {
    const auto screen = static_cast<int64_t>(index % talk.screens);
    const PixelRect& presenters = talk.gesture.start.viewport;
    width_px_ = presenters.width - screen * presenters.width / 480;
    height_px_ = presenters.height - screen * presenters.height / 400;
    person_.on_message = [this](const wire::ServerMessage& message, const auto& /*news*/) { take(message); };
  }

  /// Only the presenter fills `sent_s`, by sequence.
  void attend(std::vector<double>& sent_s) {
    const Gesture& gesture = talk_.gesture;
    if (leads_) {
      sent_s.push_back(look(gesture.at(0)));
    } else {
      person_.client.tell(follow_request(crowd_.people[0].seat));
    }
    crowd_.listen(person_, kNever, [&] { return framed_; });
    crowd_.listen(person_, now_s() + kWarmUpS, [&] { return log_.complete_s != kNever; });
    const double cue_s = crowd_.await_cue(person_);
    const auto time_of = [&](int step) { return cue_s + (step - 1.0) / Gesture::kCamerasPerS; };
    for (int step = 1; leads_ && step <= gesture.steps + 1; ++step) {
      crowd_.listen(person_, time_of(step));
      sent_s.push_back(look(gesture.at(step)));
    }
    const double rest_s = time_of(gesture.steps + 1);
    crowd_.listen(person_, rest_s + 0.5);
    crowd_.listen(person_, rest_s + talk_.rest_s, [&] { return log_.complete_s != kNever; });
  }

private:
  double look(const Camera& camera) {
    camera_ = camera;
    log_.complete_s = kNever;
    person_.client.look(camera);
    return now_s();
  }

  void take(const wire::ServerMessage& message) {
    if (message.has_event() && !leads_) follow();
    if (message.has_complete() && message.complete().camera_sequence() == camera_.sequence) log_.complete_s = now_s();
    if (!message.has_frame()) return;
    const wire::Frame& frame = message.frame();
    if (!frame.shared() && !leads_) return;
    framed_ = true;
    if (!talk_.gesture.at(static_cast<int>(frame.camera_sequence())).moving) return;
    log_.frames.push_back({frame.camera_sequence(), now_s(), frame.h264().size(),
                           static_cast<double>(frame.window().width()), static_cast<double>(frame.quantizer())});
  }

  void follow() {
    std::optional<Camera> camera = person_.room.leaders_camera(width_px_, height_px_);
    if (!camera || (camera->moving && camera_.moving)) return;
    camera->sequence = camera_.sequence;
    if (camera == camera_) return;
    ++camera->sequence;
    look(*camera);
  }

  Crowd& crowd_;
  Crowd::Person& person_;
  const Talk& talk_;
  Log& log_;
  bool leads_;
  int64_t width_px_;
  int64_t height_px_;
  Camera camera_;
  bool framed_ = false;
};

}  // namespace

Figures time_talk(LocalServer& server, const Talk& talk) {
  const double seconds = 1.0 * talk.gesture.steps / Gesture::kCamerasPerS;
  Crowd crowd(server, talk.followers + 1);
  std::vector<Log> logs(crowd.people.size());
  std::vector<double> sent_s;
  const Crowd::Load load =
      crowd.perform([&](size_t index) { Attender(crowd, index, talk, logs[index]).attend(sent_s); }, seconds);

  std::vector<double> fps, ages_ms, widths_px, quantizers, settle_ms;  // NOLINT(readability-isolate-declaration)
  std::map<uint32_t, std::set<size_t>> sizes_by_camera;
  double bytes = 0;
  for (const Log& log : logs) {
    fps.push_back(static_cast<double>(log.frames.size()) / seconds);
    settle_ms.push_back((log.complete_s - sent_s.back()) * 1000);
    for (const Log::Frame& frame : log.frames) {
      ages_ms.push_back((frame.arrival_s - sent_s.at(frame.sequence)) * 1000);
      widths_px.push_back(frame.width_px);
      quantizers.push_back(frame.quantizer);
      sizes_by_camera[frame.sequence].insert(frame.bytes);
      bytes += static_cast<double>(frame.bytes);
    }
  }
  size_t encodes = 0;
  for (const auto& [sequence, sizes] : sizes_by_camera) encodes = std::max(encodes, sizes.size());
  Figures figures = {{"fps", percentile(fps, 0)},
                     {"presenter_fps", fps[0]},
                     {"width", percentile(widths_px, 0.5)},
                     {"quantizer", percentile(quantizers, 0.5)},
                     {"encodes", encodes},
                     {"mbit_s", bytes / kBytesPerMbit / seconds / static_cast<double>(logs.size())},
                     {"age_ms_p50", percentile(ages_ms, 0.5)},
                     {"age_ms_p95", percentile(ages_ms, 0.95)},
                     {"server_cores", load.server},
                     {"client_cores", load.people},
                     {"presenter_settle_ms", settle_ms[0]},
                     {"settle_ms", percentile(settle_ms, 1)}};
  for (auto& [name, value] : figures) name.insert(0, talk.gesture.zooms ? "zoom_" : "pan_");
  return figures;
}

}  // namespace diecast
