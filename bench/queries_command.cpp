#include <fmt/ranges.h>
#include <malloc.h>

#include <chrono>
#include <map>

#include "bench/commands.h"
#include "layout/query/name_index.h"
#include "layout/query/snap.h"
#include "protocol/query.pb.h"
#include "server/bench/figures.h"
#include "server/bench/local_server.h"
#include "server/bench/viewer_client.h"
#include "server/chip/dense_spot.h"
#include "server/styles/subject.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

using query::Area;
using query::Xy;

constexpr Xy kScreenPx{1920, 1080};
constexpr double kReachPx = 8;

struct Options {
  ChipOptions chip;
  uint32_t rounds = 10;
  bool density = false;
  bool json = false;
};

double milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double allocated_mb() {
  return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6;
}

void set(wire::XyDbu* out, Xy point) {
  out->set_x(point.x);
  out->set_y(point.y);
}

void set(wire::Bounds* out, const Area& box) {
  out->set_x0(box.x0);
  out->set_y0(box.y0);
  out->set_x1(box.x1);
  out->set_y1(box.y1);
}

/// Makes each call on the server alone, from bytes to bytes, and then through the socket.
class Timer {
public:
  explicit Timer(const Chip& chip) : server_({}) {
    server_.lobby.open(chip, {});
    client_.emplace(server_.endpoint, server_.layout_id(), server_.credential, false);
    client_->revision = server_.lobby.room().revision()->number;
    caller_ = {.revision = server_.lobby.room().revision(), .progress = [](double /*fraction*/) {}};
    limit_depth(kNone);
  }

  void limit_depth(uint32_t depth) {
    Subject subject = default_subject(caller_.chip());
    subject.filter.max_depth = depth;
    caller_.subject = std::make_shared<const Subject>(subject);
  }

  void time_alone(const std::string& name, const google::protobuf::MessageLite& request) {
    const Routes::Route& route = server_.lobby.room().routes.table().at(request.GetTypeName());
    Times& times = times_[name];
    times.alone_ms.push_back(milliseconds([&] {
      times.most_bytes = std::max(times.most_bytes, route.answer(caller_, request.SerializeAsString()).size());
    }));
  }

  void time(const std::string& name, const google::protobuf::MessageLite& request) {
    time_alone(name, request);
    times_[name].socket_ms.push_back(milliseconds([&] { client_->await_answer(client_->start_call(request)); }));
  }

  /// Each line is a member of a JSON object.
  [[nodiscard]] std::vector<std::string> report() const {
    std::vector<std::string> lines;
    for (const auto& [name, times] : times_) {
      const std::string socket = times.socket_ms.empty() ? ""
                                                         : fmt::format(R"("socket_p95_ms": {:.2f}, )",
                                                                       percentile(times.socket_ms, 0.95).value_or(0));
      lines.push_back(fmt::format(
          R"("{}": {{"calls": {}, "p50_ms": {:.2f}, "p95_ms": {:.2f}, "worst_ms": {:.2f}, {}"most_bytes": {}}})", name,
          times.alone_ms.size(), percentile(times.alone_ms, 0.5).value_or(0),
          percentile(times.alone_ms, 0.95).value_or(0), percentile(times.alone_ms, 1).value_or(0), socket,
          times.most_bytes));
    }
    return lines;
  }

private:
  struct Times {
    std::vector<double> alone_ms;
    std::vector<double> socket_ms;
    size_t most_bytes = 0;
  };

  LocalServer server_;
  std::optional<ViewerClient> client_;
  Caller caller_;
  std::map<std::string, Times> times_;
};

void time_view(Timer& timer, Xy at, double dbu_per_px) {
  wire::PickRequest pick;
  set(pick.mutable_at_dbu(), at);
  pick.set_reach_dbu(kReachPx * dbu_per_px);
  pick.set_labels(true);
  timer.time("pick", pick);

  wire::SnapRequest snap;
  set(snap.mutable_at_dbu(), at);
  snap.set_reach_dbu(kReachPx * dbu_per_px);
  timer.time("snap", snap);
  set(snap.mutable_anchor_dbu(), at);
  set(snap.mutable_direction(), {1, 1});
  timer.time("snap_along", snap);

  wire::SpanRequest span;
  set(span.mutable_at_dbu(), at);
  span.set_range_dbu(length(kScreenPx) * dbu_per_px);
  timer.time("span", span);

  wire::LabelsRequest labels;
  set(labels.mutable_view()->mutable_box_dbu(), Area::at(at).grown(kScreenPx * (dbu_per_px / 2)));
  labels.mutable_view()->set_dbu_per_px(dbu_per_px);
  timer.time("labels", labels);
  labels.set_instance_names(true);
  timer.time("labels_and_instances", labels);
}

/// What a session asks for less often: the placements of one cell, outlines, and a density.
void time_extras(Timer& timer, Xy at, double dbu_per_px, CellIndex cell, uint32_t depth) {
  wire::PlacementsRequest placements;
  set(placements.mutable_view()->mutable_box_dbu(), Area::at(at).grown(kScreenPx * (dbu_per_px / 2)));
  placements.mutable_view()->set_dbu_per_px(dbu_per_px);
  placements.set_cell(cell);
  timer.time("placements", placements);

  wire::OutlinesRequest outlines;
  *outlines.mutable_view() = placements.view();
  timer.limit_depth(depth);
  timer.time_alone("outlines", outlines);
  timer.limit_depth(kNone);

  wire::DensityRequest density;
  set(density.mutable_box_dbu(), Area::at(at).grown(Xy{200, 200} * dbu_per_px));
  density.set_quick(true);
  timer.time_alone("quick_density", density);
}

/// Types the starts of names that the layout has, letter by letter, and then makes globs of them.
void time_searches(Timer& timer, const query::NameIndex& names, Dice& dice, uint32_t rounds) {
  wire::SearchRequest search;
  for (uint32_t round = 0; round < rounds; ++round) {
    std::string name(names.folded_text(dice.between(0, static_cast<int32_t>(names.size()) - 1)).substr(0, 6));
    std::erase_if(name, [](char letter) { return (letter & 0x80) != 0; });
    for (size_t typed = 1; typed <= name.size(); ++typed) {
      search.set_text(name.substr(0, typed));
      timer.time("search", search);
    }
    search.set_text("*" + name.substr(0, 2) + "*?");
    timer.time("search_glob", search);
  }
}

int time_queries(const Options& options) {
  const auto chip = open_chip(options.chip);
  const CellIndex top = chip->top_to_draw();
  const double before_mb = allocated_mb();
  std::vector<std::string> lines = {
      fmt::format(R"("index_ms": {:.0f})", milliseconds([&] { chip->index().warm({}); }))};
  lines.push_back(fmt::format(R"("index_mb": {:.1f})", allocated_mb() - before_mb));

  Timer timer(*chip);
  Dice dice(1);
  const Area whole = query::footprint(chip->layout.cells[top]).grown({1, 1});
  const query::Selection all{chip->index(), top, {}, pickable_layers(*chip, default_subject(*chip))};
  const Step dense = find_dense_spot(chip->layout, top);
  const double finest = 0.001 / chip->layout.dbu_um;
  for (double scale = std::max({finest, whole.width() / kScreenPx.x, whole.height() / kScreenPx.y}); scale >= finest;
       scale /= 2) {
    for (uint32_t round = 0; round < std::max(1U, options.rounds); ++round) {
      // Half are around the densest spot, and half on the shape nearest to a random point.
      Xy at = Xy{dense.x, dense.y} + Xy{dice.fraction() - 0.5, dice.fraction() - 0.5} * (200 * scale);
      if (round % 2 == 1) {
        at = {std::lerp(whole.x0, whole.x1, dice.fraction()), std::lerp(whole.y0, whole.y1, dice.fraction())};
        if (const auto snapped = snap(all, at, whole.longer_side() / 100, {})) at = snapped->at;
      }
      time_view(timer, at, scale);
      const CellIndex cell = dice.between(0, static_cast<int32_t>(chip->layout.cells.size()) - 1);
      if (round < 2) time_extras(timer, at, scale, cell, dice.between(0, 2));
    }
  }
  time_searches(timer, chip->index().names({}), dice, options.rounds);
  if (options.density) {
    wire::DensityRequest density;
    set(density.mutable_box_dbu(), whole);
    timer.time_alone("whole_density", density);
  }

  std::ranges::copy(timer.report(), std::back_inserter(lines));
  fmt::print(fmt::runtime(options.json ? "{{\n{}\n}}\n" : "{}\n"), fmt::join(lines, options.json ? ",\n" : "\n"));
  return 0;
}

}  // namespace

Command queries_command() {
  const auto options = std::make_shared<Options>();
  return {"queries", "Time each query at every zoom, on the server alone and through its socket",
          join_options(chip_options(options->chip, true),
                       {{"--rounds", "N", "Views at each zoom, and names to search for", &options->rounds},
                        {"--density", "", "Also time the exact density of the whole chip", &options->density},
                        {"--json", "", "Print one JSON object", &options->json}}),
          [options] { return time_queries(*options); }};
}

}  // namespace diecast
