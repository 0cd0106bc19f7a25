// Takes one ray through one slab, a stretch at a time.

void enter_slab(INOUT(Ray) ray, uint slab, bool falling) {
  Float near = (slab_float(slab, falling ? kSlabTop : kSlabBottom) - ray.z) * ray.per_z;
  ray.exit = (slab_float(slab, falling ? kSlabBottom : kSlabTop) - ray.z) * ray.per_z;
  ray.entry = chosen(ray.start, strike_at(near, Float(0.0f), Float(0.0f)), near >= ray.start.t);
  ray.reached =
      mix(Float(kNever), ray.entry.t, (falling ? ray.dz < 0.0f : ray.dz > 0.0f) && ray.clear > rays.spent * 1.01f);
  ray.seen = Float(0.0f);
  ray.leaving = one_if(ray.entry.t <= ray.eye);
}

// Finds the ray's next stretch. They grow with the way behind them, so even a level ray needs few.
void plan_stretch(INOUT(Ray) ray, uint slab, float detail) {
  ray.stretch.rank = Float(kNever);
  if (!in_any_lane(ray.reached < kNever)) return;
  // A face that coincides with the one already hit may yet win over it.
  Float end = min(ray.exit, ray.hit.t + ray.hit_tie * 2.0f);
  Bool waiting = ray.reached < end;
  if (!in_any_lane(waiting)) return;
  Float from = mix(Float(0.0f), ray.reached, waiting);
  Float behind = ray.reached - ray.entry.t;
  Float size = footprint_of(ray, slab, max(width_at(ray, from), behind * kLeastSpread));
  Float longest = max(size * 24.0f, Float(32.0f * detail)) * ray.per_level + behind * 0.5f;
  ray.span = mix(Float(0.0f), min(end - from, max(longest, abs(from) * 1e-3f)), waiting);
  ray.stretch.x = ray.dx * from + ray.x;
  ray.stretch.y = ray.dy * from + ray.y;
  ray.stretch.run_x = ray.dx * ray.span;
  ray.stretch.run_y = ray.dy * ray.span;
  ray.stretch.run = ray.level * ray.span;
  ray.stretch.size = mix(Float(1.0f), max(size, Float(1e-15f)), waiting);
  ray.stretch.per_size = 1.0f / ray.stretch.size;
  ray.stretch.softness = softness_of(size, detail);
  ray.stretch.rank = mix(Float(kNever), rank_for(size, detail), waiting);
}

// `share` is the part of the ray that meets prisms. Returns the rays that need no more of this slab.
Bool meet_prisms(INOUT(Ray) ray, uint slab, Bool going, Float share) {
  Strike start = ray.entry;
  start.t = mix(Float(kNever), ray.reached, going);
  Strike first = first_prism(ray, slab, start, mix(Float(-kNever), ray.reached + ray.span, going));
  // Rounding moves a slanted side a little, and so moves a glancing hit on it a lot.
  Float glance = max(abs(first.nx * ray.dx + first.ny * ray.dy), Float(1e-3f));
  Float tie = tolerance(ray, first.t);
  tie = mix(tie, (tie + search.slack) / glance, first.nx * first.ny != 0.0f);
  Float either = max(tie, ray.hit_tie);
  Bool met = going && first.t < kNever && first.t < ray.hit.t + mix(-either, either, ray.hit_slab < int(slab));
  float opacity = slab_float(slab, kSlabOpacity);
  // An opaque hit waits for the end, since a slab that overlaps this one may yet be nearer.
  Bool solid = met && share * opacity >= 1.0f;
  ray.hit = chosen(ray.hit, first, solid);
  ray.hit_tie = mix(ray.hit_tie, tie, solid);
  ray.hit_slab = mix(ray.hit_slab, Int(int(slab)), solid);
  if (in_any_lane(met && !solid)) {
    add_surface(ray, Uint(slab), first, mix(Float(0.0f), ray.clear * share * opacity, met && !solid));
  }
  return met && share >= 1.0f;
}

// `weight` is the part of the ray that takes the slab as coverage. Walls that are not seen one by one face the ray.
void meet_coverage(INOUT(Ray) ray, uint slab, Sweep sweep, Float weight) {
  Float through = sweep.open;
  if (in_any_lane(ray.seen > 0.0f)) through = min(through / (1.001f - min(ray.seen, sweep.first)), Float(1.0f));
  Bool on_top = ray.reached <= ray.entry.t && abs(ray.entry.nx) + abs(ray.entry.ny) == 0.0f;
  Float left = max(ray.clear - rays.spent, Float(0.0f));
  Float flat_part = mix(Float(0.0f), min(sweep.first * weight, left), on_top);
  Float wall_part = max(min((1.0f - through) * weight, left) - flat_part, Float(0.0f));
  ray.clear = ray.clear - (flat_part + wall_part);
  add_to(ray.flats, Uint(slab), flat_part, Float(1.0f));
  add_to(ray.walls, Uint(slab), wall_part, Float(0.85f));
  Float nx = -(ray.dx * ray.per_level);
  Float ny = -(ray.dy * ray.per_level);
  ray.wall_x = nx * wall_part + ray.wall_x;
  ray.wall_y = ny * wall_part + ray.wall_y;
  note_foremost(ray, strike_at(ray.reached, Float(0.0f), Float(0.0f)), flat_part);
  note_foremost(ray, strike_at(ray.reached + ray.span * 0.5f, nx, ny), wall_part);
}

// Moves the rays that are `going` to `end`. Rounding must not leave a last sliver to go.
void leave_stretch(INOUT(Ray) ray, Bool going, Float end) {
  Bool last = end >= min(ray.exit, ray.hit.t) - tolerance(ray, end) || ray.clear <= rays.spent * 1.01f;
  ray.reached = mix(ray.reached, mix(end, Float(kNever), last), going);
}

void end_ray(INOUT(Ray) ray) {
  Bool hit = ray.hit_slab >= 0;
  if (!in_any_lane(hit)) return;
  Strike strike = ray.hit;
  strike.t = mix(Float(0.0f), strike.t, hit);
  add_surface(ray, Uint(max(ray.hit_slab, Int(0))), strike,
              mix(Float(0.0f), max(ray.clear - rays.spent, Float(0.0f)), hit));
}
