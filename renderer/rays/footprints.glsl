// What rays pass over, and the search that finds all of it.

// A ray goes over from prisms to coverage while its footprint grows from this share of a slab's detail to all of it.
const float kSoftFrom = 0.55f;
// Within a slab, a ray is at least this share of the way behind it wide.
const float kLeastSpread = 1.0f / 2048.0f;
// One list serves rays whose ranks are within this factor.
const float kAlike = 1.6f;
const float kAnyRank = kNever * 0.5f;

struct Bounds {
  Float x0;
  Float y0;
  Float x1;
  Float y1;
};

// Everything here is a least value, so the high ends are negated.
struct Extent {
  Bounds box;
  Float strip_low;
  Float strip_high;
  Float size;
  Float softness;
  Float rank_low;
  Float rank_high;
};

Bounds bounds_of(Stretch stretch) {
  Float reach = stretch.size * 0.5f;
  Bounds box;
  box.x0 = stretch.x + min(stretch.run_x, Float(0.0f)) - reach;
  box.y0 = stretch.y + min(stretch.run_y, Float(0.0f)) - reach;
  box.x1 = -(stretch.x + max(stretch.run_x, Float(0.0f)) + reach);
  box.y1 = -(stretch.y + max(stretch.run_y, Float(0.0f)) + reach);
  return box;
}

// The side of the footprint on a slab of a ray that is `width` wide.
Float footprint_of(INOUT(Ray) ray, uint slab, Float width) {
  // At a slant a ray covers a long patch of a slab's top. A thick slab shows its walls instead, which need no blur.
  Float thin = saturated(width * (2.0f / (slab_float(slab, kSlabTop) - slab_float(slab, kSlabBottom))));
  Float size = width * rays.blur * lerp(min(ray.slant, Float(1.3f)), ray.slant, thin);
  Float shapes = size * (1.0f / slab_float(slab, kSlabTypical));
  return size * (saturated(min(shapes * 0.25f - 0.75f, 2.0f - shapes * 0.05f)) * rays.haste + 1.0f);
}

Float softness_of(Float size, float detail) {
  return saturated(size * (1.0f / (detail * (1.0f - kSoftFrom))) - kSoftFrom / (1.0f - kSoftFrom));
}

Float rank_for(Float size, float detail) {
  return max(size, Float(detail * 0.5f));
}

// That of the ray through the middle of a packet.
vec4 packet_heading(vec2 corner_px) {
  vec2 middle = corner_px + float(kPacketSide >> rays.ray_shift) * 0.5f - rays.centre_px;
  return rays.heading + rays.heading_right * middle.x + rays.heading_down * middle.y;
}

// Level, and square to a heading.
vec2 across_from(vec4 heading) {
  float level = length(vec2(heading.x, heading.y));
  return level > 1e-6f ? vec2(-heading.y, heading.x) / level : vec2(rays.right.x, rays.right.y);
}

Search search_over(PacketExtent extent, vec2 across, bool clipped) {
  vec4 box = vec4(extent.box.x, extent.box.y, -extent.box.z, -extent.box.w);
  vec4 far = abs(box);
  Search sought;
  sought.slack = max(max(far.x, far.y), max(far.z, far.w)) * 1e-6f;
  box += vec4(-1.0f, -1.0f, 1.0f, 1.0f) * (4.0f * sought.slack + 1.0f);
  if (clipped) {
    box = vec4(max(box.x, rays.low.x), max(box.y, rays.low.y), min(box.z, rays.high.x), min(box.w, rays.high.y));
  }
  vec2 middle = vec2(box.x + box.z, box.y + box.w) * 0.5f;
  middle += across * ((extent.strip_low - extent.strip_high) * 0.5f - dot(across, middle));
  sought.offset = vec2(floor(middle.x), floor(middle.y));
  sought.box = box - vec4(sought.offset, sought.offset);
  sought.strip = across / (-(extent.strip_low + extent.strip_high) * 0.5f + 4.0f * sought.slack + 2.0f);
  sought.texel_dbu = extent.softness >= 1.0f ? extent.size * rays.texel_limit : 0.0f;
  sought.buckets = sought.layer_count = sought.layers = 0u;
  sought.holder = uvec2(0u);
  return sought;
}

bool is_nowhere(Search sought) {
  return sought.box.x > sought.box.z || sought.box.y > sought.box.w;
}

Search for_input(Search sought, uint slab, uint source) {
  uint at = slab_word(slab, kSlabInputs) + kInputWords * source;
  sought.buckets = table(at);
  sought.layer_count = table(at + 1u);
  sought.layers = table(at + 2u);
  sought.holder = uvec2(table(at + 3u), table(at + 4u));
  return sought;
}

// Whether the slab is empty wherever this input is.
bool is_needed(uint slab, uint source) {
  return ((slab_word(slab, kSlabNeeded) >> source) & 1u) != 0u;
}
