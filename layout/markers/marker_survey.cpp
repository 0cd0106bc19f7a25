#include "layout/markers/marker_survey.h"

#include <cmath>
#include <deque>
#include <map>
#include <queue>

namespace diecast {
namespace {

constexpr double kCrowdedSquarePx = 64;  ///< Squares are up to twice this, so that they stay put during a zoom.
constexpr double kSparseSquarePx = 8;
constexpr double kClusterGapPx = 36;  ///< Leaves room for a count.
constexpr double kLegiblePx = 10;
constexpr size_t kMaxSplits = 20'000;

/// Some markers, placed in the top cell.
struct Piece {
  enum Kind : uint8_t { kSpan, kCopies, kMarker };
  Kind kind = kSpan;
  uint32_t source = 0;
  const MarkerMap::Node* node = nullptr;
  const query::Affine* pose = nullptr;  ///< Of the node.
  MarkerMap::Span span;
  uint32_t entry = 0;
  uint64_t first_copy = 0;  ///< With `last_copy`, opposite corners of a rectangle of the entry's lattice.
  uint64_t last_copy = 0;
  query::Area box;
  MarkerCount count;
};

class Surveyor {
public:
  Surveyor(std::span<const MarkerSource> sources, const query::Area& view) : sources_(sources), view_(view) {}

  std::vector<Piece> whole_sources() {
    for (uint32_t source = 0; source < sources_.size(); ++source) {
      const MarkerMap::Node& top = sources_[source].map->nodes[sources_[source].top];
      if (!top.entries.empty()) add_span({.source = source, .node = &top, .pose = &poses_.front()}, top.whole());
    }
    return std::exchange(parts_, {});
  }

  /// Splits the largest first, until each is a marker or at most `side_um` across, or the work is spent.
  void refine(std::vector<Piece>& pieces, double side_um) {
    std::priority_queue<std::pair<double, size_t>> largest;
    const auto consider = [&](size_t index) {
      const Piece& piece = pieces[index];
      if (piece.kind != Piece::kMarker && piece.box.longer_side() > side_um)
        largest.emplace(piece.box.longer_side(), index);
    };
    for (size_t index = 0; index < pieces.size(); ++index) consider(index);
    for (size_t splits = 0; splits < kMaxSplits && !largest.empty(); ++splits) {
      size_t index = largest.top().second;
      largest.pop();
      split(pieces[index]);
      pieces[index].count = {};
      for (const Piece& part : parts_) {
        if (&part != parts_.data()) index = pieces.size();
        (index == pieces.size() ? pieces.emplace_back() : pieces[index]) = part;
        consider(index);
      }
    }
    std::erase_if(pieces, [](const Piece& piece) { return piece.count.all == 0; });
  }

  /// Any one of a piece's markers, in view or not.
  PlacedMarker example_of(Piece piece) {
    culling_ = false;
    for (; piece.kind != Piece::kMarker; piece = parts_.front()) split(piece);
    culling_ = true;
    return {piece.source, piece.entry, *piece.pose};
  }

private:
  void add(Piece piece, const query::Area& local_box, const MarkerCount& count) {
    piece.box = (*piece.pose)(local_box);
    piece.count = count;
    if (!culling_ || piece.box.meets(view_)) parts_.push_back(piece);
  }

  void add_span(Piece piece, const MarkerMap::Span& span) {
    const MarkerCount& count = sources_[piece.source].tally->counts[piece.node->first_count + span.vertex];
    piece.kind = Piece::kSpan;
    piece.span = span;
    if (count.all > 0) add(piece, piece.node->boxes[span.vertex], count);
  }

  void add_entry(Piece piece, uint32_t entry) {
    const MarkerSource& source = sources_[piece.source];
    const MarkerCount count = source.map->count_of(*source.tally, *piece.node, entry);
    if (count.all == 0) return;
    piece.entry = entry;
    piece.kind = Piece::kMarker;
    if (entry < MarkerMap::Node::kLinkBit) return add(piece, source.map->marker_boxes[entry], count);
    add_copies(piece, 0, source.map->lattice_of(link_of(piece)).count() - 1);
  }

  void add_copies(Piece piece, uint64_t first_copy, uint64_t last_copy) {
    const MarkerSource& source = sources_[piece.source];
    const MarkerMap::Link& link = link_of(piece);
    const MarkerMap::Node& child = source.map->nodes[link.child];
    if (first_copy == last_copy) {
      piece.pose = &poses_.emplace_back(piece.pose->after(source.map->pose_of(link, first_copy)));
      piece.node = &child;
      return add_span(piece, child.whole());
    }
    piece.kind = Piece::kCopies;
    piece.first_copy = first_copy;
    piece.last_copy = last_copy;
    const auto [columns, rows] = size_of(piece);
    MarkerCount count;
    count.add(source.tally->counts[child.first_count], static_cast<double>(columns * rows));
    add(piece, source.map->bounds_of_copies(link, first_copy, last_copy), count);
  }

  static const MarkerMap::Link& link_of(const Piece& piece) {
    return piece.node->links[piece.entry - MarkerMap::Node::kLinkBit];
  }
  [[nodiscard]] const Repetition& lattice_of(const Piece& piece) const {
    return sources_[piece.source].map->lattice_of(link_of(piece));
  }
  [[nodiscard]] std::pair<uint64_t, uint64_t> size_of(const Piece& piece) const {
    const uint32_t stride = lattice_of(piece).columns;
    return {(piece.last_copy % stride) - (piece.first_copy % stride) + 1,
            (piece.last_copy / stride) - (piece.first_copy / stride) + 1};
  }

  /// Leaves the parts in `parts_`.
  void split(const Piece& piece) {
    parts_.clear();
    if (piece.kind == Piece::kCopies) {
      const Repetition& lattice = lattice_of(piece);
      const auto [columns, rows] = size_of(piece);
      const auto length = [](uint64_t count, const Step& step) {
        return count == 1 ? -1 : static_cast<double>(count) * (std::abs(step.x) + std::abs(step.y));
      };
      const bool across = length(columns, lattice.column_step) > length(rows, lattice.row_step);
      const uint64_t count = across ? columns : rows;
      const uint64_t stride = across ? 1 : lattice.columns;
      add_copies(piece, piece.first_copy, piece.last_copy - ((count - (count / 2)) * stride));
      add_copies(piece, piece.first_copy + (count / 2 * stride), piece.last_copy);
    } else if (piece.span.is_leaf()) {
      for (uint32_t at = piece.span.first; at < piece.span.end; ++at) add_entry(piece, piece.node->entries[at]);
    } else {
      add_span(piece, piece.span.low());
      add_span(piece, piece.span.high());
    }
  }

  std::span<const MarkerSource> sources_;
  query::Area view_;
  bool culling_ = true;
  std::deque<query::Affine> poses_{1};
  std::vector<Piece> parts_;
};

/// A cluster in the making.
struct Heap {
  MarkerCluster cluster;
  const Piece* example = nullptr;

  void add(const Heap& other) {
    if (example == nullptr) example = other.example;
    const double share = other.cluster.count.all / (cluster.count.all + other.cluster.count.all);
    cluster.centre.x += (other.cluster.centre.x - cluster.centre.x) * share;
    cluster.centre.y += (other.cluster.centre.y - cluster.centre.y) * share;
    cluster.count.add(other.cluster.count);
    cluster.bounds.add(other.cluster.bounds);
  }
};

/// Lets the fuller heaps absorb those that their labels would cover. Lone markers have no label.
std::vector<Heap> spaced_out(std::vector<Heap> heaps, double gap_um) {
  std::ranges::sort(heaps, std::greater(), [](const Heap& heap) { return heap.cluster.count.all; });
  std::vector<Heap> kept;
  size_t labelled = 0;
  for (const Heap& heap : heaps) {
    const auto near = std::ranges::find_if(std::span(kept).first(labelled), [&](const Heap& other) {
      return std::abs(other.cluster.centre.x - heap.cluster.centre.x) < gap_um &&
             std::abs(other.cluster.centre.y - heap.cluster.centre.y) < gap_um * 2 / 3;
    });
    if (near != std::span(kept).first(labelled).end()) {
      near->add(heap);
    } else {
      kept.push_back(heap);
      if (heap.cluster.count.all > 1) ++labelled;
    }
  }
  return kept;
}

double power_of_two_above(double value) {
  return std::exp2(std::ceil(std::log2(value)));
}

}  // namespace

MarkerSurvey survey_markers(std::span<const MarkerSource> sources, const query::Area& view, double um_per_px) {
  constexpr double kMaxSquaresAcross = 21;  // Their square is half of `kMaxMarkers`; large markers get the other half.
  Surveyor surveyor(sources, view);
  std::vector<Piece> pieces = surveyor.whole_sources();
  double square_um =
      power_of_two_above(std::max(kCrowdedSquarePx * um_per_px, view.longer_side() / (kMaxSquaresAcross - 1)));
  surveyor.refine(pieces, square_um / 2);
  MarkerCount total;
  for (const Piece& piece : pieces) total.add(piece.count);
  const bool crowded = total.all > MarkerSurvey::kMaxMarkers;
  const double legible_um = crowded ? square_um / 2 : kLegiblePx * um_per_px;
  if (!crowded) {
    surveyor.refine(pieces, -1);
    square_um = power_of_two_above(kSparseSquarePx * um_per_px);
  }

  MarkerSurvey survey;
  std::map<std::pair<double, double>, Heap> squares;
  for (const Piece& piece : pieces) {
    const bool room = !crowded || survey.markers.size() < MarkerSurvey::kMaxMarkers / 2;
    if (piece.kind == Piece::kMarker && piece.box.longer_side() > legible_um && room) {
      survey.markers.push_back(surveyor.example_of(piece));
      continue;
    }
    const MarkerPoint centre{std::clamp(piece.box.centre().x, view.x0, view.x1),
                             std::clamp(piece.box.centre().y, view.y0, view.y1)};
    squares[{std::floor(centre.x / square_um), std::floor(centre.y / square_um)}].add(
        {{piece.count, centre, piece.box}, &piece});
  }
  std::vector<Heap> heaps;
  heaps.reserve(squares.size());
  for (const auto& [square, heap] : squares) heaps.push_back(heap);
  for (Heap& heap : spaced_out(std::move(heaps), kClusterGapPx * um_per_px)) {
    heap.cluster.example = surveyor.example_of(*heap.example);
    if (heap.cluster.count.all == 1) {
      survey.markers.push_back(heap.cluster.example);
    } else {
      survey.clusters.push_back(heap.cluster);
    }
  }
  return survey;
}

}  // namespace diecast
