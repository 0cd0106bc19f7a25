// A tile's planes in shared memory, for `kSlots` layers at once, and the way from them to the canvas.

const uint kPlaneWords = kTileArea + 1u;  // So that one pixel of all layers is not in one bank.

shared uint samples[kSlots * kPlaneWords];
shared uint extras[kSlots * kPlaneWords];
shared Rgb colors[kTileArea];

ivec2 position_of(uint pixel) {
  return ivec2(pixel & 7u, pixel >> 3u);
}

// One thread fills a box within the tile.
void fill_box(uint planes, ivec4 box) {
  ivec4 pixels = pixels_of(box);
  for (ivec2 at = pixels.xy; at.y <= pixels.w; at = next_pixel(at, pixels)) {
    atomicOr(samples[planes + pixel_index(at.x, at.y)], box_samples(box, at.x, at.y) | kTouched);
  }
}

// No thread may be adding to the pixel's coverage meanwhile.
void raise_outline(uint at, uint alpha) {
  atomicMax(extras[at], (extras[at] & kAddedMask) | (alpha << kOutlineShift));
}

Rgb color_at(ivec2 at) {
  return colors[pixel_index(at.x, at.y)];
}

#include "renderer/vulkan/canvas.glsl"

// Into planes that start out zero.
void write_coverage(Bin bin, ivec2 at, uint rank, uint mask, uint extra) {
  if (!within(at, bin.clip_px - ivec4(0, 0, 1, 1))) return;
  uint offset = rank * the_job.plane_bytes + byte_offset(bin.canvas_px + at, 1u);
  atomicOr(PixelWords(dispatch.pixels).at[offset >> 2u], coverage_byte(mask, extra) << (8u * (offset & 3u)));
}

Rgb painted(Rgb color, Bin bin, ivec2 at, uint rank, uint mask, uint extra) {
  vec4 fill = paint_color(rank, kPaintFill);
  if (frame.patterned != 0u && is_stippled(rank)) {
    dvec2 world = bin.corner_px + dvec2(at);
    fill.w = fill_alpha(rank, stipple_row(rank, world.y), stipple_column(rank, world.x));
  }
  color = over(color, fill, min(coverage_of(mask, extra, kVisibleFloor, paint_ramp(rank)) * fill.w, 1.0f));
  if ((extra >> kOutlineShift) == 0u) return color;
  vec4 line = paint_color(rank, kPaintFrame);
  if (frame.patterned != 0u && is_dashed(rank)) {
    line.w = dash_alpha(rank, bin.corner_px.x + bin.corner_px.y + double(at.x + at.y));
  }
  return over(color, line, outline_of(extra) * line.w);
}

Rgb background() {
  vec3 color = channels(frame.background);
  return rgb(color.r, color.g, color.b);
}
