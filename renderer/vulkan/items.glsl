// The list that a packet's walk makes, for rays.comp. Its start is in shared memory, and the rest spills to the
// workgroup's `kItemBytes`. When that is full, the packet is left to the C++ build.

const uint kSharedItems = 640u;
const uint kSharedExtras = 48u;
const uint kMostItems = 14u * 1024u;
const uint kMostExtras = 2432u;

// clang-format off
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer Items {
  vec4 boxes[kMostItems];
  uint numbers[kMostItems];
  Extra extras[kMostExtras];
};
// clang-format on

shared vec4 item_boxes[kSharedItems];
shared uint item_numbers[kSharedItems];
shared Extra item_extras[kSharedExtras];
shared uint listed;
shared uint extra_count;
shared uint ends[kMostInputs + 1u];  // Of each input's items, after a zero.
shared uint overflowed;

#define spilled Items(list_address(gl_WorkGroupID.x* kItemBytes))

void list_item(vec4 box, uint extra) {
  uint index = atomicAdd(listed, 1u);
  if (index < kSharedItems) {
    item_boxes[index] = box;
    item_numbers[index] = extra;
  } else if (index < kMostItems) {
    spilled.boxes[index] = box;
    spilled.numbers[index] = extra;
  } else {
    overflowed = 1u;
  }
}

void list_box(vec4 box) {
  list_item(box, kPlain);
}

void list_extra(vec4 box, Extra extra) {
  uint index = atomicAdd(extra_count, 1u);
  if (index < kSharedExtras) {
    item_extras[index] = extra;
  } else if (index < kMostExtras) {
    spilled.extras[index] = extra;
  } else {
    overflowed = 1u;
  }
  list_item(box, index);
}

void start_list() {
  if (thread == 0u) listed = extra_count = 0u;
}

void list_only(vec4 box) {
  if (thread == 0u) {
    list_box(box);
    ends[1] = 1u;
  }
  meet();
}

bool is_empty(uint source) {
  return stopped || ends[source] == ends[source + 1u];
}

Extra extra_at(uint index) {
  if (index < kSharedExtras) return item_extras[index];
  return spilled.extras[index];
}

vec4 box_at(uint index) {
  if (index < kSharedItems) return item_boxes[index];
  return spilled.boxes[index];
}

uint number_at(uint index) {
  if (index < kSharedItems) return item_numbers[index];
  return spilled.numbers[index];
}

uint end_of(uint sources) {
  return ends[sources];
}
