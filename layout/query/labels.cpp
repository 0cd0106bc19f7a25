#include "layout/query/labels.h"

#include <boost/container_hash/hash.hpp>
#include <tuple>

#include "layout/text.h"

namespace diecast::query {
namespace {

constexpr uint64_t kMostSteps = 2'000'000;
constexpr double kMostSquares = 16'000;

/// The best label whose anchor is in one square.
struct Slot {
  uint32_t standing = kNone;  ///< Lower is better. An instance's name comes just before the texts in it.
  std::string_view bytes;
  Label label;
  Area ink;
  size_t lot = 0;  ///< Settles ties. In order of position, a crowded row of pins would keep only its first.
};

uint32_t standing_of(uint32_t depth, bool instance_name) {
  return 2 * depth - (instance_name ? 1 : 0);
}

/// Gives each square the first of its best labels, and skips whatever cannot improve a square.
class SlotFiller : public Visitor {
public:
  SlotFiller(const Layout& layout, ScreenGrid<Slot>& slots, double least_cell_dbu, bool instance_names)
      : layout_(layout), slots_(slots), least_cell_dbu_(least_cell_dbu), instance_names_(instance_names) {}

  double rank(const Region& region) override {
    if (region.levels > 0 && region.largest_dbu < least_cell_dbu_) return kSkip;
    const uint32_t standing = standing_of(region.depth, instance_names_);
    return slots_.any_under(region.area, [&](const Slot& slot) { return slot.standing > standing; }) ? 0 : kSkip;
  }

  bool enter(InstancePath path) override {
    const Instance& instance = path.back();
    if (!instance_names_) return has_room_for_texts(instance);
    const Placement& placement = layout_.cells[path[path.size() - 2].cell].placements[instance.placement.index];
    const Xy centre = instance.to_top(footprint(layout_.cells[instance.cell]).centre());
    offer(instance_name(layout_, placement), centre, kNone, path);
    return true;
  }

  void visit(InstancePath path, const Element& element, LayerIndex layer) override {
    placed_outline(layout_, path.back(), element, anchor_);
    offer(layout_.cells[path.back().cell].texts[element.index].text, anchor_[0], layer, path);
  }

private:
  /// A few of a small macro's hundreds of pins would say nothing, and hide it.
  [[nodiscard]] bool has_room_for_texts(const Instance& instance) const {
    constexpr double kTextsAtLeastSize = 8;
    constexpr double kMostGrowth = 6;
    const Cell& cell = layout_.cells[instance.cell];
    const double growth = std::min(std::sqrt(static_cast<double>(cell.texts.size()) / kTextsAtLeastSize), kMostGrowth);
    return shown_size(cell) * instance.to_top.magnification() >= growth * least_cell_dbu_;
  }

  void offer(std::string_view bytes, Xy at, LayerIndex layer, InstancePath path) {
    const auto depth = static_cast<uint32_t>(path.size() - 1);
    const uint32_t standing = standing_of(depth, instance_names_);
    slots_.any_under(Area::at(at), [&](Slot& slot) {
      if (standing < slot.standing && !bytes.empty()) slot = {standing, bytes, {{}, at, layer, depth}};
      return true;
    });
  }

  const Layout& layout_;
  ScreenGrid<Slot>& slots_;
  double least_cell_dbu_;
  bool instance_names_;
  std::vector<Xy> anchor_;
};

/// Sets the label's text, and returns its length in characters.
size_t spell(Slot& slot) {
  constexpr size_t kLongestCharacter = 4;
  std::string& text = slot.label.text;
  text = displayable(slot.bytes.substr(0, kLongestCharacter * (kLongestLabel + 1)));
  size_t characters = 0;
  size_t last_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xc0) == 0x80) continue;
    if (characters == kLongestLabel) {
      text.replace(last_start, std::string::npos, "…");
      break;
    }
    ++characters;
    last_start = i;
  }
  return characters;
}

}  // namespace

Labels labels_on(const Selection& selection, const LabelQuery& query, const std::stop_token& stop) {
  const Screen& screen = query.screen;
  const auto size_of = [&](double characters, double lines) {
    const Xy size = Xy{characters * query.character_px, lines * query.line_px} * screen.dbu_per_px;
    return screen.turned ? Xy{size.y, size.x} : size;
  };
  // A character's room is kept between neighbours.
  const auto half_ink = [&](size_t characters) { return size_of(static_cast<double>(characters + 1), 1) * 0.5; };
  const Xy widest = half_ink(kLongestLabel);
  // The screen shows labels anchored half a label outside it, and their rivals lie a whole one further out.
  const Area around = screen.box.grown(widest * 3);
  Xy side = size_of(5, 1.25);
  side = side * std::max(1.0, std::sqrt(around.width() / side.x * around.height() / side.y / kMostSquares));
  ScreenGrid<Slot> slots(around, side);

  const Layout& layout = selection.index.layout;
  const double least_cell_dbu = kLeastLabelledCellPx * screen.dbu_per_px;
  Labels labels;
  if (query.texts) {
    Pace pace(stop, kMostSteps);
    SlotFiller filler(layout, slots, least_cell_dbu, false);
    labels.incomplete |= !walk_texts(selection, filler, pace);
  }
  if (query.instance_names) {
    Pace pace(stop, kMostSteps);
    SlotFiller filler(layout, slots, least_cell_dbu, true);
    labels.incomplete |= !walk_placements(selection, selection.index.shape_trail(stop), filler, pace);
  }

  Xy longest;
  slots.any_under(around, [&](Slot& slot) {
    if (slot.standing == kNone) return false;
    const Xy half = half_ink(spell(slot));
    longest = {std::max(longest.x, half.x), std::max(longest.y, half.y)};
    slot.ink = Area::at(slot.label.at).grown(half);
    boost::hash_combine(slot.lot, slot.label.at.x);
    boost::hash_combine(slot.lot, slot.label.at.y);
    return false;
  });

  // A label yields to every better one that it overlaps, shown or not, so that no chain of rivals leaves the margin.
  const auto order = [](const Slot& slot) {
    return std::tie(slot.standing, slot.lot, slot.label.at.x, slot.label.at.y);
  };
  slots.any_under(around, [&](const Slot& slot) {
    if (slot.standing == kNone || !slot.ink.meets(screen.box)) return false;
    const auto beats = [&](const Slot& rival) { return rival.ink.overlaps(slot.ink) && order(rival) < order(slot); };
    if (!slots.any_under(slot.ink.grown(longest), beats)) labels.shown.push_back(slot.label);
    return false;
  });
  std::ranges::sort(labels.shown, {}, &Label::depth);
  return labels;
}

}  // namespace diecast::query
