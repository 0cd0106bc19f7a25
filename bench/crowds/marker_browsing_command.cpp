#include <fmt/core.h>
#include <fmt/os.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <random>

#include "bench/commands.h"
#include "bench/crowds/preparing.h"
#include "layout/error.h"
#include "protocol/markers.pb.h"
#include "server/bench/figures.h"
#include "server/bench/local_server.h"
#include "server/bench/viewer_client.h"
#include "server/codec/h264_encoder.h"
#include "tests/support/layout_builder.h"

namespace diecast {
namespace {

constexpr int kRules = 50;
constexpr int kBlocks = 200;
constexpr int32_t kBlockDbu = 200'000;
constexpr int32_t kBlocksAcross = 45;
constexpr double kChipUm = kBlocksAcross * kBlockDbu / 1000.0;
constexpr int kSamples = 150;

struct BrowsingOptions {
  uint32_t markers = 1'000'000;
  std::string only;
  bool json = false;
};

struct Case {
  bool calibre = false;
  bool hierarchical = false;
  uint32_t markers = 0;

  [[nodiscard]] std::string name() const {
    return fmt::format("{}-{}-{}", calibre ? "calibre" : "lyrdb", hierarchical ? "hierarchical" : "flat", markers);
  }
};

/// Each block lies about ten times in the top cell, in any orientation.
std::shared_ptr<const Chip> chip_of_blocks() {
  LayoutBuilder builder;
  for (int block = 0; block < kBlocks; ++block) {
    builder.add_rect(builder.add_cell(), 0, {-kBlockDbu / 2, -kBlockDbu / 2, kBlockDbu / 2, kBlockDbu / 2});
  }
  for (int32_t site = 0; site < kBlocksAcross * kBlocksAcross; ++site) {
    const Point centre{(site % kBlocksAcross * kBlockDbu) + (kBlockDbu / 2),
                       (site / kBlocksAcross * kBlockDbu) + (kBlockDbu / 2)};
    builder.place(kTop, 1 + (site % kBlocks), centre, {site % 7 < 3, site % 11 % 4 * 90.0});
  }
  return chip_on_cpu(builder.finish());
}

void write_lyrdb_head(fmt::ostream& out) {
  out.print(
      "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<report-database>\n <top-cell>top</top-cell>\n <categories>\n");
  for (int rule = 0; rule < kRules; ++rule) out.print("  <category><name>rule.{}</name></category>\n", rule);
  out.print(" </categories>\n <cells>\n  <cell><name>top</name></cell>\n");
  for (int block = 1; block <= kBlocks; ++block) out.print("  <cell><name>cell{}</name></cell>\n", block);
  out.print(" </cells>\n <items>\n");
}

/// As the tools write them: polygons and edge pairs by turns, at random places, half of them in a tenth of the width.
void write_markers(const Case& made, const std::string& path) {
  fmt::ostream out = fmt::output_file(path, fmt::buffer_size = 1 << 20);
  std::mt19937 random(1);  // NOLINT(cert-msc*): the same file every time.
  if (made.calibre) {
    out.print("top 1000\n");
  } else {
    write_lyrdb_head(out);
  }
  for (uint64_t rule = 0; rule < kRules; ++rule) {
    const uint64_t count = ((rule + 1) * made.markers / kRules) - (rule * made.markers / kRules);
    if (made.calibre) out.print("rule.{0}\n{1} {1} 1 Jan 1 00:00:00 2020\nA rule\n", rule, count);
    for (uint64_t index = 1; index <= count; ++index) {
      const std::string cell = made.hierarchical ? fmt::format("cell{}", 1 + (random() % kBlocks)) : "top";
      const uint32_t reach =
          (made.hierarchical ? kBlockDbu / 2 : kBlockDbu * kBlocksAcross) / (random() % 2 == 0 ? 1 : 10);
      const auto x = static_cast<double>(random() % reach);
      const auto y = static_cast<double>(random() % reach);
      const double unit = made.calibre ? 1 : 1000;
      const std::array box = {x / unit, y / unit, (x + 140) / unit, (y + 600) / unit};
      const auto spell = [&](const char* form) {
        return fmt::format(fmt::runtime(form), box[0], box[1], box[2], box[3]);
      };
      const bool edges = index % 2 == 0;
      if (made.calibre) {
        out.print("{} {} {}\n{}{}", edges ? 'e' : 'p', index, edges ? 2 : 4,
                  made.hierarchical ? "CN " + cell + " c 1 0 0 1 0 0\n" : "",
                  spell(edges ? "{0} {1} {0} {3}\n{2} {3} {2} {1}\n" : "{0} {1}\n{2} {1}\n{2} {3}\n{0} {3}\n"));
      } else {
        out.print(
            "  <item>\n   <tags/>\n   <category>'rule.{}'</category>\n   <cell>{}</cell>\n"
            "   <visited>false</visited>\n   <multiplicity>1</multiplicity>\n   <image/>\n   <values>\n"
            "    <value>{}</value>\n   </values>\n  </item>\n",
            rule, cell,
            spell(edges ? "edge-pair: ({0},{1};{0},{3})|({2},{3};{2},{1})"
                        : "polygon: ({0},{1};{0},{3};{2},{3};{2},{1})"));
      }
    }
  }
  if (!made.calibre) out.print(" </items>\n</report-database>\n");
}

void reset_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

double peak_memory_mb() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

/// Times calls through the socket, as a page makes them.
class Browsing {
public:
  explicit Browsing(LocalServer& server) : client_(server.endpoint, server.layout_id(), server.credential) {
    await(client_, wire::ServerMessage::kLayout);
  }

  void await_markers(uint32_t count) {
    for (;; client_.next_event<wire::MarkersChanged>()) {
      set_ = client_.call<wire::MarkerSets>(wire::MarkerSetsRequest()).sets(0);
      if (!set_.loading()) break;
    }
    if (set_.count() != count || !set_.problem().empty())
      throw InputError("the markers did not load: " + set_.problem());
    view_around(kChipUm / 2, kChipUm / 2, kChipUm, {});
  }

  /// Each sample steps to a marker, visits it, looks at it from one of 14 heights, and lists a page anywhere in the
  /// open tree. With the filter on unvisited markers, every visit also changes what the view has to count.
  void browse(bool unvisited_only, Figures& figures) {
    wire::FindMarkerRequest step;
    step.set_step(1);
    step.mutable_filter()->set_unvisited(unvisited_only);
    wire::MarkerRowsRequest page = open_tree();
    *page.mutable_filter() = step.filter();
    std::map<std::string, std::vector<double>> times_ms;
    const auto timed = [&](const std::string& name, const auto& call) {
      const double start_s = now_s();
      auto answer = call();
      times_ms[name].push_back((now_s() - start_s) * 1000);
      return answer;
    };
    for (uint32_t sample = 0; sample < kSamples; ++sample) {
      const auto found = timed("step", [&] { return client_.call<wire::FoundMarker>(step); });
      *step.mutable_from() = found.shape().id();
      timed("visit", [&] { return decide(wire::DecideMarkersRequest::VISIT, step.from()); });
      const wire::BoxUm& box = found.shape().box();
      timed("view", [&] {
        return view_around(box.x0(), box.y0(), std::ldexp(2 * kChipUm, -static_cast<int>(sample % 14)), step.filter());
      });
      page.set_first(timed("page", [&] { return client_.call<wire::MarkerRows>(page); }).total() * uint64_t{sample} /
                     kSamples);
      if (set_.count() < 2 * kSamples) decide(wire::DecideMarkersRequest::UNVISIT, step.from());  // Or none is left.
    }
    for (const auto& [name, times] : times_ms) {
      if (unvisited_only && name != "view") continue;
      const std::string full_name = unvisited_only ? "filtered_" + name : name;
      figures.emplace_back(full_name + "_ms_p50", percentile(times, 0.5));
      figures.emplace_back(full_name + "_ms_p95", percentile(times, 0.95));
    }
  }

  double waive_all_ms() {
    wire::MarkerId all;
    all.set_set(set_.id());
    const double start_s = now_s();
    if (decide(wire::DecideMarkersRequest::WAIVE, all) != set_.count()) throw InputError("not all markers were waived");
    return (now_s() - start_s) * 1000;
  }

  size_t largest_view_bytes = 0;

private:
  wire::MarkerRowsRequest open_tree() {
    wire::MarkerRowsRequest request;
    request.set_count(120);
    for (int level = 0; level < 2; ++level) {  // Every rule, and then the first of the cells.
      const auto page = client_.call<wire::MarkerRows>(request);
      for (const wire::MarkerRow& row : page.rows()) *request.add_opened() = row.id();
    }
    return request;
  }

  bool view_around(double x_um, double y_um, double width_um, const wire::MarkerFilter& filter) {
    wire::MarkerViewRequest request;
    *request.mutable_filter() = filter;
    request.mutable_box()->set_x0(x_um - (width_um / 2));
    request.mutable_box()->set_x1(x_um + (width_um / 2));
    request.mutable_box()->set_y0(y_um - (width_um * 9 / 32));
    request.mutable_box()->set_y1(y_um + (width_um * 9 / 32));
    request.set_um_per_px(width_um / 1920);
    largest_view_bytes = std::max(largest_view_bytes, client_.call<wire::MarkerView>(request).ByteSizeLong());
    return true;
  }

  uint32_t decide(wire::DecideMarkersRequest::Decision decision, const wire::MarkerId& target) {
    wire::DecideMarkersRequest request;
    request.set_decision(decision);
    request.set_reason("A benchmark");
    *request.mutable_target() = target;
    *request.mutable_seen() = set_.stamp();
    return client_.call<wire::MarkersDecided>(request).count();
  }

  ViewerClient client_;
  wire::MarkerSetInfo set_;
};

Figures measure(const Case& made, const Chip& chip, const std::vector<EncoderRow>& encoders) {
  const LocalServer::Folder folder;
  const std::string path = folder.path / "markers";
  write_markers(made, path);
  Figures figures = {{"file_mb", static_cast<double>(std::filesystem::file_size(path)) / 1e6}};
  reset_peak_memory();
  const double start_s = now_s();
  LocalServer server({.lobby = {.marker_files = {path}}});
  server.lobby.open(chip, encoders);
  Browsing browsing(server);
  browsing.await_markers(made.markers);
  figures.emplace_back("load_s", now_s() - start_s);
  browsing.browse(false, figures);
  browsing.browse(true, figures);
  figures.emplace_back("largest_view_kb", static_cast<double>(browsing.largest_view_bytes) / 1000);
  figures.emplace_back("waive_all_ms", browsing.waive_all_ms());
  figures.emplace_back("peak_memory_mb", peak_memory_mb());
  return figures;
}

int run(const BrowsingOptions& options) {
  const std::shared_ptr<const Chip> chip = chip_of_blocks();
  const std::vector<EncoderRow> encoders = working_encoders(encoder_table());
  const char* separator = options.json ? "{" : "";
  for (const Case& made : {Case{false, false, 10},
                           {false, false, options.markers},
                           {false, true, options.markers},
                           {true, false, options.markers},
                           {true, true, options.markers}}) {
    if (made.name().find(options.only) == std::string::npos) continue;
    std::string body;
    for (const auto& [name, value] : measure(made, *chip, encoders)) {
      body += options.json ? fmt::format("{}\"{}\": {:.3f}", body.empty() ? "" : ", ", name, value.value())
                           : fmt::format("  {:<24}{:.3f}\n", name, value.value());
    }
    if (options.json) {
      fmt::print("{}\n  \"{}\": {{{}}}", std::exchange(separator, ","), made.name(), body);
    } else {
      fmt::print("{}\n{}", made.name(), body);
    }
  }
  if (options.json) fmt::print("{}\n}}\n", *separator == '{' ? separator : "");
  return 0;
}

}  // namespace

Command marker_browsing_command() {
  const auto options = std::make_shared<BrowsingOptions>();
  return {"marker-browsing",
          "Load and browse generated markers through a real server, from file to first view",
          {{"--markers", "N", "The markers of the large cases", &options->markers},
           {"--only", "TEXT", "Run the cases whose name holds this, such as calibre-flat", &options->only},
           {"--json", "", "Print JSON", &options->json}},
          [options] { return run(*options); }};
}

}  // namespace diecast
