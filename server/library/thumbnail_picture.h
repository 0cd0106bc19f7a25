#pragma once

#include "server/chip/open_chip.h"
#include "server/library/thumbnail_store.h"

namespace diecast {

constexpr uint32_t kThumbnailWidthPx = 480;
constexpr uint32_t kThumbnailHeightPx = 320;

// Both give a thumbnail without its version. What is wrong with the layout becomes its problem.

/// The whole of a loaded chip, in its own style.
Thumbnail draw_thumbnail(const Chip& chip);

/// Reads the file and draws it on the processor, with none of it kept. Throws whatever `progress` throws.
Thumbnail read_thumbnail(const ChipOptions& options, const Progress& progress);

}  // namespace diecast
