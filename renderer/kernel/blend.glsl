// From a pixel's two words on one layer to its new colour. Channels run from 0 to 255, in sRGB.
// The target supplies `count_bits`.

// At least `least` if anything touches the pixel.
SHARED Float sampled_coverage(Uint samples, float least) {
  Float count = Float(count_bits(samples));
  return max((count - 1.0f) * (1.0f / float(kSamples)), min(count, Float(least)));
}

SHARED Float added_coverage_of(Uint extra) {
  return Float(Int(extra & kAddedMask)) * (1.0f / kAddedOne);
}

// The same for a pixel that pyramids may have added to, and whose samples cover `sampled`. The floor of what they add
// starts at `ramp.x`, and rises by `ramp.y` times that up to the usual one.
SHARED Float with_pyramids(Float sampled, Uint extra, vec2 ramp) {
  Float added = added_coverage_of(extra);
  Float least = max(min(added * kAddedOne, Float(ramp.x)), min(added * ramp.y, Float(kVisibleFloor)));
  return max(min(sampled + added, Float(1.0f)), least);
}

SHARED Float coverage_of(Uint samples, Uint extra, float least, vec2 ramp) {
  Float touched = min(Float(Int(samples >> 31u)), Float(least));
  return max(with_pyramids(sampled_coverage(samples, 0.0f), extra, ramp), touched);
}

// Takes a coverage from 0 to 1 to a pixel's units. Never rounds something to nothing.
SHARED Uint added_coverage(Float coverage) {
  return Uint(Int(ceil(coverage * kAddedOne)));
}

// Adds to a pixel's second word, unless it is covered already: the sum must not reach the outline's bits.
SHARED Uint with_added(Uint extra, Uint added) {
  return extra + mix(Uint(0u), added, Int(extra & kAddedMask) < int(kAddedOne));
}

SHARED Float outline_of(Uint extra) {
  return Float(Int(extra >> kOutlineShift)) * (1.0f / 255.0f);
}

SHARED Uint to_byte(Float channel) {
  return Uint(Int(channel + 0.5f));
}

SHARED Uint coverage_byte(Uint samples, Uint extra) {
  return to_byte(coverage_of(samples, extra, 1.0f / 255.0f, vec2(1.0f / 255.0f, 0.0f)) * 255.0f);
}

struct Rgb {
  Float r;
  Float g;
  Float b;
};

SHARED Rgb rgb(Float r, Float g, Float b) {
  Rgb color;
  color.r = r;
  color.g = g;
  color.b = b;
  return color;
}

SHARED Rgb over(Rgb below, vec4 color, Float alpha) {
  return rgb((color.x - below.r) * alpha + below.r, (color.y - below.g) * alpha + below.g,
             (color.z - below.b) * alpha + below.b);
}

SHARED Uint rgbx_of(Rgb color) {
  return to_byte(color.r) | (to_byte(color.g) << 8u) | (to_byte(color.b) << 16u) | 0xff000000u;
}

// BT.709, limited range.
SHARED Uint luma_of(Rgb color) {
  return to_byte(color.r * 0.182586f + color.g * 0.614231f + color.b * 0.062007f + 16.0f);
}

// Cb in the low byte and Cr in the next, from the sum of two by two pixels.
SHARED Uint chroma_of(Rgb sum) {
  return to_byte((sum.r * -0.100644f - sum.g * 0.338572f + sum.b * 0.439216f) * 0.25f + 128.0f) |
         (to_byte((sum.r * 0.439216f - sum.g * 0.398942f - sum.b * 0.040274f) * 0.25f + 128.0f) << 8u);
}
