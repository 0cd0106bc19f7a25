#include <set>

#include "layout/markers/marker_text.h"
#include "layout/text.h"
#include "server/base/call_error.h"
#include "server/markers/marker_answers.h"
#include "server/markers/marker_wire.h"

namespace diecast {
namespace {

constexpr uint32_t kMaxRows = 200;
constexpr size_t kMaxRowBytes = 200;

using Ids = std::set<std::pair<uint64_t, uint64_t>>;

Ids set_of(const google::protobuf::RepeatedPtrField<wire::MarkerId>& ids) {
  Ids result;
  for (const wire::MarkerId& id : ids) result.emplace(id.set(), id.key());
  return result;
}

/// Where a marker is in its cell, or else what it says.
void describe(const MarkerSet& set, const Marker& marker, wire::MarkerRow& row) {
  const query::Area box = bounds_of(set, marker);
  if (!box.empty()) {
    row.set_title(spell_um(box.centre().x) + ", " + spell_um(box.centre().y));
    if (const std::optional<double> distance_um = pair_distance_um(set, marker)) {
      row.set_detail(spell_um(*distance_um) + " apart");
    } else {
      row.set_detail(box.longer_side() == 0 ? "point" : spell_um(box.x1 - box.x0) + " × " + spell_um(box.y1 - box.y0));
    }
    return;
  }
  const std::span<const MarkerValue> values = set.values_of(marker);
  row.set_title(values.empty() ? "No position" : displayable_lines(gist_of(set.text(values[0].text)), kMaxRowBytes));
}

/// Goes through the rows of the open tree in order, and makes only those that were asked for.
class RowLister {
public:
  explicit RowLister(const wire::MarkerRowsRequest& request)
      : request_(request), opened_(set_of(request.opened())), closed_(set_of(request.closed())) {
    rows.set_first(request.first());
  }

  void list(const ShownMarkers& shown) {
    if (!shown.file->catalog) {
      if (wire::MarkerRow* row = next_row(shown, wire::MarkerRow::SET, 0, 0)) row->set_title(shown.file->name);
      return;
    }
    const Counts counts(shown, markers_passing(shown, request_.filter()));
    const bool open = !closed_.contains({shown.file->id, 0});
    if (wire::MarkerRow* row = next_row(shown, wire::MarkerRow::SET, 0, 0)) {
      row->set_title(shown.file->name);
      counts.fill(*row, run_of(shown, 0), open);
    }
    const std::vector<MarkerBranch>& branches = shown.catalog().branches();
    for (uint32_t index = 0; open && index < branches.size();) {
      index = list_branch(shown, counts, branches[index]) ? index + 1 : branches[index].after;
    }
  }

  wire::MarkerRows rows;

private:
  struct Counts {
    Counts(const ShownMarkers& shown, const MarkerBits& bits)
        : passing(bits), visited(both(bits, shown.visited)), waived(both(bits, shown.waived)), stamp(stamp_of(shown)) {}

    static MarkerBits both(MarkerBits bits, const MarkerBits& others) {
      bits.keep(others);
      return bits;
    }
    void fill(wire::MarkerRow& row, MarkerRun run, bool open) const {
      row.set_open(open);
      row.set_count(passing.within(run));
      row.set_visited(visited.within(run));
      row.set_waived(waived.within(run));
      *row.mutable_stamp() = stamp;
    }

    MarkerRanks passing;
    MarkerRanks visited;
    MarkerRanks waived;
    wire::MarkerStamp stamp;
  };

  /// Returns whether the branches below it are to be listed.
  bool list_branch(const ShownMarkers& shown, const Counts& counts, const MarkerBranch& branch) {
    const bool clean = branch.markers.first == branch.markers.end;
    if (clean ? !request_.clean_rules() : counts.passing.within(branch.markers) == 0) return false;
    const bool is_cell = branch.cell != kNone;
    const std::pair id(shown.file->id, branch.key);
    const bool alone = is_cell && shown.catalog().branches()[branch.parent].after == branch.parent + 2;
    const bool open = alone ? !closed_.contains(id) : opened_.contains(id);
    const auto kind = is_cell ? wire::MarkerRow::CELL : wire::MarkerRow::RULE;
    if (wire::MarkerRow* row = next_row(shown, kind, branch.key, branch.depth + 1)) {
      const MarkerSet& set = shown.catalog().set();
      row->set_title(displayable(is_cell ? set.cells[branch.cell].full_name() : set.rules[branch.rule].name));
      if (!is_cell) row->set_detail(displayable_lines(gist_of(set.rules[branch.rule].description), kMaxRowBytes));
      counts.fill(*row, branch.markers, open);
    }
    if (is_cell && open) list_markers(shown, counts, branch);
    return open;
  }

  void list_markers(const ShownMarkers& shown, const Counts& counts, const MarkerBranch& branch) {
    const MarkerCatalog& catalog = shown.catalog();
    const uint32_t first_row = rows.total();
    const uint32_t first_rank = counts.passing.before(branch.markers.first);
    const uint32_t end_row = first_row + counts.passing.within(branch.markers);
    rows.set_total(std::clamp(request_.first(), first_row, end_row));
    while (rows.total() < end_row) {
      const MarkerIndex marker = counts.passing.at(first_rank + rows.total() - first_row);
      wire::MarkerRow* row = next_row(shown, wire::MarkerRow::MARKER, catalog.key_of(marker), branch.depth + 2);
      if (row == nullptr) break;
      describe(catalog.set(), catalog.set().markers[marker], *row);
      counts.fill(*row, {marker, marker + 1}, false);
    }
    rows.set_total(end_row);
    const auto sought =
        request_.locate().set() == shown.file->id ? catalog.find(request_.locate().key()) : std::nullopt;
    if (sought && *sought >= branch.markers.first && *sought < branch.markers.end &&
        counts.passing.bits().has(*sought)) {
      rows.set_located(first_row + counts.passing.before(*sought) - first_rank);
    }
  }

  /// Counts a row, and returns it if it is wanted.
  wire::MarkerRow* next_row(const ShownMarkers& shown, wire::MarkerRow::Kind kind, uint64_t key, uint32_t depth) {
    const uint32_t position = rows.total();
    rows.set_total(position + 1);
    if (position < request_.first() || position - request_.first() >= request_.count()) return nullptr;
    wire::MarkerRow* row = rows.add_rows();
    row->set_kind(kind);
    row->set_depth(depth);
    *row->mutable_id() = marker_id(shown, key);
    return row;
  }

  const wire::MarkerRowsRequest& request_;
  Ids opened_;
  Ids closed_;
};

}  // namespace

wire::MarkerRows marker_rows(const MarkerShelf& shelf, const wire::MarkerRowsRequest& request) {
  if (request.count() > kMaxRows) throw CallError(CallError::kInvalid, "That is too many rows at once.");
  RowLister lister(request);
  for (const auto& shown : shelf) lister.list(*shown);
  return std::move(lister.rows);
}

}  // namespace diecast
