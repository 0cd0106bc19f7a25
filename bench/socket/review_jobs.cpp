#include <fmt/core.h>

#include <fstream>
#include <iterator>

#include "bench/socket/session.h"
#include "protocol/markers.pb.h"
#include "protocol/review.pb.h"
#include "protocol/style.pb.h"

namespace diecast {
namespace {

wire::BoxUm in_um(const Window& window_dbu, double dbu_um) {
  wire::BoxUm box;
  box.set_x0(window_dbu.x0 * dbu_um);
  box.set_y0(window_dbu.y0 * dbu_um);
  box.set_x1(window_dbu.x1 * dbu_um);
  box.set_y1(window_dbu.y1 * dbu_um);
  return box;
}

/// It leaves none behind, so that later jobs find what they would have found.
void time_markers(Session& session) {
  std::ifstream file(session.plan.markers, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const auto view = [&](const Window& window_dbu) {
    wire::MarkerViewRequest request;
    *request.mutable_box() = in_um(window_dbu, session.layout.dbu_um());
    request.set_um_per_px((request.box().x1() - request.box().x0()) / Session::kScreen.width_px);
    session.call<wire::MarkerView>(request);
  };
  uint64_t set = 0;
  print_time("markers: file to list", [&] {
    wire::AddMarkersRequest request;
    request.set_name("drc.results");
    request.set_file(session.upload(bytes));
    set = session.call<wire::MarkerId>(request).set();
    while (session.call<wire::MarkerSets>(wire::MarkerSetsRequest()).sets().at(0).loading()) {
      session.next_event<wire::MarkersChanged>();
    }
    view(session.plan.views_dbu.at(0));
  });
  print_time("markers: exporting", [&] {
    wire::ExportMarkersRequest request;
    request.set_set(set);
    session.download(session.call<wire::FileHandle>(request).file());
  });
  wire::RemoveMarkersRequest removal;
  removal.set_set(set);
  session.call<wire::MarkerId>(removal);
}

/// Boxes over each view, so that some hold the whole chip. It leaves none behind.
void time_comments(Session& session) {
  const std::vector<Window>& views = session.plan.views_dbu;
  const auto id = [](const char* kind, size_t run) { return fmt::format("{}{:08}", kind, run); };
  print_percentile("comments: posting, worst", 1, views.size(), [&](size_t run) {
    wire::NoteChange change;
    change.set_id(id("post", run));
    wire::NewNote& note = *change.mutable_create();
    note.set_kind(wire::Note::COMMENT);
    note.set_text("This strap is narrower than its neighbours.");
    note.mutable_view()->set_top_cell(session.layout.top_cells(0).name());
    note.mutable_figure()->set_kind(wire::NoteFigure::BOX);
    const wire::BoxUm box = in_um(views[run], session.layout.dbu_um());
    for (const double um : {box.x0(), box.y0(), box.x1(), box.y1()}) note.mutable_figure()->add_xy_um(um);
    session.call<wire::ReviewDone>(change);
  });
  for (size_t run = 0; run < views.size(); ++run) {
    wire::NoteChange change;
    change.set_id(id("remove", run));
    change.set_note(id("post", run));
    change.set_base(change.note());
    change.set_remove(true);
    session.call<wire::ReviewDone>(change);
  }
}

void time_reports(Session& session) {
  print_time("reports: 20 comments with pictures",
             [&] { session.download(session.call<wire::ReportFile>(wire::ReportRequest()).file()); });
}

void time_exports(Session& session) {
  wire::LypOutline outline;
  for (int row = 0; row < session.layout.rows_size(); ++row) {
    if (session.layout.rows(row).has_paint()) outline.add_entries()->set_row(row);
  }
  print_time("exports: layer styles", [&] {
    wire::WriteLypRequest request;
    request.set_file(session.upload(outline.SerializeAsString()));
    session.download(session.call<wire::FileHandle>(request).file());
  });
}

}  // namespace

SessionJobs review_jobs() {
  return {{"markers", time_markers}, {"comments", time_comments}, {"reports", time_reports}, {"exports", time_exports}};
}

}  // namespace diecast
