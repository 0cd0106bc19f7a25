#pragma once

#include <string>

#include "layout/query/screen_grid.h"
#include "layout/query/walk.h"

namespace diecast::query {

struct LabelQuery {
  Screen screen;
  double character_px = 7;
  double line_px = 16;
  bool texts = true;
  bool instance_names = false;
};

struct Label {
  std::string text;  ///< Displayable, and cut to `kLongestLabel`.
  Xy at;
  LayerIndex layer = kNone;  ///< None for an instance name.
  uint32_t depth = 0;
};

constexpr size_t kLongestLabel = 40;  ///< Characters.
constexpr double kLeastLabelledCellPx = 48;

struct Labels {
  std::vector<Label> shown;
  bool incomplete = false;  ///< The screen holds more than could be looked at.
};

/// Labels that show on the screen, and do not overlap when each is centred on its anchor. Upper levels go first.
/// Whether a label is chosen depends on the scale and on its neighbours, but not on where the screen is.
Labels labels_on(const Selection& selection, const LabelQuery& query, const std::stop_token& stop);

}  // namespace diecast::query
