#pragma once

#include <deque>
#include <thread>

#include "layout/query/trail.h"

namespace diecast {

namespace query {
class CellGraph;
class NameIndex;
}  // namespace query

/// All that queries keep about a layout, which must outlive it. Each part is made when it is first needed, most of them
/// cell by cell. Thread-safe. Whatever takes a stop token may throw `query::Stopped`.
class LayoutIndex {
public:
  explicit LayoutIndex(const Layout& layout);
  LayoutIndex(const LayoutIndex&) = delete;
  LayoutIndex& operator=(const LayoutIndex&) = delete;
  ~LayoutIndex();

  /// Makes every part that would keep a query waiting.
  void warm(const std::stop_token& stop) const;
  /// Starts that on a thread of low priority, once.
  void warm_in_background() const;

  [[nodiscard]] const Matrix& matrix(TransformIndex transform) const { return matrices_[transform]; }
  [[nodiscard]] const query::SharedLists& shared_lists(CellIndex cell, const std::stop_token& stop) const;
  [[nodiscard]] const std::vector<query::ElementTree>& shape_trees(CellIndex cell, const std::stop_token& stop) const;
  [[nodiscard]] const std::vector<query::ElementTree>& text_trees(CellIndex cell, const std::stop_token& stop) const;

  /// Leads to every cell, and knows the layers of shapes.
  [[nodiscard]] const query::Trail& shape_trail(const std::stop_token& stop) const;
  [[nodiscard]] const query::Trail& text_trail(const std::stop_token& stop) const;
  [[nodiscard]] const query::Trail& placeholder_trail(const std::stop_token& stop) const;
  /// The last few are kept.
  [[nodiscard]] std::shared_ptr<const query::Trail> trail_to(CellIndex cell, const std::stop_token& stop) const;

  [[nodiscard]] const query::CellGraph& graph(const std::stop_token& stop) const;
  [[nodiscard]] const query::NameIndex& names(const std::stop_token& stop) const;

  const Layout& layout;

private:
  struct CellParts {
    query::Lazy<query::SharedLists> lists;
    query::Lazy<std::vector<query::ElementTree>> shapes;
    query::Lazy<std::vector<query::ElementTree>> texts;
  };

  [[nodiscard]] query::Trail make_trail(const std::function<query::Scent(const Cell&)>& own,
                                        const std::stop_token& stop) const;

  std::vector<Matrix> matrices_;
  std::vector<CellParts> cells_;
  query::Lazy<query::Trail> shape_trail_;
  query::Lazy<query::Trail> text_trail_;
  query::Lazy<query::Trail> placeholder_trail_;
  query::Lazy<query::CellGraph> graph_;
  query::Lazy<query::NameIndex> names_;
  mutable std::mutex mutex_;
  mutable std::deque<std::pair<CellIndex, std::shared_ptr<const query::Trail>>> recent_trails_;
  mutable std::jthread warmer_;  ///< Last, so that it ends before the rest.
};

}  // namespace diecast
