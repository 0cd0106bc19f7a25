// What the stages of the kernel hand to each other. Tile space has u to the right and v down, from the tile's corner.

// A whole point near the tile's corner is its anchor. A point at (u, v) units from the anchor lies at
// (u, v) * scale + offset, in 128ths of a pixel.
struct Tile {
  float scale;
  float offset_u;
  float offset_v;
  uint layers;  // The buckets being drawn.
};

// Takes a cell's units to the top cell's, measured from the anchor.
struct Affine {
  double ux;
  double uy;
  double vx;
  double vy;
  double u;
  double v;
};

SHARED Affine then(Affine inner, Affine outer) {
  Affine affine;
  affine.ux = outer.ux * inner.ux + outer.uy * inner.vx;
  affine.uy = outer.ux * inner.uy + outer.uy * inner.vy;
  affine.vx = outer.vx * inner.ux + outer.vy * inner.vx;
  affine.vy = outer.vx * inner.uy + outer.vy * inner.vy;
  affine.u = outer.ux * inner.u + outer.uy * inner.v + outer.u;
  affine.v = outer.vx * inner.u + outer.vy * inner.v + outer.v;
  return affine;
}

// A link that waits on the stack, and how its cell lies on the tile.
struct Entry {
  ivec4 window;  // Only what meets this box, in the cell's shifted units, can show.
  ivec2 anchor;  // In the cell's units, unless kFree.
  uint address;
  uint info;
  uvec2 clip;    // Fills are cut to it: two corners, 16 bits each way, in 128ths of a pixel.
  uint filled;   // Buckets whose fill is still to be drawn.
  uint addable;  // Buckets that may come from a pyramid.
};

// A convex shape. Each vector holds one number per side, in pixels.
struct Quad {
  ivec4 sample_box;  // Holds all its samples within the clip.
  vec4 normal_u;     // Points inwards.
  vec4 normal_v;
  vec4 offset;  // The distance inside a side is normal . p + offset.
  vec4 start;   // Where the side starts and ends, along (normal_v, -normal_u).
  vec4 end;
  uvec4 slants;  // Where its masks are in the table of slants; 0 if it is level or plumb.
  TileRect box;
};

// How far a side reaches past its true place, so that two shapes that share it leave no sample to neither.
const float kSideSlackPx = 2e-4f;

// How a page lies on the tile: texel = (u, v) in pixels through the matrix, plus (x, y).
struct PageMap {
  float xu;
  float xv;
  float yu;
  float yv;
  float x;
  float y;
  float extent_x;
  float extent_y;
  float blend;  // How far the filter has gone over to the next coarser level.
  ivec4 clip;   // The part of the entry's clip that the page can reach.
};

// What one pixel covers of a page, along one axis, in texels.
struct Footprint {
  float low;
  float high;
  float gain;
  int first_word;
  int last_word;
};

// Two by two words of a plane that one pixel reads, and the weights of their texels. They are all that it reads in a
// moving frame of an upright page; otherwise there are up to two such patches each way.
struct Taps {
  uint first;
  uint stride;
  vec4 across;
  vec4 down;
  uint last_patch;
};

// Beside its samples, a pixel has a second word per layer: coverage from pyramids below, the outline's alpha above.
const uint kOutlineShift = 24u;
const uint kAddedMask = (1u << kOutlineShift) - 1u;
const float kAddedOne = 65536.0f;

// The least coverage that a touched pixel is shaded with, so that a lone via shows and dense vias stay translucent.
const float kVisibleFloor = 0.18f;

const uint kPlanesPerEntry = 31u;
