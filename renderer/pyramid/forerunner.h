#pragma once

#include "layout/diff/edits.h"
#include "renderer/pyramid/page.h"
#include "renderer/pyramid/tree_query.h"

namespace diecast {

/// A baked scene of an earlier revision, and the edits that lead from its layout to that of a new scene.
struct EarlierScene {
  const Scene& scene;
  std::vector<diff::CellEdits> edits;
};

/// The pyramid whose pages serve a cell wherever it has not changed: that of the cell which it was pruned from, or else
/// that of its earlier revision. Thread-safe.
class Forerunner {
public:
  /// `earlier` may be null.
  Forerunner(Scene& scene, const SceneCell& cell, const EarlierScene* earlier, PlaneStore& planes);

  /// The address of a page, or 0 if there is none.
  [[nodiscard]] uint32_t root() const { return root_; }
  [[nodiscard]] uint32_t quarter_of(uint32_t page, int quarter) const;

  /// Whether `page` lies at `place`, and nothing has changed near enough to show in it.
  [[nodiscard]] bool serves(uint32_t page, const PagePlace& place) const;

  /// The address of `page`, with all below it, in the new scene.
  [[nodiscard]] uint32_t adopt(uint32_t page) const;

private:
  Scene& scene_;
  const SceneCell& cell_;
  PlaneStore& planes_;
  const Scene* source_;
  std::span<const query::Area> edits_;
  std::vector<uint32_t> attributes_;  ///< By layer of an earlier scene: those of its planes in the new one, or `kNone`.
  uint32_t root_ = 0;
};

}  // namespace diecast
