// One ray: where it runs, and what it has seen. Distances along it count from its origin.

Float lerp(Float from, Float to, Float share) {
  return (to - from) * share + from;
}

Float saturated(Float value) {
  return min(max(value, Float(0.0f)), Float(1.0f));
}

Float one_if(Bool condition) {
  return mix(Float(0.0f), Float(1.0f), condition);
}

uint slab_word(uint slab, uint field) {
  return table(kSlabs + slab * kSlabWords + field);
}

float slab_float(uint slab, uint field) {
  return uintBitsToFloat(slab_word(slab, field));
}

// A place on a ray, and the surface there. A normal of (0, 0) is that of a top or a bottom; it may face either way.
struct Strike {
  Float t;
  Float nx;
  Float ny;
};

Strike strike_at(Float t, Float nx, Float ny) {
  Strike strike;
  strike.t = t;
  strike.nx = nx;
  strike.ny = ny;
  return strike;
}

Strike chosen(Strike no, Strike yes, Bool condition) {
  return strike_at(mix(no.t, yes.t, condition), mix(no.nx, yes.nx, condition), mix(no.ny, yes.ny, condition));
}

// Materials, each weighted by its share of the ray.
struct Matter {
  Float weight;
  Float red;
  Float green;
  Float blue;
  Float metalness;
  Float roughness;
};

Matter no_matter() {
  Matter matter;
  matter.weight = matter.red = matter.green = matter.blue = matter.metalness = matter.roughness = Float(0.0f);
  return matter;
}

// The part of one slab that a ray passes over next: from (x, y) on by (run_x, run_y), `size` wide.
struct Stretch {
  Float x;
  Float y;
  Float run_x;
  Float run_y;
  Float run;  // Its length.
  Float size;
  Float per_size;
  Float softness;  // 0 for a ray that meets prisms, 1 for one that takes coverage.
  Float rank;      // Rays of like rank go together. kNever if there is no stretch.
};

struct Ray {
  Int index;  // In its packet.
  Float x;
  Float y;
  Float z;
  Float dx;  // Of length one, and never quite zero.
  Float dy;
  Float dz;
  Float per_x;  // One over those.
  Float per_y;
  Float per_z;
  Float level;  // The length of (dx, dy).
  Float per_level;
  Float slant;  // How much wider it is on a level plane.
  Float width;  // At the origin.
  Float spread;
  Float eye;

  Strike start;   // Where it enters the frame's box.
  Strike hit;     // The nearest opaque prism, or else where it leaves the box.
  Float hit_tie;  // How far rounding may have moved it.
  Int hit_slab;   // -1 for none.
  Float clear;    // What is left of it before `hit`.
  Matter flats;
  Matter walls;
  Float wall_x;  // The walls' weighted normal.
  Float wall_y;
  Float wall_z;
  Strike foremost;  // Of all that it met, what has most weight. Shadows are worked out there.
  Float foremost_weight;

  // Within one slab.
  Strike entry;
  Float exit;
  Float reached;
  Float span;     // Of the stretch.
  Float seen;     // The coverage where the last stretch ended.
  Float leaving;  // 1 while it is in the solid that holds the eye, which is not drawn.
  Stretch stretch;

  Float skylight;
  Float sunlight;
};

Float width_at(INOUT(Ray) ray, Float t) {
  return max(ray.spread * t + ray.width, Float(0.0f));
}

// Neighbours in this order are neighbours in the picture: 8 are four by two, and 32 eight by four.
SHARED Int ray_column(Int index) {
  return (index & 3) | ((index >> 2) & 4) | ((index >> 3) & 8);
}

SHARED Int ray_row(Int index) {
  return ((index >> 2) & 3) | ((index >> 3) & 4) | ((index >> 4) & 8);
}

Float off_zero(Float value) {
  return mix(value, Float(1e-15f), abs(value) < 1e-15f);
}

// Starts ray `index` of the packet at `corner_px`. No two rays of a pixel share a row or a column.
void start_ray(INOUT(Ray) ray, vec2 corner_px, Int index) {
  int last = (1 << rays.ray_shift) - 1;
  float step_px = 1.0f / float(last + 1);
  ray.index = index;
  Int column = ray_column(index);
  Int row = ray_row(index);
  Float u = (Float(column) + (Float(row & last) + 0.5f) * step_px) * step_px + (corner_px.x - rays.centre_px.x);
  Float v = (Float(row) + (Float(~column & last) + 0.5f) * step_px) * step_px + (corner_px.y - rays.centre_px.y);
  ray.x = u * rays.origin_right.x + v * rays.origin_down.x + rays.origin.x;
  ray.y = u * rays.origin_right.y + v * rays.origin_down.y + rays.origin.y;
  ray.z = u * rays.origin_right.z + v * rays.origin_down.z + rays.origin.z;
  Float dx = u * rays.heading_right.x + v * rays.heading_down.x + rays.heading.x;
  Float dy = u * rays.heading_right.y + v * rays.heading_down.y + rays.heading.y;
  Float dz = u * rays.heading_right.z + v * rays.heading_down.z + rays.heading.z;
  Float heading = sqrt(dx * dx + dy * dy + dz * dz);
  Float unit = 1.0f / heading;
  ray.dx = off_zero(dx * unit);
  ray.dy = off_zero(dy * unit);
  ray.dz = off_zero(dz * unit);
  ray.per_x = 1.0f / ray.dx;
  ray.per_y = 1.0f / ray.dy;
  ray.per_z = 1.0f / ray.dz;
  ray.level = sqrt(ray.dx * ray.dx + ray.dy * ray.dy);
  ray.per_level = 1.0f / ray.level;
  ray.slant = min(sqrt(abs(ray.per_z)) * 1.3f - 0.3f, Float(8.0f));
  ray.width = Float(rays.origin.w);
  ray.spread = unit * rays.heading.w;
  ray.eye = heading * rays.eye;

  Float xa = (rays.low.x - ray.x) * ray.per_x;
  Float xb = (rays.high.x - ray.x) * ray.per_x;
  Float ya = (rays.low.y - ray.y) * ray.per_y;
  Float yb = (rays.high.y - ray.y) * ray.per_y;
  Float across = one_if(min(xa, xb) > min(ya, yb));
  ray.start = strike_at(max(max(min(xa, xb), min(ya, yb)), ray.eye), across, 1.0f - across);
  ray.hit = strike_at(min(max(xa, xb), max(ya, yb)), Float(0.0f), Float(0.0f));
  ray.hit_tie = Float(0.0f);
  ray.hit_slab = Int(-1);
  ray.clear = ray.skylight = ray.sunlight = Float(1.0f);
  ray.flats = ray.walls = no_matter();
  ray.wall_x = ray.wall_y = ray.wall_z = ray.foremost_weight = Float(0.0f);
  ray.foremost = strike_at(Float(0.0f), Float(0.0f), Float(0.0f));
}

// How far apart two distances along a ray can be by rounding alone.
Float tolerance(INOUT(Ray) ray, Float t) {
  return (abs(t) + abs(ray.x) + abs(ray.y) + abs(ray.z)) * 2e-6f;
}

void add_to(INOUT(Matter) matter, Uint slab, Float weight, Float light) {
  Uint at = slab * kSlabWords + kSlabs;
  matter.weight = matter.weight + weight;
  matter.red = table_floats(at + kSlabRed) * (weight * light) + matter.red;
  matter.green = table_floats(at + kSlabGreen) * (weight * light) + matter.green;
  matter.blue = table_floats(at + kSlabBlue) * (weight * light) + matter.blue;
  matter.metalness = table_floats(at + kSlabMetalness) * weight + matter.metalness;
  matter.roughness = table_floats(at + kSlabRoughness) * weight + matter.roughness;
}

void note_foremost(INOUT(Ray) ray, Strike strike, Float weight) {
  if (!has_shadows()) return;
  ray.foremost = chosen(ray.foremost, strike, weight > ray.foremost_weight);
  ray.foremost_weight = max(ray.foremost_weight, weight);
}

// Gives `weight` of the ray to a slab. A wall darkens towards its foot, and turns up along its top edge to catch the
// light: that marks where shapes end, and unlike an outline it cannot show inside shapes that are fused.
void add_surface(INOUT(Ray) ray, Uint slab, Strike strike, Float weight) {
  ray.clear = ray.clear - weight;
  Bool wall = abs(strike.nx) + abs(strike.ny) > 0.0f;
  Float facing = mix(Float(1.0f), Float(-1.0f), strike.nx * ray.dx + strike.ny * ray.dy > 0.0f);
  strike.nx = strike.nx * facing;
  strike.ny = strike.ny * facing;
  note_foremost(ray, strike, weight);
  Float walled = mix(Float(0.0f), weight, wall);
  if (in_any_lane(weight > walled)) add_to(ray.flats, slab, weight - walled, Float(1.0f));
  if (!in_any_lane(walled > 0.0f)) return;

  Uint at = slab * kSlabWords + kSlabs;
  Float top = table_floats(at + kSlabTop);
  Float thickness = top - table_floats(at + kSlabBottom);
  Float depth = mix(Float(0.0f), top - (ray.dz * strike.t + ray.z), walled > 0.0f);
  Float bevel = min(thickness, table_floats(at + kSlabTypical)) * 0.14f;
  Float rim =
      saturated(1.0f - depth / bevel) * saturated(bevel / max(width_at(ray, strike.t), Float(1e-20f)) * 0.6f - 0.5f);
  add_to(ray.walls, slab, walled, 1.0f - saturated(depth / thickness) * 0.3f);
  ray.wall_x = strike.nx * walled + ray.wall_x;
  ray.wall_y = strike.ny * walled + ray.wall_y;
  ray.wall_z = rim * walled * 1.6f + ray.wall_z;
}
