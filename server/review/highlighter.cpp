#include "server/review/highlighter.h"

#include <algorithm>
#include <array>

#include "layout/error.h"
#include "layout/find_layer.h"
#include "layout/text.h"
#include "layout/trace/tracer.h"
#include "renderer/style/color.h"
#include "server/base/call_error.h"
#include "server/compare/compared.h"
#include "server/steering/technology_wire.h"

namespace diecast {
namespace {

/// As the page has them on white: removed, added.
constexpr std::array<Color, 2> kDifferenceColors = {0xe86a00, 0x0a74e6};
constexpr Color kUsualNetColor = 0xffd83d;
/// Each picture may hold many nets, and a report many pictures.
constexpr uint64_t kMostShapesOfANet = 200'000;

Probe probe_at(const wire::NetSpot& spot, const Layout& layout) {
  Probe probe{{spot.at().x() / layout.dbu_um, spot.at().y() / layout.dbu_um}, {}, 1};
  if (!(query::length(probe.at) < 1e18)) throw InputError("its point is out of range");
  if (!spot.has_layer()) return probe;
  const std::optional<LayerIndex> layer = find_layer(layout, spot.layer().layer(), spot.layer().datatype());
  if (!layer) throw InputError("its layer is gone");
  probe.layers = {*layer};
  return probe;
}

}  // namespace

PictureKey Highlighter::light(const wire::View& view, Subject& subject) {
  PictureKey key;
  const auto add = [&](const Finding& finding, Color color) {
    if (!finding.drawing) {
      if (!finding.words.empty()) key.remarks.push_back(finding.words);
    } else if (subject.highlights.size() < kMaxHighlights) {
      subject.highlights.push_back(finding.drawing);
      subject.highlight_colors.push_back(color);
      key.entries.push_back({color, finding.words});
    }
  };

  const std::string place = view.top_cell() + '\0';
  if (view.has_comparison()) {
    if (std::string question = place + view.comparison().SerializeAsString(); question != compared_) {
      differences_.clear();
      differences_ = compare(view.comparison(), subject.top_cell);
      compared_ = std::move(question);
    }
    for (size_t at = 0; at < differences_.size(); ++at) add(differences_[at], kDifferenceColors.at(at));
  }

  std::map<std::string, Finding> nets;
  for (const bool paths : {false, true}) {  // A path lies on a net, and so is drawn after it.
    for (const wire::NetMark& mark : view.nets().marks()) {
      if (mark.hidden() || mark.has_to() != paths || nets.size() == kMaxHighlights) continue;
      const std::string question = place + view.technology().SerializeAsString() + mark.SerializeAsString();
      const auto [net, is_new] = nets.try_emplace(question);
      if (!is_new) continue;
      net->second = nets_.contains(question) ? nets_.at(question) : trace(mark, view, subject.top_cell);
      add(net->second, legible(mark.color() == 0 ? kUsualNetColor : mark.color() & 0xffffffU, subject.theme));
      subject.highlights_alone = view.nets().alone();
    }
  }
  if (!nets.empty()) nets_ = std::move(nets);
  return key;
}

std::vector<Highlighter::Finding> Highlighter::compare(const wire::Comparison& wanted, CellIndex top) const {
  const Chip& chip = picturing_.chip;
  const auto missing = [](const std::exception& error) {
    return std::vector<Finding>{{nullptr, for_the_page("The differences are not drawn: " + displayable(error.what()))}};
  };
  try {
    wire::Comparison checked = checked_comparison(wanted);
    if (top != chip.top) checked.set_top_b(chip.layout.cells[top].name);
    std::shared_ptr<const Chip> other = picturing_.open_side(checked.other());
    if (!other) other = {std::shared_ptr<const Chip>(), &chip};
    std::string name = displayable(other->name);
    if (other->name == chip.name) name = other.get() == &chip ? "the cell " + checked.top_a() : "another version";
    const Compared compared = compare_chips(
        std::move(other), chip, checked,
        {name, picturing_.comparison_bytes, [](std::string_view /*stage*/, double /*fraction*/) {}, picturing_.stop});
    if (compared.tops.b != top) throw InputError("they are of another cell");
    if (!compared.removed && !compared.added) return {{nullptr, "Nothing differs from " + name + " now."}};
    return {{compared.removed, compared.removed ? "Removed: only in " + name : ""},
            {compared.added, compared.added ? "Added: not in " + name : ""}};
  } catch (const InputError& error) {
    return missing(error);
  } catch (const CallError& error) {
    return missing(error);
  }
}

Highlighter::Finding Highlighter::trace(const wire::NetMark& mark, const wire::View& view, CellIndex top) const {
  const Chip& chip = picturing_.chip;
  try {
    const auto technology = view.has_technology() ? technology_from(view.technology()) : chip.technology;
    const Tracer tracer(chip.index(), top, technology->connectivity);
    const TraceOptions options{kMostShapesOfANet, picturing_.stop};
    const Probe from = probe_at(mark.from(), chip.layout);
    if (!mark.has_to()) {
      const Net net = tracer.trace(from, options);
      const std::string name = net.names.empty() ? "Unnamed net" : "Net " + net.name();
      return {net.drawing, net.complete ? name : name + ", in part"};
    }
    const NetPath path = tracer.connect(from, probe_at(mark.to(), chip.layout), options);
    if (path.outcome == NetPath::Outcome::kConnected) return {path.drawing, "Traced path"};
    return {nullptr, path.outcome == NetPath::Outcome::kSeparate ? "The two ends of its traced path are not connected."
                                                                 : "Its traced path is on too large a net to draw."};
  } catch (const InputError& error) {
    return {nullptr, for_the_page("A traced net is not drawn: " + displayable(error.what()))};
  }
}

}  // namespace diecast
