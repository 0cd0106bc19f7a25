#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <chrono>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/commands.h"
#include "layout/demo/gds_writer.h"
#include "layout/query/walk.h"
#include "layout/trace/tracer.h"
#include "server/chip/open_chip.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

using namespace query;
using Json = nlohmann::json;

constexpr double kSearchUm = 20;

struct Options {
  ChipOptions chip;
  std::string output;
  uint32_t seed = 1;
  uint32_t signals = 30;
  uint32_t clocks = 10;
  uint64_t most_shapes = 20'000;
};

class Sampler {
public:
  Sampler(const Chip& chip, const Options& options)
      : chip_(chip),
        options_(options),
        tracer_(chip.index(), chip.top_to_draw(), chip.technology->connectivity),
        dice_(options.seed) {}

  /// The nearest shape to a random point, on a random conductor.
  std::optional<Foothold> anywhere() {
    const std::vector<Conductor>& conductors = tracer_.conductors();
    const Conductor& conductor = conductors[dice_.between(0, static_cast<int32_t>(conductors.size()) - 1)];
    const std::vector<LayerIndex> layers = conductor.expression.added_layers_in(chip_.layout);
    if (layers.empty()) return std::nullopt;
    return tracer_.locate({random_point(), {layers[0]}, kSearchUm / chip_.layout.dbu_um});
  }

  /// A label "clk" near a random point: the clock pin of a flip-flop, of a block or of the chip.
  std::optional<Foothold> on_a_clock() {
    struct Finder final : Visitor {
      double rank(const query::Region& region) override { return region.area.meets(window) ? 0 : kSkip; }
      void visit(InstancePath path, const Element& element, LayerIndex layer) override {
        if (!boost::iequals(layout->cells[path.back().cell].texts[element.index].text, "clk")) return;
        found.push_back({placed_bounds(*layout, path.back(), element).centre(), {layer}});
      }
      const Layout* layout = nullptr;
      Area window;
      std::vector<Probe> found;
    } finder;
    finder.layout = &chip_.layout;
    finder.window = Area::at(random_point()).grown(Xy{kSearchUm, kSearchUm} * (1 / chip_.layout.dbu_um));
    Selection all{chip_.index(), chip_.top_to_draw()};
    for (LayerIndex layer = 0; layer < chip_.layout.layers.size(); ++layer) all.layers.push_back(layer);
    Pace pace({});
    walk_texts(all, finder, pace);
    if (finder.found.empty()) return std::nullopt;
    return tracer_.locate(finder.found[dice_.between(0, static_cast<int32_t>(finder.found.size()) - 1)]);
  }

  /// Times the first trace of so many different nets. Up to two that pass the limit are listed besides.
  void sample(const std::string& kind, uint32_t count, std::optional<Foothold> (Sampler::*choose)()) {
    constexpr uint32_t kTriesEach = 100;
    for (uint32_t tries = kTriesEach * count; tries > 0 && count > 0; --tries) {
      std::optional<Foothold> start = (this->*choose)();
      if (!start) continue;
      start->at = {std::round(start->at.x), std::round(start->at.y)};  // KLayout starts from whole units.
      const Probe probe{start->at, {start->layer}};
      const auto seen = [&](const Net& net) { return net.holds(*start); };
      if (!tracer_.locate(probe) || std::ranges::any_of(traced_, seen)) continue;
      const auto began = std::chrono::steady_clock::now();
      const Net& net = traced_.emplace_back(tracer_.trace(probe, {options_.most_shapes}));
      const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - began;
      if (net.complete) --count;
      if (net.complete || ++incomplete_ <= 2) list(kind, net, probe, taken.count());
    }
  }

  Json nets = Json::array();

private:
  Xy random_point() {
    const Area whole = Area::of(chip_.layout.cells[chip_.top_to_draw()].bounds);
    return {whole.x0 + dice_.fraction() * whole.width(), whole.y0 + dice_.fraction() * whole.height()};
  }

  void list(const std::string& kind, const Net& net, const Probe& probe, double ms) {
    const std::string file = fmt::format("{}/{}.gds", options_.output, nets.size());
    write_gds(*net.drawing, file);
    std::set<std::string> labels;
    for (const NetLabel& label : net.labels) labels.insert(label.text);
    Json areas = Json::array();
    for (const NetLayer& layer : net.layers) areas.push_back(layer.area_um2);
    const Layer& layer = chip_.layout.layers[probe.layers[0]];
    nets.push_back({{"kind", kind},
                    {"at_dbu", {probe.at.x, probe.at.y}},
                    {"layer", {layer.layer, layer.datatype}},
                    {"ms", ms},
                    {"shapes", net.shapes},
                    {"complete", net.complete},
                    {"labels", labels},
                    {"areas_um2", areas},
                    {"file", file}});
  }

  const Chip& chip_;
  const Options& options_;
  Tracer tracer_;
  Dice dice_;
  std::vector<Net> traced_;
  uint32_t incomplete_ = 0;
};

int trace_samples(const Options& options) {
  const std::unique_ptr<const Chip> chip = read_chip(options.chip);
  chip->index().warm({});  // As the server does once a layout has loaded.
  Sampler sampler(*chip, options);
  sampler.sample("clock", options.clocks, &Sampler::on_a_clock);
  sampler.sample("signal", options.signals, &Sampler::anywhere);
  const Json report = {{"top", chip->layout.cells[chip->top_to_draw()].name}, {"nets", sampler.nets}};
  fmt::print("{}\n", report.dump(-1, ' ', true, Json::error_handler_t::replace));
  return 0;
}

}  // namespace

Command trace_samples_command() {
  const auto options = std::make_shared<Options>();
  return {"trace", "Trace nets from seeded random points, and write each as a layout, for bench/trace",
          join_options(reading_options(options->chip, true),
                       {{"-o,--output", "DIR", "An existing folder for the nets", &options->output, true},
                        {"--seed", "N", "Chooses the points", &options->seed},
                        {"--signals", "N", "Nets from anywhere", &options->signals},
                        {"--clocks", "N", "Nets from clock pins", &options->clocks},
                        {"--max-shapes", "N", "A larger net counts as power", &options->most_shapes}}),
          [options] { return trace_samples(*options); }};
}

}  // namespace diecast
