#pragma once

#include <cstddef>

#include "renderer/style/style.h"
#include "renderer/style/theme.h"

namespace diecast {

/// `from` at 0 and `to` at 1, channel by channel in sRGB.
Color mix(Color from, Color to, double share);

/// KLayout's brightness: every 128 halves the distance to white, or to black if negative.
Color brightened(Color color, int brightness);

// The page's swatches follow these three in web-client/src/model/theme.ts.

Color background_of(Theme theme);

/// Lightens a colour that would be lost on the dark background, or darkens one that would be on the light one.
Color legible(Color color, Theme theme);

/// `color` at a `tone` of 1, sinking into the background towards 0, and standing out from it ever more towards 2.
Color toned(Color color, float tone, Theme theme);

/// An endless palette of even lightness, in which neighbours differ widely in hue.
Color palette_color(size_t index);

}  // namespace diecast
