#include <cmath>
#include <numbers>

#include "bench/socket/session.h"
#include "protocol/nets.pb.h"
#include "protocol/query.pb.h"
#include "protocol/section.pb.h"
#include "server/queries/wire_forms.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

using query::Area;
using query::write;
using query::Xy;

constexpr Xy kScreenPx{Session::kScreen.width_px, Session::kScreen.height_px};
constexpr double kReachPx = 8;

Area area_of(const Window& window) {
  return {window.x0, window.y0, window.x1, window.y1};
}

Xy anywhere_in(const Area& area, Dice& dice) {
  return {std::lerp(area.x0, area.x1, dice.fraction()), std::lerp(area.y0, area.y1, dice.fraction())};
}

/// A pointer in the middle of the screen.
struct Pointing {
  Xy at;
  double dbu_per_px = 0;

  template <class Request>
  [[nodiscard]] Request near() const {
    Request request;
    write(at, request.mutable_at_dbu());
    request.set_reach_dbu(kReachPx * dbu_per_px);
    return request;
  }

  template <class Request>
  [[nodiscard]] Request in_view() const {
    Request request;
    write(Area::at(at).grown(kScreenPx * (dbu_per_px / 2)), request.mutable_view()->mutable_box_dbu());
    request.mutable_view()->set_dbu_per_px(dbu_per_px);
    return request;
  }
};

/// Ten at every zoom: half around the densest spot, and half on the shape nearest to a random point.
std::vector<Pointing> pointings(Session& session) {
  Dice dice(1);
  const Area whole = area_of(session.whole_dbu());
  const Xy dense = area_of(session.plan.close_dbu).centre();
  std::vector<Pointing> found;
  for (const Window& view : session.plan.views_dbu) {
    const double scale = (view.x1 - view.x0) / kScreenPx.x;
    for (int pair = 0; pair < 5; ++pair) {
      found.push_back({anywhere_in(Area::at(dense).grown({100 * scale, 100 * scale}), dice), scale});
      const Pointing random{anywhere_in(whole, dice), whole.longer_side() / 100 / kReachPx};
      const auto snapped = session.call<wire::SnapAnswer>(random.near<wire::SnapRequest>());
      found.push_back({snapped.has_at_dbu() ? query::read_point(snapped.at_dbu()) : random.at, scale});
    }
  }
  return found;
}

template <class MakeRequest>
void print_everywhere(const std::string& title, Session& session, const MakeRequest& make_request) {
  const std::vector<Pointing> all = pointings(session);
  print_percentile(title, 0.95, all.size(),
                   [&](size_t run) { session.await_answer(session.start_call(make_request(all[run]))); });
}

void time_picks(Session& session) {
  print_everywhere("pick: p95", session, [](const Pointing& pointing) {
    auto request = pointing.near<wire::PickRequest>();
    request.set_labels(true);
    return request;
  });
}

void time_snaps(Session& session) {
  print_everywhere("snap: p95", session, [](const Pointing& pointing) { return pointing.near<wire::SnapRequest>(); });
  print_everywhere("snap: along a line, p95", session, [](const Pointing& pointing) {
    auto request = pointing.near<wire::SnapRequest>();
    write(pointing.at, request.mutable_anchor_dbu());
    write(Xy{1, 1}, request.mutable_direction());
    return request;
  });
}

void time_widths(Session& session) {
  print_everywhere("width: p95", session, [](const Pointing& pointing) {
    wire::SpanRequest request;
    write(pointing.at, request.mutable_at_dbu());
    request.set_range_dbu(length(kScreenPx) * pointing.dbu_per_px);
    return request;
  });
}

void time_labels(Session& session) {
  for (const bool names : {false, true}) {
    print_everywhere(names ? "labels: with instance names, p95" : "labels: p95", session,
                     [&](const Pointing& pointing) {
                       auto request = pointing.in_view<wire::LabelsRequest>();
                       request.set_instance_names(names);
                       return request;
                     });
  }
}

void time_densities(Session& session) {
  const auto measure = [&](const std::string& title, const Window& box, bool quick) {
    wire::DensityRequest request;
    write(area_of(box), request.mutable_box_dbu());
    request.set_quick(quick);
    print_time(title, [&] { session.call<wire::DensityAnswer>(request); });
  };
  measure("density: whole, estimated", session.whole_dbu(), true);
  measure("density: close, exact", session.plan.close_dbu, false);
  measure("density: whole, exact", session.whole_dbu(), false);
}

/// Opens the tree down to a leaf, again and again, by random branches.
void time_cells(Session& session) {
  Dice dice(1);
  std::vector<uint32_t> cells = {session.layout.top_cell()};
  print_percentile("cells: opening a branch, p95", 0.95, 40, [&](size_t /*run*/) {
    wire::ChildrenRequest request;
    request.set_cell(cells.back());
    const auto children = session.call<wire::ChildrenAnswer>(request).cells();
    cells.push_back(children.empty() ? cells[0] : children[dice.between(0, children.size() - 1)].cell());
  });
  print_percentile("cells: about one, p95", 0.95, cells.size(), [&](size_t run) {
    wire::DescribeCellRequest request;
    request.set_cell(cells[run]);
    session.call<wire::CellDescription>(request);
  });
  size_t turn = 0;
  print_everywhere("cells: its placements, p95", session, [&](const Pointing& pointing) {
    auto request = pointing.in_view<wire::PlacementsRequest>();
    request.set_cell(cells[++turn % cells.size()]);
    return request;
  });
  session.show.set_max_depth(2);
  session.send_show();
  print_everywhere("cells: outlines at depth 2, p95", session,
                   [](const Pointing& pointing) { return pointing.in_view<wire::OutlinesRequest>(); });
}

void time_searches(Session& session) {
  std::vector<std::string> typed;
  std::vector<std::string> globs;
  for (const std::string& word : session.plan.words) {
    for (size_t letters = 1; letters <= word.size(); ++letters) typed.push_back(word.substr(0, letters));
    globs.push_back("*" + word.substr(0, 2) + "*?");
  }
  const auto measure = [&](const std::string& title, const std::vector<std::string>& texts) {
    print_percentile(title, 0.95, texts.size(), [&](size_t run) {
      wire::SearchRequest request;
      request.set_text(texts[run]);
      session.call<wire::SearchAnswer>(request);
    });
  };
  measure("search: a keystroke, p95", typed);
  measure("search: a pattern, p95", globs);
}

wire::TraceRequest trace_from(const SessionPlan::NetStart& start) {
  wire::TraceRequest request;
  wire::NetProbe& probe = *request.mutable_from();
  write(Xy{start.at_dbu.x, start.at_dbu.y}, probe.mutable_at_dbu());
  probe.mutable_layer()->set_layer(start.layer);
  probe.mutable_layer()->set_datatype(start.datatype);
  return request;
}

void time_traces(Session& session) {
  const SessionPlan& plan = session.plan;
  uint32_t highlight = 0;
  print_percentile("trace: a signal net, median", 0.5, plan.signals.size(), [&](size_t run) {
    highlight = session.call<wire::TracedNet>(trace_from(plan.signals[run])).highlight();
  });
  session.move_to(session.whole_dbu());
  session.await_sharp();
  print_time("trace: drawing it", [&] {
    session.show.add_highlights()->set_id(highlight);
    session.send_show();
    session.await_sharp();
  });
  if (plan.supplies.empty()) return;
  wire::FullTraceRequest supply;
  *supply.mutable_trace() = trace_from(plan.supplies[0]);
  print_time("trace: a supply's first part", [&] { session.call<wire::TracedNet>(supply.trace()); });
  print_time("trace: a supply, up to the limit", [&] { session.call<wire::TracedNet>(supply); });
}

void time_sections(Session& session) {
  Dice dice(1);
  const auto measure = [&](const std::string& title, const Area& around, double length_dbu) {
    print_percentile(title, 0.95, 20, [&](size_t /*run*/) {
      const Xy middle = anywhere_in(around, dice);
      const double angle = dice.fraction() * std::numbers::pi;
      const Xy half = Xy{std::cos(angle), std::sin(angle)} * (length_dbu / 2);
      wire::SectionRequest request;
      write(middle - half, request.mutable_from_dbu());
      write(middle + half, request.mutable_to_dbu());
      session.call<wire::CrossSection>(request);
    });
  };
  const Area whole = area_of(session.whole_dbu());
  measure("section: 50 µm, p95", area_of(session.plan.close_dbu), 50 / session.layout.dbu_um());
  measure("section: across the chip, p95", whole, 2 * whole.longer_side());
}

}  // namespace

SessionJobs query_jobs() {
  return {{"pick", time_picks},      {"snap", time_snaps},        {"width", time_widths},
          {"labels", time_labels},   {"density", time_densities}, {"cells", time_cells},
          {"search", time_searches}, {"trace", time_traces},      {"section", time_sections}};
}

}  // namespace diecast
