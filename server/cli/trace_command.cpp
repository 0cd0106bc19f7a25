#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <boost/algorithm/string/predicate.hpp>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "layout/demo/gds_writer.h"
#include "layout/error.h"
#include "layout/query/layout_index.h"
#include "layout/query/search.h"
#include "layout/text.h"
#include "layout/trace/tracer.h"
#include "server/base/arguments.h"
#include "server/base/terminal.h"
#include "server/chip/open_chip.h"
#include "server/cli/gds_output.h"

namespace diecast {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kIncomplete = 3;  ///< An exit status.

/// One end, as it was typed.
struct End {
  std::string point_option;
  std::string layer_option;
  std::string point;
  std::string layer;
};

struct TraceJob {
  ChipOptions chip_options;
  End start{"--at", "--layer"};
  End goal{"--to", "--to-layer"};
  uint64_t most_shapes = TraceOptions::kDefaultMostShapes;
  std::string output;
  bool json = false;
  std::unique_ptr<const Chip> chip;  ///< Kept here so that the process ends without taking it apart.
};

/// Takes numbers, or the name of a conductor.
std::vector<LayerIndex> layers_named(const End& end, const Layout& layout, const Tracer& tracer) {
  if (end.layer.empty()) return {};
  const std::vector<Conductor>& conductors = tracer.conductors();
  const auto named =
      std::ranges::find_if(conductors, [&](const auto& one) { return boost::iequals(one.name, end.layer); });
  std::vector<LayerIndex> layers;
  try {
    layers =
        (named == conductors.end() ? parse_layer_expression(end.layer) : named->expression).added_layers_in(layout);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", end.layer_option, error.what()));
  }
  if (!layers.empty()) return layers;
  std::vector<std::string> present;
  for (const Conductor& conductor : conductors) {
    if (!conductor.expression.added_layers_in(layout).empty()) present.push_back(conductor.name);
  }
  throw InputError(fmt::format("{} {}: the layout has no such layer; give layer/datatype, or one of {}",
                               end.layer_option, displayable(end.layer), fmt::join(present, ", ")));
}

/// Whatever does not start like a number or a bracket.
bool is_label(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t");
  return first != std::string::npos && std::string_view("0123456789+-.,;([{").find(text[first]) == std::string::npos;
}

Probe probe_at_label(const End& end, const Chip& chip) {
  const LayoutIndex& index = chip.index();
  const query::NameIndex& names = index.names({});
  const query::Census census(chip.layout, index.graph({}), chip.top_to_draw());
  constexpr size_t kMostTried = 1000;
  query::SearchQuery wanted{.text = end.point, .kinds = 0, .limit = kMostTried};
  wanted.kinds.set(static_cast<size_t>(query::NameKind::kLabel));
  const std::vector<uint32_t> found = query::search(names, census, wanted, {}).ids;
  std::vector<uint32_t> ids = found;  // Highest first.
  std::erase_if(ids, [&](uint32_t id) { return names.folded_text(id) != query::folded(end.point); });
  const auto is_spelt_so = [&](uint32_t id) { return names.shown_text(id) == end.point; };
  if (std::ranges::any_of(ids, is_spelt_so)) std::erase_if(ids, std::not_fn(is_spelt_so));
  const std::string option = fmt::format("{} {}", end.point_option, in_quotes(end.point));
  if (ids.empty()) {
    throw InputError(fmt::format("{}: the layout has no such label; give one{}, or x,y in micrometres", option,
                                 found.empty() ? "" : " such as " + in_quotes(names.shown_text(found[0]))));
  }
  double uses = 0;
  for (const uint32_t id : ids) uses += query::occurrence_count(names[id], census);
  if (census.depth(names[ids[0]].cell) > 0 && uses > 1) {
    throw InputError(
        fmt::format("{}: only placed cells have this label, in {:.0f} places; give x,y, or choose one "
                    "of those cells with --top",
                    option, uses));
  }
  const query::Occurrence label = query::occurrence_of_name(chip.layout, names, census, ids[0], 0, {});
  return {label.bounds.centre(), {label.layer}};
}

Probe probe_at(const End& end, const Chip& chip, const Tracer& tracer) {
  const Layout& layout = chip.layout;
  if (is_label(end.point)) {
    const Probe label = probe_at_label(end, chip);
    return {label.at, end.layer.empty() ? label.layers : layers_named(end, layout, tracer)};
  }
  const auto [x_um, y_um] = parse_point_um(end.point_option, end.point);
  return {{x_um / layout.dbu_um, y_um / layout.dbu_um}, layers_named(end, layout, tracer)};
}

/// Turns results into JSON, in micrometres.
struct Report {
  const Layout& layout;
  const Tracer& tracer;

  [[nodiscard]] double um(double dbu) const { return tidy(dbu * layout.dbu_um); }
  [[nodiscard]] Json of(query::Xy point) const { return {um(point.x), um(point.y)}; }
  [[nodiscard]] Json of(const query::Area& box) const {
    return box.empty() ? Json() : Json{um(box.x0), um(box.y0), um(box.x1), um(box.y1)};
  }
  [[nodiscard]] Json row(LayerIndex layer, const Json& rest) const {
    Json all = {{"layer", layout.layers[layer].layer}, {"datatype", layout.layers[layer].datatype}};
    all.update(rest);
    return all;
  }

  [[nodiscard]] Json of(const Net& net) const {
    Json json = {{"name", net.names.empty() ? Json() : Json(net.name())},
                 {"names", net.names},
                 {"labels", Json::array()},
                 {"bbox_um", of(net.bounds)},
                 {"layers", Json::array()},
                 {"complete", net.complete},
                 {"shapes", net.shapes},
                 {"text_count", net.label_count},
                 {"texts", Json::array()}};
    for (const NetLayer& layer : net.layers) {
      json["layers"].push_back(row(layer.layer, {{"name", tracer.conductors()[layer.conductor].name},
                                                 {"area_um2", tidy(layer.area_um2)},
                                                 {"shapes", layer.shapes}}));
    }
    std::set<std::string_view> listed;
    for (const NetLabel& label : net.labels) {
      if (listed.insert(label.text).second) json["labels"].push_back(label.text);
      json["texts"].push_back(
          row(label.layer,
              {{"text", label.text}, {"depth", label.depth}, {"instance", label.instance}, {"at_um", of(label.at)}}));
    }
    return json;
  }

  [[nodiscard]] Json of(const NetPath& path) const {
    const bool decided = path.outcome != NetPath::Outcome::kUndecided;
    Json json = {{"connected", decided ? Json(path.outcome == NetPath::Outcome::kConnected) : Json()},
                 {"complete", decided},
                 {"length_um", um(path.length_dbu)},
                 {"bbox_um", of(path.bounds)},
                 {"legs", Json::array()}};
    for (const PathLeg& leg : path.legs) {
      Json points = Json::array();
      for (const query::Xy point : leg.points) points.push_back(of(point));
      json["legs"].push_back(
          row(leg.layer,
              {{"name", tracer.conductors()[leg.conductor].name}, {"instance", leg.instance}, {"points_um", points}}));
    }
    return json;
  }
};

std::string text_in(const Json& value) {
  return value.get<std::string>();
}

std::string numbers_in(const Json& list) {
  return fmt::format("{:.10g}", fmt::join(list.get<std::vector<double>>(), ","));
}

std::string layer_in(const Json& row) {
  return fmt::format("{:<12} {:<8}", text_in(row["name"]), row["layer"].dump() + "/" + row["datatype"].dump());
}

void print_net(const Net& net, const Json& json) {
  constexpr size_t kMostListed = 20;
  fmt::print("Net      {}{}\n", net.names.empty() ? "without a label" : net.name(),
             net.complete ? "" : " (INCOMPLETE)");
  if (net.names.size() > 1) {
    const auto others = std::span(net.names).subspan(1, std::min(net.names.size() - 1, kMostListed));
    fmt::print("Note     {}: {}{}\n",
               net.names_clash ? "also labelled, in the same cell" : "named after a pin; it also joins",
               fmt::join(others, ", "), others.size() + 1 < net.names.size() ? ", ..." : "");
    if (net.names_clash)
      fmt::print("         if that is a short, --to with the other label shows the way through it\n");
  }
  if (!net.bounds.empty()) fmt::print("Bounds   {}\n", numbers_in(json["bbox_um"]));
  fmt::print("\n{:<21} {:>14} {:>10}\n", "Layer", "Area um2", "Shapes");
  for (const Json& row : json["layers"]) {
    fmt::print("{} {:>14.4f} {:>10}\n", layer_in(row), row["area_um2"].get<double>(), row["shapes"].dump());
  }
  if (net.labels.empty()) return;
  fmt::print("\n{:<21} {:<23} {}\n", "Label", "At", "Pin of");
  for (size_t i = 0; i < std::min(net.labels.size(), kMostListed); ++i) {
    const NetLabel& label = net.labels[i];
    fmt::print("{:<21} {:<{}}{}\n", label.text, numbers_in(json["texts"][i]["at_um"]), label.depth == 0 ? 1 : 24,
               label.instance);
  }
  if (net.label_count > kMostListed) fmt::print("and {} more\n", net.label_count - kMostListed);
}

void print_path(const NetPath& path, const Json& json) {
  if (path.outcome == NetPath::Outcome::kSeparate) return fmt::print("Not connected\n");
  if (path.outcome == NetPath::Outcome::kUndecided) return fmt::print("Undecided (INCOMPLETE)\n");
  fmt::print("Connected by a path of {:.3f} um\n\n{:<21} {:<23} {:<23} {}\n", json["length_um"].get<double>(), "Layer",
             "From", "To", "In");
  for (const Json& leg : json["legs"]) {
    const std::string instance = text_in(leg["instance"]);
    fmt::print("{} {:<23} {:<{}}{}\n", layer_in(leg), numbers_in(leg["points_um"].front()),
               numbers_in(leg["points_um"].back()), instance.empty() ? 1 : 24, instance);
  }
}

int run_trace(TraceJob& job) {
  const bool wants_path = !job.goal.point.empty();
  // Before the wait for a large file.
  if (!is_label(job.start.point)) parse_point_um(job.start.point_option, job.start.point);
  if (wants_path && !is_label(job.goal.point)) parse_point_um(job.goal.point_option, job.goal.point);
  if (!wants_path && !job.goal.layer.empty()) throw InputError("--to-layer needs --to");
  if (job.most_shapes == 0) throw InputError("--max-shapes must be at least 1");
  if (!job.output.empty()) check_gds_output(job.output, job.chip_options.file);

  job.chip = read_chip(job.chip_options);
  const Chip& chip = *job.chip;
  if (chip.technology->connectivity.empty()) {
    throw InputError(
        fmt::format("{}: nothing says which layers conduct; give a KLayout technology file with --lyt", chip.name));
  }
  const Tracer tracer(chip.index(), chip.top_to_draw(), chip.technology->connectivity);
  const Probe start = probe_at(job.start, chip, tracer);
  std::optional<ProgressLine> line(std::in_place);
  const TraceOptions options{.most_shapes = job.most_shapes, .progress = [&](uint64_t shapes) {
                               line->show("tracing",
                                          static_cast<double>(shapes) / static_cast<double>(job.most_shapes));
                             }};
  const auto show = [&](const auto& result, const auto& print_text) {
    line.reset();
    if (!job.output.empty() && result.drawing) write_gds(*result.drawing, job.output);
    const Json json = Report{chip.layout, tracer}.of(result);
    if (job.json) {
      fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
    } else {
      print_text(result, json);
    }
    if (json["complete"] == true) return;
    spdlog::warn("the trace is incomplete: it ended at the limit of {} shapes, which --max-shapes raises",
                 job.most_shapes);
  };
  if (!wants_path) {
    const Net net = tracer.trace(start, options);
    show(net, print_net);
    return net.complete ? 0 : kIncomplete;
  }
  const NetPath path = tracer.connect(start, probe_at(job.goal, chip, tracer), options);
  show(path, print_path);
  return path.outcome == NetPath::Outcome::kConnected  ? 0
         : path.outcome == NetPath::Outcome::kSeparate ? 1
                                                       : kIncomplete;
}

}  // namespace

Command trace_command() {
  const auto job = std::make_shared<TraceJob>();
  return {"trace", "Follow the net at a point through vias and hierarchy, or find a path between two points",
          join_options({{"--at", "x,y", "A point on the net, or one of its labels", &job->start.point, true},
                        {"--layer", "L/D", "Its layer, by numbers or name; by default the highest conductor there",
                         &job->start.layer},
                        {"--to", "x,y", "Find a path to this point or label. Exit 0 connected, 1 not, 3 undecided",
                         &job->goal.point},
                        {"--to-layer", "L/D", "The layer of that point", &job->goal.layer},
                        {"--max-shapes", "N", "End here, incomplete, with exit status 3", &job->most_shapes},
                        {"-o,--output", "OUT.gds", "Also write the net or the path as a layout", &job->output},
                        {"--json", "", "Print JSON", &job->json}},
                       reading_options(job->chip_options, true)),
          [job] { return run_trace(*job); }};
}

}  // namespace diecast
