// Where a thin ray meets the listed shapes. The target supplies `choose_items`, `items_of`, `next_item`, `extra_at`,
// and `least_of`, which takes a minimum over the few rays that it works on at a time.

// Narrows the list to what the rays at hand may meet. False if that is nothing.
bool choose_for(uint slab, Stretch stretch, Bool going) {
  Bounds box = bounds_of(stretch);
  Float slack = (abs(box.x0) + abs(box.y0) + abs(box.x1) + abs(box.y1)) * 2e-6f;
  vec4 near =
      vec4(least_of(mix(Float(kNever), box.x0 - slack, going)), least_of(mix(Float(kNever), box.y0 - slack, going)),
           -least_of(mix(Float(kNever), box.x1 - slack, going)), -least_of(mix(Float(kNever), box.y1 - slack, going)));
  return choose_items(near, max(slab_word(slab, kSlabInputCount), 1u), slab_word(slab, kSlabNeeded));
}

// A ray is within a shape's outline from `enter` up to, but not at, `leave`.
struct Passage {
  Strike enter;
  Strike leave;
};

Passage passage_through(INOUT(Ray) ray, Item item) {
  Float xa = (item.box.x - ray.x) * ray.per_x;
  Float xb = (item.box.z - ray.x) * ray.per_x;
  Float ya = (item.box.y - ray.y) * ray.per_y;
  Float yb = (item.box.w - ray.y) * ray.per_y;
  Float in_across = one_if(min(xa, xb) > min(ya, yb));
  Float out_across = one_if(max(xa, xb) < max(ya, yb));
  Passage passage;
  passage.enter = strike_at(max(min(xa, xb), min(ya, yb)), in_across, 1.0f - in_across);
  passage.leave = strike_at(min(max(xa, xb), max(ya, yb)), out_across, 1.0f - out_across);
  if (item.extra == kPlain) return passage;

  Extra quad = extra_at(item.extra);
  UNROLLED for (int side = 0; side < 4; ++side) {
    if (quad.d[side] == 0u) continue;
    Float inwards = off_zero(ray.dx * quad.a[side] + ray.dy * quad.b[side]);
    Float outside = -(ray.x * quad.a[side] + ray.y * quad.b[side] + quad.c[side]);
    Strike crossing = strike_at(outside / inwards, Float(quad.a[side]), Float(quad.b[side]));
    passage.enter = chosen(passage.enter, crossing, inwards > 0.0f && crossing.t > passage.enter.t);
    passage.leave = chosen(passage.leave, crossing, inwards < 0.0f && crossing.t < passage.leave.t);
  }
  return passage;
}

// The first point of a union of shapes, from `start` on. A face inside the union is never first.
Strike first_of_union(INOUT(Ray) ray, Strike start) {
  Strike first = strike_at(Float(kNever), Float(0.0f), Float(0.0f));
  for (Item item = items_of(0u); next_item(item);) {
    Passage passage = passage_through(ray, item);
    first = chosen(first, passage.enter, max(passage.enter.t, start.t) < passage.leave.t && passage.enter.t < first.t);
  }
  return chosen(first, start, first.t <= start.t);
}

// The same for any function of the inputs: goes from one side of a shape to the next until that holds, or `end` is
// passed. Sides that only rounding keeps apart are crossed together, so a shape cut along its own edge leaves no skin.
APART Strike first_of_cases(INOUT(Ray) ray, uint slab, Strike start, Float end) {
  Strike first = strike_at(Float(kNever), Float(0.0f), Float(0.0f));
  Strike at = start;
  while (in_any_lane(at.t <= end) && afford(slab_word(slab, kSlabCaseCount) + 2u * kMostInputs)) {
    Float probe = at.t + tolerance(ray, at.t);
    Strike next = strike_at(Float(kNever), Float(0.0f), Float(0.0f));
    Uint inside = Uint(0u);
    for (uint source = 0u; source < slab_word(slab, kSlabInputCount); ++source) {
      for (Item item = items_of(source); next_item(item);) {
        Passage passage = passage_through(ray, item);
        Bool ahead = max(passage.enter.t, probe) < passage.leave.t;
        Bool within = passage.enter.t <= probe;
        inside = mix(inside, inside | (1u << source), ahead && within);
        Strike side = chosen(passage.enter, passage.leave, within);
        next = chosen(next, side, ahead && side.t < next.t);
      }
    }
    Uint state = inside | (~inside << 16u);
    Float covered = Float(0.0f);
    for (uint index = 0u; index < slab_word(slab, kSlabCaseCount); ++index) {
      covered = covered + one_if((~state & table(slab_word(slab, kSlabCases) + index)) == 0u);
    }
    Bool going = at.t <= end;
    ray.leaving = mix(ray.leaving, ray.leaving * covered, going);
    Bool found = going && covered > ray.leaving;
    first = chosen(first, at, found);
    at = next;
    at.t = mix(Float(kNever), next.t, going && !found);
  }
  return first;
}

// kNever if the ray meets nothing from `start` to `end`.
Strike first_prism(INOUT(Ray) ray, uint slab, Strike start, Float end) {
  bool plain = slab_word(slab, kSlabInputCount) <= 1u && !in_any_lane(ray.leaving > 0.0f && start.t <= end);
  Strike first = plain ? first_of_union(ray, start) : first_of_cases(ray, slab, start, end);
  first.t = mix(Float(kNever), first.t, first.t <= end);
  return first;
}
