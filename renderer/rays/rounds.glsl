// Lists what the stretches of a packet may meet, as the rays get there. The target's `packet_extent` takes minima over
// all of a packet's rays.

Float least_if(Float least, Float value, Bool condition) {
  return mix(least, min(least, value), condition);
}

void widen(INOUT(Extent) extent, Stretch stretch, vec2 across, float rank_limit) {
  Bool going = stretch.rank <= rank_limit;
  if (!in_any_lane(going)) return;
  Bounds box = bounds_of(stretch);
  extent.box.x0 = least_if(extent.box.x0, box.x0, going);
  extent.box.y0 = least_if(extent.box.y0, box.y0, going);
  extent.box.x1 = least_if(extent.box.x1, box.x1, going);
  extent.box.y1 = least_if(extent.box.y1, box.y1, going);
  Float aside = stretch.x * across.x + stretch.y * across.y;
  Float drift = stretch.run_x * across.x + stretch.run_y * across.y;
  Float reach = stretch.size * ((abs(across.x) + abs(across.y)) * 0.5f);
  extent.strip_low = least_if(extent.strip_low, aside + min(drift, Float(0.0f)) - reach, going);
  extent.strip_high = least_if(extent.strip_high, -(aside + max(drift, Float(0.0f)) + reach), going);
  extent.size = least_if(extent.size, stretch.size, going);
  extent.softness = least_if(extent.softness, stretch.softness, going);
  extent.rank_low = least_if(extent.rank_low, stretch.rank, going);
  extent.rank_high = least_if(extent.rank_high, -stretch.rank, going);
}

Extent no_extent() {
  Extent extent;
  extent.box.x0 = extent.box.y0 = extent.box.x1 = extent.box.y1 = extent.strip_low = extent.strip_high = extent.size =
      extent.softness = extent.rank_low = extent.rank_high = Float(kNever);
  return extent;
}

// Lists each input of a slab. Thin rays get geometry alone, unless that takes more than `most_entries`.
APART uint list_slab(uint slab, PacketExtent packet, Search sought, uint most_entries) {
  if (is_nowhere(sought)) return kNothing;
  uint inputs = slab_word(slab, kSlabInputCount);
  start_list();
  if (inputs == 0u) list_only(rays.die);
  bool wide = packet.softness >= 1.0f;
  for (uint source = 0u; source < inputs; ++source) {
    if (!list_input(source, for_input(sought, slab, source), wide ? 0xffffffffu : most_entries)) return kTooMuch;
    if (is_needed(slab, source) && is_empty(source)) return kNothing;
  }
  return kListed;
}

// In rounds, each for the waiting stretches of least rank. `across` is square to the way that they run.
APART void cross_slab(uint slab, uint pass, vec2 across) {
  float detail = slab_float(slab, kSlabDetail);
  float rank_limit = kAnyRank;
  for (bool starting = true;; starting = false) {
    Extent extent = no_extent();
    EACH_RAY {
      if (pass < kToSky) {
        if (starting) enter_slab(ray, slab, pass == kFalling);
        plan_stretch(ray, slab, detail);
      } else if (starting) {
        plan_cone(ray, slab, pass == kToSun);
      }
      widen(extent, ray.stretch, across, rank_limit);
    }
    PacketExtent packet = packet_extent(extent);
    if (packet.rank_low == kNever) return;
    float alike = packet.rank_low * (pass < kToSky ? kAlike : 4.0f);
    if (-packet.rank_high > alike) {
      rank_limit = alike;
      continue;
    }
    uint found = list_slab(slab, packet, search_over(packet, across, pass >= kToSky),
                           rays.blur > 0.0f && detail > 1.0f ? kMostThinEntries : 0xffffffffu);
    if (found == kTooMuch) {
      detail *= 0.125f;
    } else {
      EACH_RAY cross_stretch(ray, slab, pass, rank_limit, found == kListed);
    }
    rank_limit = kAnyRank;
  }
}
