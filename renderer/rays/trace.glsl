// Takes a packet through the slabs. `EACH_RAY` runs a statement for all its `ray`s. Rays and their shadows' cones share
// one loop, so that a shader holds one copy of the walk. The target supplies `cross_slab` and `has_shadows`.

// The passes over the slabs. Rays meet them front to back.
const uint kFalling = 0u;
const uint kRising = 1u;
const uint kToSky = 2u;
const uint kToSun = 3u;

void cross_stretch(INOUT(Ray) ray, uint slab, uint pass, float rank_limit, bool any_listed) {
  Bool going = ray.stretch.rank <= rank_limit;
  if (!in_any_lane(going)) return;
  Float end = ray.reached + ray.span;
  Float leaving = mix(ray.leaving, Float(0.0f), going);
  Float seen = mix(ray.seen, Float(0.0f), going);
  if (any_listed && choose_for(slab, ray.stretch, going)) {
    Float softness = mix(Float(0.0f), ray.stretch.softness, going);
    Float weight = ray.clear * softness * slab_float(slab, kSlabOpacity);
    if (in_any_lane(going && softness < 1.0f)) {
      end = mix(end, Float(kNever), meet_prisms(ray, slab, going && softness < 1.0f, 1.0f - softness));
      leaving = ray.leaving;
    }
    if (in_any_lane(softness > 0.0f)) {
      Sweep sweep = sweep_of(slab, ray.stretch, softness > 0.0f);
      if (has_shadows() && pass >= kToSky) {
        darken(ray, pass == kToSun, sweep, going);
      } else {
        meet_coverage(ray, slab, sweep, weight);
      }
      seen = mix(seen, sweep.last, softness > 0.0f);
    }
  }
  ray.leaving = leaving;
  ray.seen = seen;
  ray.stretch.rank = mix(ray.stretch.rank, Float(kNever), going);
  if (pass < kToSky) leave_stretch(ray, going, end);
}

// The rays must be started. They are then ready to be shaded.
void trace_packet(vec2 corner_px) {
  float side_px = float(kPacketSide >> rays.ray_shift);
  vec4 heading = packet_heading(corner_px);
  vec2 across = across_from(heading);
  float sway = (abs(rays.heading_right.z) + abs(rays.heading_down.z)) * side_px + 1e-6f;
  for (uint pass = heading.z < sway ? kFalling : kRising; pass <= kToSun; ++pass) {
    if (pass == kRising && heading.z < -sway) continue;
    if (pass == kToSky) {
      EACH_RAY end_ray(ray);
      if (!has_shadows()) return;
    }
    for (uint turn = 0u; turn < rays.slab_count && may_go_on(); ++turn) {
      uint slab = table(rays.orders + (pass & 1u) * rays.slab_count + turn);
      bool casts = slab_word(slab, kSlabInputCount) != 0u && slab_float(slab, kSlabOpacity) >= 1.0f;
      if (pass < kToSky || casts) cross_slab(slab, pass, across);
    }
  }
}
