// Where pages, trapezoids and rectangles under a free transform lie on the tile.

// Counter-clockwise from the lower left, in the cell's units.
struct Corners {
  dvec4 x;
  double y0;
  double y1;
  uint attr;
  float thickness_dbu;
};

// Shape `index` of a leaf of either kind.
Corners corners_of(Entry entry, uint index) {
  Corners corners;
  if (kind_of(entry.info) == kRects) {
    StoredRect rect = stored_rect(entry, index);
    corners.x = dvec4(ivec4(rect.x0, rect.x1, rect.x1, rect.x0));
    corners.y0 = double(rect.y0);
    corners.y1 = double(rect.y1);
    corners.attr = rect.attr;
    corners.thickness_dbu = thickness_dbu(rect);
    return corners;
  }
  uvec4 whole =
      uvec4(columns(entry, 2u, index), columns(entry, 3u, index), columns(entry, 4u, index), columns(entry, 5u, index));
  uvec4 fractions = (uvec4(columns(entry, 6u, index)) >> uvec4(0u, 8u, 16u, 24u)) & 255u;
  corners.x = dvec4(ivec4(whole)) + dvec4(fractions) * double(1.0f / 256.0f);
  corners.y0 = double(int(columns(entry, 0u, index)));
  corners.y1 = double(int(columns(entry, 1u, index)));
  corners.attr = columns(entry, 7u, index);
  corners.thickness_dbu = size_of_class((corners.attr >> kSizeShift) & 255u);
  return corners;
}

// Where the masks of a side with this normal are in the table of slants; 0 if it is level or plumb.
uint slants_of(float across, float normal_v) {
  float down = across < 0.0f ? -normal_v : normal_v;
  int angle = int((down / max(abs(across) + abs(down), 1e-20f) + 1.0f) * float(kSlantAngles / 2) + 0.5f);
  return across == 0.0f || down == 0.0f ? 0u : kSlants + uint(angle * kSlantSteps * 16);
}

// The sides of the result are set only if it has a fill or an outline.
Quad quad_of(Entry entry, Corners corners) {
  Affine affine = affine_of(entry);
  dvec2 a = to_tile(affine, corners.x.x, corners.y0);
  dvec2 b = to_tile(affine, corners.x.y, corners.y0);
  dvec2 c = to_tile(affine, corners.x.z, corners.y1);
  dvec2 d = to_tile(affine, corners.x.w, corners.y1);
  ivec4 bounds = rounded(dvec4(min(min(a, b), min(c, d)), max(max(a, b), max(c, d))));

  Quad quad;
  quad.box.u0 = bounds.x;
  quad.box.v0 = bounds.y;
  quad.box.u1 = bounds.z;
  quad.box.v1 = bounds.w;
  quad.box.attr = corners.attr;
  quad.box.open = ((corners.attr & kOpenAtY0) != 0u ? 1u : 0u) | ((corners.attr & kOpenAtY1) != 0u ? 4u : 0u);
  quad.box = judged(quad.box, entry, true, corners.thickness_dbu * zoom_of(affine));
  if (quad.box.filled == 0u && quad.box.outline == 0.0f) return quad;

  // Corners may lie far away, so each side's distance from the tile is found in doubles.
  dvec4 u = dvec4(a.x, b.x, c.x, d.x) * double(1.0f / float(kSub));
  dvec4 v = dvec4(a.y, b.y, c.y, d.y) * double(1.0f / float(kSub));
  dvec4 du = dvec4(u.y, u.z, u.w, u.x) - u;
  dvec4 dv = dvec4(v.y, v.z, v.w, v.x) - v;
  vec4 squared = vec4(du * du + dv * dv);
  // A side of no length keeps nothing out, even if a compiler has rounded its two ends differently.
  vec4 real = step(vec4(1e-30f), squared) *
              vec4(corners.x.x != corners.x.y ? 1.0f : 0.0f, 1.0f, corners.x.z != corners.x.w ? 1.0f : 0.0f, 1.0f);
  float winding = affine.ux * affine.vy > affine.uy * affine.vx ? 1.0f : -1.0f;
  vec4 unit = real * winding / sqrt(max(squared, vec4(1e-30f)));
  quad.normal_u = -vec4(dv) * unit;
  quad.normal_v = vec4(du) * unit;
  quad.offset = vec4(dv * u - du * v) * unit + (1.0f - real) * 1e9f;
  // A level or plumb side is left to the rounded box, as a rectangle's is, so that the two agree on every sample.
  // Elsewhere the sides decide, and the box must not cut in.
  quad.offset += step(min(abs(quad.normal_u), abs(quad.normal_v)), vec4(0.0f)) * (1.0f / float(kSub));
  quad.sample_box = bounds + ivec4(-1, -1, 1, 1);
  UNROLLED for (int side = 0; side < 4; ++side) {
    quad.slants[side] = slants_of(quad.normal_u[side], quad.normal_v[side]);
    if (quad.normal_v[side] == 0.0f && quad.normal_u[side] > 0.0f) quad.sample_box.x = bounds.x;
    if (quad.normal_u[side] == 0.0f && quad.normal_v[side] > 0.0f) quad.sample_box.y = bounds.y;
    if (quad.normal_v[side] == 0.0f && quad.normal_u[side] < 0.0f) quad.sample_box.z = bounds.z;
    if (quad.normal_u[side] == 0.0f && quad.normal_v[side] < 0.0f) quad.sample_box.w = bounds.w;
  }
  ivec4 clip = clip_of(entry);
  quad.sample_box = ivec4(max(quad.sample_box.x, clip.x), max(quad.sample_box.y, clip.y),
                          min(quad.sample_box.z, clip.z), min(quad.sample_box.w, clip.w));
  vec4 from = vec4(du * u + dv * v) * unit;
  vec4 to = vec4(du * (u + du) + dv * (v + dv)) * unit;
  quad.start = min(from, to);
  quad.end = max(from, to);
  return quad;
}

PageMap page_map(Entry entry) {
  Affine affine = affine_of(entry);
  uint page = entry.address;
  dvec2 corner = to_tile(affine, double_at(page + kPageOrigin), double_at(page + kPageOrigin + 2u));
  float zoom = zoom_of(affine);
  float texel_px = zoom * float(texel_dbu(page));
  float inverse = tile.scale / float(kSub) / zoom / texel_px;

  PageMap map;
  map.xu = float(affine.ux) * inverse;
  map.xv = float(affine.vx) * inverse;
  map.yu = float(affine.uy) * inverse;
  map.yv = float(affine.vy) * inverse;
  map.x = -(map.xu * float(corner.x) + map.xv * float(corner.y)) / float(kSub);
  map.y = -(map.yu * float(corner.x) + map.yv * float(corner.y)) / float(kSub);
  map.extent_x = float_at(page, kPageExtent);
  map.extent_y = float_at(page, kPageExtent + 1u);
  // The coarser level is blurrier, so it comes in late.
  float beyond = clamp(frame.texel_limit_px / texel_px - 1.0f, 0.0f, 1.0f);
  map.blend = beyond * beyond * beyond;
  map.clip = page_clip(entry, affine, page);
  return map;
}
