// What bin.comp hands to tile.comp for one bin. When any of it is full, the bin is crowded.

const uint kListedRanks = 1024u;
const uint kRankWords = kListedRanks / 32u;
const uint kMostSpecks = 4096u;
const uint kMostShapes = 256u;
const uint kMostPages = 32u;
const uint kMostQuads = 512u;
const uint kMostBinPages = 96u;

// A speck is a plain fill of a few pixels: 13 bits for each side of its box, and its rank.
const int kSpeckPixels = 16;

uvec2 packed_speck(ivec4 box, uint rank) {
  uvec4 sides = uvec4(box);
  return uvec2(sides.x | (sides.y << 13u) | (rank << 26u), sides.z | (sides.w << 13u) | ((rank >> 6u) << 26u));
}

ivec4 box_of_speck(uvec2 speck) {
  return ivec4(uvec4(speck.x, speck.x >> 13u, speck.y, speck.y >> 13u) & 0x1fffu);
}

// A quad of a few pixels becomes a speck for each of them: a side that no box has, the pixel, the rank; its samples.
const int kSampledPixels = 6;
const uint kSampled = 0x1fffu;

uvec2 sampled_speck(int x, int y, uint rank, uint mask) {
  return uvec2(kSampled | (pixel_index(x, y) << 13u) | (rank << 19u), mask);
}

bool is_sampled(uvec2 speck) {
  return (speck.x & kSampled) == kSampled;
}

uint pixel_of_speck(uvec2 speck) {
  return (speck.x >> 13u) & (kTileArea - 1u);
}

uint rank_of_speck(uvec2 speck) {
  return is_sampled(speck) ? speck.x >> 19u : (speck.x >> 26u) | ((speck.y >> 26u) << 6u);
}

// Any other shape: its box in 16 bits a side; its rank, open sides, flags and quad; its outline's strength.
const uint kShapeOpenShift = 10u;
const uint kShapeFilled = 1u << 14u;
const uint kShapeIsQuad = 1u << 15u;
const uint kShapeQuadShift = 16u;

uvec4 packed_shape(ivec4 box, uint flags, float outline) {
  uvec4 sides = uvec4(clamp(box, -32768, 32767)) & 0xffffu;
  return uvec4(sides.x | (sides.y << 16u), sides.z | (sides.w << 16u), flags, floatBitsToUint(outline));
}

TileRect rect_of_shape(uvec4 shape) {
  ivec2 corners = ivec2(shape.xy);
  return TileRect((corners.x << 16) >> 16, corners.x >> 16, (corners.y << 16) >> 16, corners.y >> 16, 0u,
                  (shape.z >> kShapeOpenShift) & 15u, shape.z & kShapeFilled, uintBitsToFloat(shape.w));
}

struct ListedPage {
  PageMap map;
  ivec4 clip;
  uint count;
  uvec2 planes[kPlanesPerEntry];  // The texels' address and the rank, or kHidden.
};

struct TileList {
  uvec4 counts;              // Of specks, shapes and pages; then whether the bin is crowded.
  uint partial[kRankWords];  // Layers that need planes.
  uint full[kRankWords];     // Layers that cover the tile.
  uint pages[kMostPages];
  uvec4 shapes[kMostShapes];
  uvec2 specks[kMostSpecks];
};

// clang-format off
layout(buffer_reference, std430, buffer_reference_align = 16) LIST_ACCESS buffer Lists {
  TileList tiles[kBinTiles];
  Quad quads[kMostQuads];
  ListedPage pages[kMostBinPages];
};
// clang-format on

Lists lists_of(uint bin_in_pass) {
  return Lists(list_address(bin_in_pass * kListBytes));
}
