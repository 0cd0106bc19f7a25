// A step of a walk takes as long as all the kinds of entry in it together. So bin.comp sets leaves aside, rectangles
// and trapezoids apart, until each team can have one. They push nothing, so such a step needs no barrier either.

// A thread finds at most one leaf in a step, and fewer than a step's worth wait before that.
const uint kRingLeaves = kThreads + kThreads / kFan;

shared Entry leaf_rings[2u * kRingLeaves];
shared uint leaves_added[2];  // These only ever count up.

// The same in every thread.
uvec2 leaves_seen = uvec2(0u);
uvec2 leaves_taken = uvec2(0u);

bool add_leaf(Entry entry) {
  uint ring = kind_of(entry.info) - kRects;
  if (ring >= 2u || (entry.info & kFree) != 0u) return false;
  leaf_rings[ring * kRingLeaves + atomicAdd(leaves_added[ring], 1u) % kRingLeaves] = entry;
  return true;
}

#define set_aside add_leaf

// After a step that may have added some.
void count_leaves() {
  leaves_seen = uvec2(leaves_added[0], leaves_added[1]);
}

// Takes up to a leaf for each team, if at least `least` of a kind wait. Returns how many.
uint take_leaves(uint least, out Entry entry) {
  uvec2 waiting = leaves_seen - leaves_taken;
  bool rects = waiting.x >= least;
  uint count = rects || waiting.y >= least ? min(rects ? waiting.x : waiting.y, kThreads / kFan) : 0u;
  entry = leaf_rings[(rects ? 0u : kRingLeaves) +
                     ((rects ? leaves_taken.x : leaves_taken.y) + thread / kFan) % kRingLeaves];
  leaves_taken += rects ? uvec2(count, 0u) : uvec2(0u, count);
  return count;
}
