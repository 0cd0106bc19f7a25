#include "bench/socket/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "bench/commands.h"
#include "layout/error.h"
#include "protocol/files.pb.h"
#include "server/bench/figures.h"
#include "server/bench/gesture.h"
#include "server/stream/studio.h"

namespace diecast {

double ms_of(const std::function<void()>& work) {
  const double start_s = now_s();
  work();
  return 1000 * (now_s() - start_s);
}

void print_measure(const std::string& title, const std::function<double()>& measure_ms) {
  fmt::print("{}\t{:.3f}\t", title, now_s());
  if (std::fflush(stdout) != 0) throw std::runtime_error("nobody reads the figures");
  fmt::print("{:.3f}\n", measure_ms());
}

void print_time(const std::string& title, const std::function<void()>& work) {
  print_measure(title, [&] { return ms_of(work); });
}

void print_percentile(const std::string& title, double fraction, size_t count,
                      const std::function<void(size_t run)>& work) {
  if (count == 0) return;
  print_measure(title, [&] {
    std::vector<double> times_ms(count);
    for (size_t run = 0; run < count; ++run) times_ms[run] = ms_of([&] { work(run); });
    return percentile(times_ms, fraction).value_or(0);
  });
}

Session::Session(SessionPlan given)
    : ViewerClient({given.port}, given.layout_id, given.credential), plan(std::move(given)) {
  await_layout();
}

void Session::await_layout() {
  wire::ServerMessage message;
  while (!message.has_layout()) message = next_message();
  layout = message.layout();
  show.set_top_cell(layout.top_cell());
  show.set_revision(revision);
  show.clear_row_visible();
  for (const wire::Row& row : layout.rows()) show.add_row_visible(row.visible());
}

void Session::move_to(const Camera& next) {
  const uint32_t sequence = camera.sequence + 1;
  camera = next;
  camera.sequence = sequence;
  sharp_ = false;
  look(camera);
}

void Session::move_to(const Window& window_dbu) {
  move_to(camera_on(window_dbu, kScreen));
}

void Session::send_show() {
  show.set_generation(show.generation() + 1);
  sharp_ = false;
  wire::ClientMessage message;
  *message.mutable_show() = show;
  send(message);
}

void Session::await_frame() {
  while (!sharp_) {
    const wire::ServerMessage message = next_message();
    const wire::Frame& frame = message.frame();
    if (frame.camera_sequence() == camera.sequence && frame.generation() == show.generation()) return;
  }
}

void Session::await_sharp() {
  while (!sharp_) next_message();
}

void Session::await_covered() {
  for (int64_t covered_px = 0; covered_px < camera.viewport.area() && !sharp_;) {
    const wire::ServerMessage message = next_message();
    if (message.has_piece() && !message.piece().backdrop()) covered_px += from_wire(message.piece().rect()).area();
  }
}

uint32_t Session::upload(const std::string& bytes) {
  constexpr size_t kPartBytes = 200'000;
  wire::UploadRequest request;
  for (size_t sent = 0; sent < bytes.size(); sent += kPartBytes) {
    request.set_part(bytes.substr(sent, kPartBytes));
    request.set_file(call<wire::FileHandle>(request).file());
  }
  return request.file();
}

void Session::download(uint32_t file) {
  wire::DownloadRequest request;
  request.set_file(file);
  while (!call<wire::FilePart>(request).last()) {
  }
}

Window Session::whole_dbu() const {
  const wire::Bounds& box =
      std::ranges::find(layout.top_cells(), layout.top_cell(), &wire::TopCell::cell)->bounds_dbu();
  return {box.x0(), box.y0(), box.x1(), box.y1()};
}

wire::ServerMessage Session::next_message() {
  constexpr double kDayS = 86'400;
  std::optional<wire::ServerMessage> message = receive(now_s() + kDayS);
  if (!message) throw std::runtime_error("the server closed the connection");
  if (message->has_load_failed()) throw InputError(message->load_failed().message());
  acknowledge(*message);
  if (message->has_complete()) {
    const wire::Complete& complete = message->complete();
    sharp_ = complete.camera_sequence() == camera.sequence && complete.generation() == show.generation();
  }
  return std::move(*message);
}

Command socket_command() {
  struct SocketJob {
    std::string plan;
    std::string feature;
  };
  const auto job = std::make_shared<SocketJob>();
  const auto run = [job] {
    for (const SessionJobs& jobs : {picture_jobs(), query_jobs(), review_jobs()}) {
      if (!jobs.contains(job->feature)) continue;
      Session session(read_plan(job->plan));
      jobs.at(job->feature)(session);
      return 0;
    }
    throw InputError("there is no feature " + job->feature);
  };
  return {"socket",
          "Time one feature through a running server's WebSocket, for bench/features",
          {{"plan", "PLAN.json", "The server, and the places to visit", &job->plan, true},
           {"feature", "FEATURE", "Such as pick", &job->feature, true}},
          run};
}

}  // namespace diecast
