#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "layout/markers/marker_text.h"
#include "layout/markers/read_markers.h"
#include "layout/text.h"
#include "server/base/command.h"

namespace diecast {
namespace {

struct MarkersJob {
  std::string file;
  bool json = false;
};

struct RuleCount {
  uint64_t count = 0;
  uint64_t waived = 0;
};

std::vector<RuleCount> count_by_rule(const MarkerSet& set) {
  std::vector<RuleCount> counts(set.rules.size());
  for (const Marker& marker : set.markers) {
    ++counts[marker.rule].count;
    if (marker.waived) ++counts[marker.rule].waived;
  }
  return counts;
}

void print_json(const MarkerSet& set) {
  using Json = nlohmann::ordered_json;
  Json json = {{"top", displayable(set.top_cell)},
               {"count", set.markers.size()},
               {"rules", Json::array()},
               {"warnings", set.warnings}};
  for (uint32_t rule = 0; const auto& [count, waived] : count_by_rule(set)) {
    json["rules"].push_back({{"name", displayable(set.rule_path(rule))},
                             {"count", count},
                             {"waived", waived},
                             {"description", displayable_lines(set.rules[rule].description)}});
    ++rule;
  }
  fmt::print("{}\n", json.dump(2, ' ', true));
}

void print_text(const MarkerSet& set) {
  const std::vector<RuleCount> counts = count_by_rule(set);
  if (!set.top_cell.empty()) fmt::print("{:<11}{}\n", "Top cell", displayable(set.top_cell));
  fmt::print("{:<11}{}\n", "Markers", set.markers.size());
  fmt::print("{:<11}{}, of which {} have no markers\n", "Rules", counts.size(),
             std::ranges::count(counts, 0U, &RuleCount::count));
  for (const std::string& warning : set.warnings) fmt::print("{:<11}{}\n", "Warning", warning);
  if (!set.markers.empty()) fmt::print("\n{:>9}{:>9}  {}\n", "Markers", "Waived", "Rule");
  for (uint32_t rule = 0; rule < counts.size(); ++rule) {
    if (counts[rule].count == 0) continue;
    const std::string_view gist = gist_of(set.rules[rule].description);
    fmt::print("{:>9}{:>9}  {}{}{}\n", counts[rule].count, counts[rule].waived, displayable(set.rule_path(rule)),
               gist.empty() ? "" : "  ", displayable(gist));
  }
}

}  // namespace

Command markers_command() {
  const auto job = std::make_shared<MarkersJob>();
  return {"markers",
          "Count the markers of a KLayout .lyrdb or of Calibre ASCII results, by rule",
          {{"file", "FILE", "The marker file, plain or gzipped", &job->file, true},
           {"--json", "", "Print JSON", &job->json}},
          [job] {
            MarkerSet set = read_markers(job->file);
            sort_markers(set);
            (job->json ? print_json : print_text)(set);
            return 0;
          }};
}

}  // namespace diecast
