#pragma once

#include <vector>

#include "server/chip/open_chip.h"
#include "server/steering/show.h"

namespace diecast {

/// What is drawn before the first `Show`.
Subject default_subject(const Chip& chip);

/// The stack and connectivity in force. Never null.
inline const std::shared_ptr<const Technology>& technology_of(const Chip& chip, const Subject& subject) {
  return subject.technology ? subject.technology : chip.technology;
}

/// The rows of the chip's sheet, each in its own place, with the subject's switches and edits.
std::vector<SheetRow> edited_rows(const Chip& chip, const Subject& subject);

/// As if the subject had no highlights.
Style plain_style_of(const Chip& chip, const Subject& subject);

/// The paints of highlights come last, and name layers past the chip's.
Style style_of(const Chip& chip, const Subject& subject);

/// By `LayerIndex`: the layers that are shown.
std::vector<bool> visible_layers(const Chip& chip, const Subject& subject);

/// The layers that are shown and can be picked and snapped to, topmost first.
std::vector<LayerIndex> pickable_layers(const Chip& chip, const Subject& subject);

}  // namespace diecast
