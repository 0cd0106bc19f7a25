#pragma once

#include <span>

#include "renderer/scene/scene.h"

namespace diecast {

struct EarlierScene;

/// Adds coverage pyramids to the scene, on all cores, so that no view of `tops` costs much more than any other.
/// Returns false if overlaps too large to draw had their coverages added instead of united.
bool bake_pyramids(Scene& scene, std::span<const CellIndex> tops, const Progress& progress,
                   const EarlierScene* earlier = nullptr);

}  // namespace diecast
