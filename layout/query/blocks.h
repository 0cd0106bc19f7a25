#pragma once

#include "layout/query/walk.h"

namespace diecast::query {

/// One copy of a large cell that is placed by a quarter turn, or an array of many shapes whose copies do not overlap.
/// What it covers can be worked out once, and multiplied.
struct Block {
  Element element;
  Area first;  ///< Of its first copy.
  Area all;
  LayerMask layers;
  double shapes = 0;
  bool is_array = false;  ///< It stands for all copies of the element.
};

/// The heaviest blocks of the selection's top cell, heaviest first. They may overlap each other.
std::vector<Block> find_blocks(const Selection& selection, Pace& pace);

/// Part of a window, and the smallest block that spans all of it, if there is one worth having.
struct Plot {
  Area area;
  const Block* block = nullptr;
};

/// Cuts a window along the edges of blocks, and through as few as it can, until no block ends inside a plot.
/// Leaves some out if `pace` is spent.
std::vector<Plot> cut_into_plots(const Area& window, std::vector<const Block*> blocks, Pace& pace);

}  // namespace diecast::query
