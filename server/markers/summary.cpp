#include "server/markers/summary.h"

#include "layout/markers/marker_text.h"
#include "layout/text.h"
#include "server/markers/marker_desk.h"
#include "server/markers/marker_wire.h"

namespace diecast {
namespace {

void add_rule(MarkerSummary& summary, const ShownMarkers& shown, const MarkerLedger& ledger, MarkerRun run) {
  const MarkerSet& set = shown.catalog().set();
  MarkerSummary::Rule rule{displayable(set.rule_path(set.markers[run.first].rule)), run.end - run.first};
  std::map<std::pair<int64_t, std::string_view>, MarkerSummary::Waiver> waivers;
  for (MarkerIndex marker = run.first; marker < run.end; ++marker) {
    if (!shown.waived.has(marker)) continue;
    ++rule.waived;
    const std::optional<MarkerDecision> last = ledger.standing(shown.catalog().key_of(marker), true);
    const std::string_view in_file = last ? "" : set.text(set.markers[marker].comment);
    MarkerSummary::Waiver& waiver = waivers[{last ? last->serial : 0, in_file}];
    if (waiver.count++ > 0) continue;
    waiver = {rule.name, "", displayable_lines(in_file), 1};
    if (last) waiver = {rule.name, last->name, last->reason, 1, last->unix_ms / 1000};
  }
  summary.rules.push_back(rule);
  for (auto& [order, waiver] : waivers) summary.waivers.push_back(std::move(waiver));
}

MarkerSummary summarize(const ShownMarkers& shown, const MarkerLedger& ledger) {
  MarkerSummary summary{shown.file->name, shown.map ? shown.map->problem : shown.file->problem};
  if (!shown.file->catalog) return summary;
  for (const MarkerRun run : runs_by_rule(shown.catalog().set())) add_rule(summary, shown, ledger, run);
  return summary;
}

}  // namespace

std::vector<MarkerSummary> summarize_markers(MarkerDesk& desk, const std::shared_ptr<Seat>& seat) {
  std::vector<MarkerSummary> summaries;
  for (const auto& shown : desk.shelf_for(seat)) {
    summaries.push_back(summarize(*shown, desk.ledger()));
    if (shown->file->loading()) summaries.back().problem = "It was still being read.";
  }
  return summaries;
}

std::vector<MarkerSummary> summarize_markers(Database& database, const std::string& layout_id, const Layout& layout,
                                             const std::vector<std::string>& marker_files) {
  MarkerLedger ledger(layout_id);
  database.read([&](soci::session& sql) { ledger.catch_up(sql); });
  const std::vector<LedgerEntry> decisions = ledger.all_standing();

  std::vector<MarkerSummary> summaries;
  const auto add = [&](MarkerFile file) {
    const ShownMarkers shown = show_markers(std::make_shared<MarkerFile>(std::move(file)), layout, decisions);
    summaries.push_back(summarize(shown, ledger));
  };
  for (const std::string& path : marker_files) add(read_marker_file(path));
  const StoredMarkerFiles stored(database, layout_id);
  for (const MarkerFile& file : stored.list()) add(stored.read(file));
  return summaries;
}

}  // namespace diecast
