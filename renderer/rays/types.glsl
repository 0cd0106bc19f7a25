// The 3D kernel. Like renderer/kernel, whose scene it walks, it is written in the common subset of GLSL and C++.
//
// Rays go in packets. A packet crosses the slabs front to back, a stretch at a time: it walks the scene for the strip
// of one slab that its rays pass over, and lists the shapes and pyramid pages there. Each ray that is thin beside
// those shapes then stops at the first prism, and each that is wide takes their coverage as opacity.
//
// This file has what the host tells the kernel. Lengths are the top cell's units, and colours are linear.

const int kPacketSide = 16;  // In rays; a pixel has one, four or sixteen.
const uint kPacketRays = 256u;
const float kNever = 1e30f;

// Starts the frame's table. Positions count from `anchor`, which is near what the camera sees best.
struct RayFrame {
  dvec2 anchor;
  // The ray through the picture's centre, and what a pixel to the right and a pixel down add to it. The fourth number
  // is a ray's width: at the origin, and what a heading's length adds.
  vec4 origin;
  vec4 origin_right;
  vec4 origin_down;
  vec4 heading;
  vec4 heading_right;
  vec4 heading_down;
  vec4 low;  // Rays are cut to this box.
  vec4 high;
  vec4 die;         // The substrate's x0, y0, x1, y1.
  vec4 right;       // The picture's x axis.
  vec4 background;  // In sRGB, from 0 to 255.
  vec2 centre_px;
  vec2 light;         // The cosine and sine of its turn.
  vec2 sun;           // How far a ray towards the light moves while it rises by one.
  float sky;          // 1 if light comes from above, -1 if from below, and 0 for no shadows.
  float eye;          // Where rays start, in headings from their origin.
  float blur;         // How much wider than its ray a footprint is.
  float texel_limit;  // The widest texel that may stand in for geometry, in footprints.
  float most_slices;  // That a wide ray takes of one stretch.
  uint ray_shift;     // A pixel has 2^ray_shift rays each way.
  uint slab_count;
  uint orders;   // The slabs as a falling ray meets them, then as a rising one does.
  uint matcaps;  // Both addresses are in the table.
  float spent;   // The last share of a ray, which is not followed: what it has met stands in for the rest.
  float haste;   // How much more it is blurred where detail is just too fine to see, and dearest to draw.
};

// Slabs follow. One without inputs is the substrate. Where two coincide, the later one is seen.
const uint kSlabs = 68u;
const uint kSlabBottom = 0u;
const uint kSlabTop = 1u;
const uint kSlabTypical = 2u;  // How wide its shapes are.
const uint kSlabDetail = 3u;   // A ray much thinner than this meets prisms.
const uint kSlabRed = 4u;
const uint kSlabGreen = 5u;
const uint kSlabBlue = 6u;
const uint kSlabMetalness = 7u;
const uint kSlabRoughness = 8u;
const uint kSlabOpacity = 9u;
const uint kSlabFloor = 10u;  // The least coverage of a footprint that it touches.
const uint kSlabInputCount = 11u;
const uint kSlabInputs = 12u;  // The address of `kInputWords` for each, as a `Search` ends.
const uint kSlabCaseCount = 13u;
const uint kSlabCases = 14u;   // The address of a word for each: the inputs inside, and from bit 16 those outside.
const uint kSlabNeeded = 15u;  // The inputs that every case is inside.
const uint kSlabWords = 16u;
const uint kInputWords = 5u;
const uint kMostInputs = 8u;

// A matcap gives the light that a surface sends to the eye by its normal. A texel holds both matcaps, in bytes up to
// kMatcapRange: the plain one's diffuse light and gloss, then the metallic one's warm and cool reflections. The level
// with n texels a side starts at word n * n.
const int kMatcapSide = 64;
const int kMatcapLevels = 4;
const float kMatcapRange = 2.5f;

// What a walk lists is a box, and unless that is all, an `Extra`.
const uint kPlain = 0xffffffffu;

// A convex quad: for each side an inward normal (a, b), an offset (c), and in d its place in the table of slants, or
// 0 if the box stands for that side.
// A page's plane: the matrix to texels (a), their origin and extent (b), the texels to use (c), and in d their
// address, the words in a row, the bits of texels to a unit, and kPlain.
struct Extra {
  vec4 a;
  vec4 b;
  vec4 c;
  uvec4 d;
};

// What one walk looks for. Its entries measure from a whole point in the middle of it, as a tile's do from its anchor.
struct Search {
  vec4 box;         // From that point.
  vec2 offset;      // That point, from the frame's anchor.
  vec2 strip;       // Only points p with |strip . p| <= 1 count.
  float texel_dbu;  // The widest texel that may be listed.
  float slack;      // Above the rounding error of any position.
  uint buckets;
  uint layer_count;
  uint layers;   // Their address in the table.
  uvec2 holder;  // The link to the placement that has them all, or 0 for the top cell.
};

// The least of each number over a packet: see footprints.glsl.
struct PacketExtent {
  vec4 box;
  float strip_low;
  float strip_high;
  float size;
  float softness;
  float rank_low;
  float rank_high;
};

// What the walks for one slab come to.
const uint kListed = 0u;
const uint kNothing = 1u;
const uint kTooMuch = 2u;

// A walk for thin rays that takes more entries than this has met shapes far finer than their layer's. It is dropped,
// and the slab's detail taken to be finer.
const uint kMostThinEntries = 1024u;
