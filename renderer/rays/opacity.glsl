// How much of a wide ray the listed shapes and pages stop. A footprint is a square on the slab whose weight falls off
// towards its sides, since a plain box would beat against a grating of wires. It is also sampled like a pixel of the 2D
// kernel, to find where shapes overlap. The target supplies `lowest_samples`: the mask of the n of least y.

// A footprint's low corner.
struct Square {
  Float x;
  Float y;
  Float size;
  Float per_size;
};

// The weight of a footprint up to a share of its width, from 0 to 1.
Float weight_up_to(Float share) {
  return share * share * (3.0f - share * 2.0f);
}

// The same in samples, up to an edge.
Float samples_up_to(float edge, Float corner, Float per_size) {
  Float share = saturated((edge - corner) * per_size);
  return share * share * (float(3 * kSamples) - share * float(2 * kSamples));
}

Uint cut_to_sides(Uint samples, Square square, Extra quad) {
  UNROLLED for (int side = 0; side < 4; ++side) {
    if (quad.d[side] == 0u) continue;
    bool flipped = quad.a[side] < 0.0f;
    // Samples crowd towards the middle, so a side passes them sooner than in a pixel.
    Float inside = ((square.x * quad.a[side] + square.y * quad.b[side] + quad.c[side]) * square.per_size +
                    (quad.a[side] + quad.b[side]) * 0.5f) *
                   1.3f;
    Uint mask = gathered(quad.d[side], Uint(slant_step(inside * (flipped ? -1.0f : 1.0f)) << 4));
    samples = mix(samples & ((mask ^ (flipped ? ~0u : 0u)) | kTouched), Uint(0u), inside < -kSlantReachPx);
  }
  return samples;
}

// The weights of the four texels in two words of a plane, along one axis. As in kernel/texels.glsl, they blend into
// those of the next coarser level.
struct Weights {
  Int first_word;
  Float a;
  Float b;
  Float c;
  Float d;
};

// `low` is where the footprint starts. Only texels from `least` to `most` count. A footprint that two words cannot hold
// gives the rest to their last texel.
Weights weights_along(Float low, Float per_size, Float blend, float least, float most, float extent) {
  Float first = floor(min(max(low, Float(least)), Float(most * 0.9999f)) * 0.5f);
  Float from = saturated((least - low) * per_size);
  Float to = saturated((most - low) * per_size);
  Float start = first * 2.0f - low;
  Float before = weight_up_to(from);
  Float one = weight_up_to(min(max((start + 1.0f) * per_size, from), to));
  Float two = weight_up_to(min(max((start + 2.0f) * per_size, from), to));
  Float three = weight_up_to(min(max((start + 3.0f) * per_size, from), to));
  Float all_four = weight_up_to(to);
  // The cell's bounds may cut a word's second texel short.
  Float left = extent - first * 2.0f;
  Weights weights;
  weights.first_word = Int(first);
  weights.b = lerp(two - one, (two - before) * saturated(left - 1.0f) * 0.5f, blend);
  weights.a = two - before - weights.b;
  weights.d = lerp(all_four - three, (all_four - two) * saturated(left - 3.0f) * 0.5f, blend);
  weights.c = all_four - two - weights.d;
  return weights;
}

Float byte_of(Uint four, uint index) {
  return Float(Int((four >> (8u * index)) & 255u));
}

Float weighed(Uint four, Float left, Float right, Float upper, Float lower) {
  return (byte_of(four, 0u) * left + byte_of(four, 1u) * right) * upper +
         (byte_of(four, 2u) * left + byte_of(four, 3u) * right) * lower;
}

// Words past the plane's edge are read, but weigh nothing.
Float plane_coverage(Float x, Float y, Square square, Extra plane) {
  float scale = uintBitsToFloat(plane.d.z);
  Float half_size = square.size * (scale * 0.5f);
  Float per_size = square.per_size * (1.0f / scale);
  Float beyond = saturated(half_size * (2.0f * rays.texel_limit) - 1.0f);
  Weights across = weights_along(x * plane.a.x + y * plane.a.y + (plane.b.x - half_size), per_size, beyond * beyond,
                                 plane.c.x, plane.c.z, plane.b.z);
  Weights down = weights_along(x * plane.a.z + y * plane.a.w + (plane.b.y - half_size), per_size, beyond * beyond,
                               plane.c.y, plane.c.w, plane.b.w);
  Uint first = Uint(down.first_word * int(plane.d.y) + across.first_word);
  return (weighed(gathered(plane.d.x, first), across.a, across.b, down.a, down.b) +
          weighed(gathered(plane.d.x + 1u, first), across.c, across.d, down.a, down.b) +
          weighed(gathered(plane.d.x + plane.d.y, first), across.a, across.b, down.c, down.d) +
          weighed(gathered(plane.d.x + plane.d.y + 1u, first), across.c, across.d, down.c, down.d)) *
         (1.0f / 255.0f);
}

// What one input has of a footprint: its samples, what pages add to them, and the coverage of both.
struct Share {
  Uint samples;
  Float added;
  Float coverage;
};

Float sampled_share(Uint samples) {
  return Float(count_bits(samples & ~kTouched)) * (1.0f / float(kSamples));
}

// Samples alone would flicker as they cross edges. So areas are added exactly, and samples only say what part of
// that sum was counted more than once.
Share share_of(uint source, Float x, Float y, Square square, bool touches) {
  Share share;
  share.added = Float(0.0f);
  Uint once = Uint(0u);
  Uint twice = Uint(0u);
  Uint thrice = Uint(0u);
  Float area = Float(0.0f);
  bool shapes = false;
  for (Item item = items_of(source); next_item(item);) {
    if (item.extra != kPlain && extra_at(item.extra).d.w == kPlain) {
      share.added = share.added + plane_coverage(x, y, square, extra_at(item.extra));
      continue;
    }
    Float x0 = samples_up_to(item.box.x, square.x, square.per_size);
    Float y0 = samples_up_to(item.box.y, square.y, square.per_size);
    Float x1 = samples_up_to(item.box.z, square.x, square.per_size);
    Float y1 = samples_up_to(item.box.w, square.y, square.per_size);
    Float own = (x1 - x0) * (y1 - y0) * (1.0f / float(kSamples * kSamples));
    Uint samples = ((Uint(1u) << Uint(Int(x1 + 0.5f))) - (Uint(1u) << Uint(Int(x0 + 0.5f)))) &
                   (lowest_samples(Int(y1 + 0.5f)) ^ lowest_samples(Int(y0 + 0.5f)));
    if (touches) samples = mix(samples, samples | kTouched, own > 0.0f);
    if (item.extra != kPlain) {
      samples = cut_to_sides(samples, square, extra_at(item.extra));
      own = sampled_share(samples);
    }
    area = area + own;
    thrice = thrice | (twice & samples);
    twice = twice | (once & samples);
    once = once | samples;
    shapes = true;
  }
  if (shapes && in_any_lane((twice & ~kTouched) != 0u)) {
    Float united = sampled_share(once);
    Float piled = united + sampled_share(twice) + sampled_share(thrice);
    Float least = united - mix(Float(0.1f), Float(0.0f), united > 0.99f);
    area = mix(area, min(max(area * united / max(piled, Float(1e-9f)), least), united + 0.1f), piled > united);
  }
  share.samples = once;
  share.coverage = min(area + share.added, Float(1.0f));
  return share;
}

// Samples combine exactly. Coverages from pages have no places, and combine as if the layers were unrelated.
APART Float derived_coverage(uint slab, Share shares[kMostInputs]) {
  uint inputs = slab_word(slab, kSlabInputCount);
  Float added = Float(0.0f);
  for (uint source = 0u; source < inputs; ++source) added = added + shares[source].added;
  Float likely = Float(0.0f);
  Uint samples = Uint(0u);
  for (uint index = 0u; index < slab_word(slab, kSlabCaseCount); ++index) {
    uint wanted = table(slab_word(slab, kSlabCases) + index);
    Float product = Float(1.0f);
    Uint common_samples = Uint(~0u);
    for (uint source = 0u; source < inputs; ++source) {
      if (((wanted >> source) & 0x10001u) == 0u) continue;
      bool inside = ((wanted >> source) & 1u) != 0u;
      Float coverage = shares[source].coverage;
      product = product * (inside ? coverage : 1.0f - coverage);
      common_samples = common_samples & (inside ? shares[source].samples : ~shares[source].samples);
    }
    likely = likely + product;
    samples = samples | common_samples;
  }
  return mix(sampled_share(samples), likely, added > 0.0f);
}

Float coverage_at(uint slab, Stretch stretch) {
  Square square;
  square.x = stretch.x - stretch.size * 0.5f;
  square.y = stretch.y - stretch.size * 0.5f;
  square.size = stretch.size;
  square.per_size = stretch.per_size;
  uint inputs = slab_word(slab, kSlabInputCount);
  float least = slab_float(slab, kSlabFloor);
  Share shares[kMostInputs];
  Share share;
  uint source = 0u;
  do {
    share = share_of(source, stretch.x, stretch.y, square, least > 0.0f && inputs == 1u);
    if (inputs > 1u) shares[source] = share;
  } while (++source < inputs);
  if (inputs > 1u && afford((slab_word(slab, kSlabCaseCount) + 4u) * (inputs + 1u))) {
    share.coverage = derived_coverage(slab, shares);
    share.samples = Uint(0u);
  }
  if (least == 0.0f) return share.coverage;
  return max(
      share.coverage,
      one_if(share.samples != 0u || (share.added > 0.0f && share.coverage > 0.0f) || share.coverage > 0.01f) * least);
}

struct Sweep {
  Float first;  // The coverage where a stretch starts.
  Float last;
  Float open;  // The share of the ray that gets through.
};

// Slices a stretch. Walls stop a ray where coverage rises; shapes too fine to show that way are taken to be strewn
// evenly. All of it varies smoothly with the stretch, so nothing pops as the camera moves.
Sweep sweep_of(uint slab, Stretch stretch, Bool going) {
  Float span = mix(Float(0.0f), max(stretch.run - stretch.size * 0.5f, Float(0.0f)), going);
  float per_shape = 1.0f / slab_float(slab, kSlabTypical);
  Float strewn = saturated(stretch.size * (0.7f * per_shape) - 0.5f) * (0.6f * per_shape);
  Sweep sweep;
  sweep.first = sweep.last = sweep.open = Float(0.0f);
  Stretch slice = stretch;
  slice.run_x = slice.run_y = Float(0.0f);
  // Each slice then meets few of the shapes along the whole stretch.
  bool far_apart = in_any_lane(span > stretch.size * 2.5f);
  Float done = Float(0.0f);
  Float passed = stretch.run - span;
  for (bool starting = true;; starting = false) {
    Float coverage = Float(0.0f);
    if (!far_apart || choose_for(slab, slice, going)) coverage = coverage_at(slab, slice);
    Float thinning = coverage * (passed * strewn) + 1.0f;
    if (starting) {
      sweep.first = coverage;
      sweep.open = (1.0f - coverage) / thinning;
    } else {
      sweep.open = sweep.open * (1.001f - max(coverage, sweep.last)) / ((1.001f - sweep.last) * thinning);
    }
    sweep.last = coverage;
    if (!in_any_lane(done < span) || !afford(4u)) break;
    Float next = min(done + max(stretch.size * 0.8f, span * (1.001f / rays.most_slices)), span);
    passed = next - done;
    done = next;
    Float share = done / max(stretch.run, Float(1e-20f));
    slice.x = stretch.run_x * share + stretch.x;
    slice.y = stretch.run_y * share + stretch.y;
  }
  return sweep;
}
