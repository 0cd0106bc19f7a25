#include <algorithm>
#include <filesystem>

#include "bench/socket/session.h"
#include "protocol/compare.pb.h"
#include "protocol/query.pb.h"
#include "protocol/sharing.pb.h"
#include "protocol/space.pb.h"
#include "server/bench/figures.h"
#include "server/bench/gesture.h"
#include "server/stream/studio.h"

namespace diecast {
namespace {

void rest_at(Session& session, const Window& window_dbu) {
  session.move_to(window_dbu);
  session.await_sharp();
}

void print_change(const std::string& title, Session& session) {
  print_time(title, [&] {
    session.send_show();
    session.await_sharp();
  });
}

/// The median, each sent once the one before has been answered.
double frame_ms(Session& session, const std::function<void(Camera&)>& step) {
  std::vector<double> times_ms(9);
  for (double& ms : times_ms) {
    Camera next = session.camera;
    next.moving = true;
    step(next);
    ms = ms_of([&] {
      session.move_to(next);
      session.await_frame();
    });
  }
  return percentile(times_ms, 0.5).value_or(0);
}

/// The first questions wait for the indexes that the server builds after loading.
void time_opening(Session& session) {
  const auto since_start_ms = [&] { return 1000 * (now_s() - session.plan.started_s); };
  session.move_to(session.whole_dbu());
  session.await_frame();
  print_measure("open: command to first picture", since_start_ms);
  print_time("open: from there to sharp", [&] { session.await_sharp(); });

  const Window& close = session.plan.close_dbu;
  wire::PickRequest pick;
  pick.mutable_at_dbu()->set_x((close.x0 + close.x1) / 2);
  pick.mutable_at_dbu()->set_y((close.y0 + close.y1) / 2);
  pick.set_reach_dbu((close.x1 - close.x0) / 240);
  print_time("open: the first pick", [&] { session.call<wire::PickAnswer>(pick); });
  wire::SearchRequest search;
  search.set_text(session.plan.words.at(0));
  print_time("open: the first search", [&] { session.call<wire::SearchAnswer>(search); });
}

void time_frames(Session& session) {
  rest_at(session, session.plan.close_dbu);
  double worst_first_ms = 0;
  double worst_pan_ms = 0;
  print_measure("frames: a jump until sharp, worst zoom", [&] {
    double worst_ms = 0;
    for (const Window& view : session.plan.views_dbu) {
      worst_ms = std::max(worst_ms, ms_of([&] {
                            session.move_to(view);
                            worst_first_ms = std::max(worst_first_ms, ms_of([&] { session.await_frame(); }));
                            session.await_sharp();
                          }));
      // Past the margin of the last frame.
      worst_pan_ms = std::max(worst_pan_ms, frame_ms(session, [](Camera& camera) { camera.viewport.x += 48; }));
    }
    return worst_ms;
  });
  print_measure("frames: a jump's first frame, worst zoom", [&] { return worst_first_ms; });
  print_measure("frames: a pan's frame, worst zoom", [&] { return worst_pan_ms; });
}

void time_3d(Session& session) {
  rest_at(session, session.whole_dbu());
  double top_dbu = 0;
  print_time("3d: entering", [&] {
    const auto heights = session.call<wire::StackHeights>(wire::StackHeightsRequest());
    for (const auto& slab : heights.slabs()) top_dbu = std::max(top_dbu, slab.top_dbu());
    Camera camera = leaning(session.camera, top_dbu);
    camera.moving = true;
    session.move_to(camera);
    session.await_frame();
  });
  const auto turn = [](Camera& camera) { camera.grid.eye.value().turn_deg += 1; };
  print_measure("3d: an orbit's frame, whole", [&] { return frame_ms(session, turn); });
  session.move_to(leaning(camera_on(session.plan.close_dbu, Session::kScreen), top_dbu));
  print_measure("3d: an orbit's frame, close", [&] { return frame_ms(session, turn); });
  print_time("3d: full size at rest", [&] {
    Camera camera = session.camera;
    camera.moving = false;
    session.move_to(camera);
    session.await_covered();
  });
}

void time_layers(Session& session) {
  rest_at(session, session.whole_dbu());
  for (int row = 0; row < session.show.row_visible_size(); ++row) session.show.set_row_visible(row, true);
  print_change("layers: showing all", session);
}

void time_hiding(Session& session) {
  rest_at(session, session.whole_dbu());
  print_time("hiding: the commonest cell", [&] {
    wire::ResolveCellsRequest request;
    request.add_globs(session.plan.leaves);
    session.show.set_hidden_cells(session.call<wire::ResolvedCells>(request).bits());
    session.send_show();
    session.await_sharp();
  });
  session.show.clear_hidden_cells();
  session.show.set_max_depth(2);
  print_change("hiding: depth 2", session);
}

void time_sharing(Session& session) {
  wire::MakeLinkRequest request;
  request.set_role(wire::ROLE_VIEWER);
  request.set_revision(session.revision);
  request.mutable_scope()->set_cell(session.plan.block);
  std::string code;
  print_time("sharing: making a link", [&] { code = session.call<wire::MadeLink>(request).code(); });
  print_time("sharing: a guest's picture of one cell", [&] {
    SessionPlan plan = session.plan;
    plan.credential = fetch({plan.port}, {"POST", "/api/credential", {}, code}).body;
    Session guest(plan);
    rest_at(guest, guest.whole_dbu());
  });
}

void time_reloading(Session& session) {
  rest_at(session, session.plan.close_dbu);
  print_time("reload: file to sharp picture", [&] {
    std::filesystem::rename(session.plan.replacement, session.plan.served);
    session.await_layout();
    session.send_show();
    session.await_sharp();
  });
}

void time_comparing(Session& session) {
  rest_at(session, session.whole_dbu());
  wire::ComparisonNews news;
  print_time("compare: with the revision before", [&] {
    wire::CompareRequest request;
    request.mutable_comparison()->set_other("previous");
    session.call<wire::CompareAccepted>(request);
    while (!news.has_result()) {
      news = session.next_event<wire::ComparisonNews>();
      if (!news.failure().empty()) throw std::runtime_error(news.failure());
    }
  });
  for (const uint32_t id : {news.result().added(), news.result().removed()}) {
    wire::Highlight& highlight = *session.show.add_highlights();
    highlight.set_id(id);
    highlight.set_color(0xffffff);
  }
  print_change("compare: drawing the differences", session);
}

}  // namespace

SessionJobs picture_jobs() {
  return {{"open", time_opening},     {"frames", time_frames},    {"3d", time_3d},
          {"layers", time_layers},    {"hiding", time_hiding},    {"sharing", time_sharing},
          {"reload", time_reloading}, {"compare", time_comparing}};
}

}  // namespace diecast
