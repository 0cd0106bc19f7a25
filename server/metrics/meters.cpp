#include "server/metrics/meters.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <array>

namespace diecast {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Histogram;

struct Meters {
  Family<Counter>& counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }

  Family<Histogram>& histograms(const std::string& name, const std::string& help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  /// A piece's, then a frame's.
  static std::array<Counter*, 2> by_kind(Family<Counter>& family) {
    return {&family.Add({{"kind", "piece"}}), &family.Add({{"kind", "frame"}})};
  }

  /// Two bounds are the periods of 60 and 30 frames a second.
  Histogram& step(const std::string& name) {
    const Histogram::BucketBoundaries bounds_s = {0.001, 0.002, 0.004, 0.008, 0.0167, 0.0334, 0.1, 0.25, 1, 5};
    return frames.Add({{"step", name}}, bounds_s);
  }

  Histogram* lane(const std::string& name) {
    const Histogram::BucketBoundaries bounds_s = {0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 25, 100};
    return &calls.Add({{"lane", name}}, bounds_s);
  }

  prometheus::Registry registry;
  const std::array<Counter*, 2> pictures = by_kind(
      counters("diecast_pictures_sent_total", "Moving frames, and pieces of settled pictures, sent to viewers."));
  const std::array<Counter*, 2> bytes = by_kind(counters("diecast_picture_bytes_sent_total", "Their sizes."));
  Family<Histogram>& frames = histograms("diecast_frame_seconds", "Time to draw and to encode a moving frame.");
  Histogram& drawing = step("draw");
  Histogram& encoding = step("encode");
  Family<Histogram>& calls = histograms("diecast_call_seconds", "Time from a call's arrival to its answer.");
  /// In the order of `Lane`, whose first takes no time.
  const std::array<Histogram*, 3> lanes = {lane("query"), lane("store"), lane("long")};
  Family<Counter>& answers = counters("diecast_http_responses_total", "Answers to HTTP requests.");
};

Meters& meters() {
  static auto* const of_the_process = new Meters();  // Never destroyed, since threads may outlast `main`.
  return *of_the_process;
}

}  // namespace

void count_picture(bool frame, size_t bytes) {
  meters().pictures.at(frame ? 1 : 0)->Increment();
  meters().bytes.at(frame ? 1 : 0)->Increment(static_cast<double>(bytes));
}

void time_frame(double draw_s, double encode_s) {
  meters().drawing.Observe(draw_s);
  meters().encoding.Observe(encode_s);
}

void time_call(Lane lane, double seconds) {
  meters().lanes.at(static_cast<size_t>(lane) - 1)->Observe(seconds);
}

void count_answer(const std::string& route, unsigned status) {
  meters().answers.Add({{"route", route.empty() ? "other" : route}, {"status", std::to_string(status)}}).Increment();
}

std::vector<prometheus::MetricFamily> read_meters() {
  return meters().registry.Collect();
}

}  // namespace diecast
