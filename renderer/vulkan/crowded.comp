#version 460
#extension GL_GOOGLE_include_directive : require
// Draws the tiles of crowded bins straight from the scene. Reads the scene and the job; writes pixels and the status.
//
// Each workgroup takes tiles until none are left, or until it has done `kSteps` of work: drivers reset on long
// dispatches, lavapipe ends long loops silently, and other viewers are waiting. It then saves its tile for the next
// dispatch.

#define kThreads 128u
#define kSharedStack 64u
#define kSlots 32u
// clang-format off
#include "renderer/vulkan/common.glsl"
#include "renderer/vulkan/planes.glsl"
#include "renderer/vulkan/walker.glsl"
#include "renderer/vulkan/direct.glsl"

struct Saved {
  Progress progress;
  Tile tile;
  uint memory[kSavedBytes / 4u - 64u];
};
layout(buffer_reference, std430, buffer_reference_align = 16) buffer SavedBuffer { Saved at[]; };
// clang-format on

#define saved SavedBuffer(dispatch.saved).at[gl_WorkGroupID.x]

uint finished_tiles = 0u;

void shade_pixel() {
  ivec2 at = progress.corner + position_of(thread);
  Rgb color = progress.first_rank == 0u ? background() : colors[thread];
  for (uint group = 0u; group < kRanks / 32u; ++group) {
    for (uint left = present[group]; left != 0u; left &= left - 1u) {
      uint rank = group * 32u + uint(findLSB(left));
      uint planes = slots[rank];
      uint mask = is_full(rank) ? ~0u : planes != kNoSlot ? samples[planes + thread] : 0u;
      uint extra = planes != kNoSlot ? extras[planes + thread] : 0u;
      if (the_job.format == kOutputCoverage) {
        write_coverage(progress.bin, at, progress.first_rank + rank, mask, extra);
      } else {
        color = painted(color, progress.bin, at, progress.first_rank + rank, mask, extra);
      }
    }
  }
  colors[thread] = color;
}

void clear_planes(bool all_slots) {
  for (uint slot = thread / kFan; slot < kSlots; slot += kTeams) {
    if (!all_slots && slot_owners[slot] == kNoSlot) continue;
    for (uint pixel = thread % kFan; pixel < kTileArea; pixel += kFan) {
      samples[slot * kPlaneWords + pixel] = extras[slot * kPlaneWords + pixel] = 0u;
    }
  }
}

void take_tile() {
  do {
    finished_tiles += progress.busy;
    uint number = atomicAdd(the_status.taken_tiles, 1u);
    progress.busy = uint(number < the_job.status.crowded_bins * kBinTiles);
    if (progress.busy == 0u) return;
    progress.bin = bin_of(table(the_job.table_words + number / kBinTiles), kBinPx);
    progress.corner = corner_of(number % kBinTiles);
    progress.bin.clip_px = intersection(progress.bin.clip_px, ivec4(progress.corner, progress.corner + kTilePx));
  } while (any(greaterThanEqual(progress.bin.clip_px.xy, progress.bin.clip_px.zw)));
  progress.first_rank = 0u;
  progress.rank_count = kRanks;
}

// The rank in the batch of the first layer present that kSlots do not reach.
uint ranks_that_fit() {
  uint room = kSlots;
  uint group = 0u;
  for (; bitCount(present[group]) <= room; ++group) room -= bitCount(present[group]);
  uint left = present[group];
  for (; room != 0u; --room) left &= left - 1u;
  return group * 32u + uint(findLSB(left));
}

// One thread decides what follows a walk: the same layers in a narrower batch, the next batch, or the next tile.
void choose_batch() {
  if (progress.overflowed != 0u) {
    progress.rank_count = ranks_that_fit();
  } else if (progress.busy != 0u && progress.first_rank + progress.rank_count < frame.paint_count) {
    uint found = bitCount(present[0]) + bitCount(present[1]) + bitCount(present[2]) + bitCount(present[3]);
    progress.first_rank += progress.rank_count;
    if (2u * found <= kSlots) progress.rank_count = min(2u * progress.rank_count, kRanks);
  } else {
    take_tile();
  }
  progress.rank_count = min(progress.rank_count, frame.paint_count - progress.first_rank);
  progress.overflowed = 0u;
  progress.layers = progress.rank_count == frame.paint_count ? frame.layers : 0u;
}

// Shades the batch that was just walked and starts the next. False if no tiles are left.
bool step_batch() {
  meet();
  bool shades = progress.busy != 0u && progress.overflowed == 0u && thread < kTileArea;
  if (shades) shade_pixel();
  meet();
  if (shades && progress.first_rank + progress.rank_count == frame.paint_count) {
    write_pixel(progress.bin, progress.corner + position_of(thread));
  }
  clear_planes(progress.busy == 0u);
  meet();
  if (thread == 0u) choose_batch();
  meet();
  if (progress.busy == 0u) return false;

  for (uint index = thread; index < kRanks; index += kThreads) {
    slots[index] = kNoSlot;
    if (index < kSlots) slot_owners[index] = kNoSlot;
    if (index < kRanks / 32u) present[index] = full[index] = 0u;
    if (progress.rank_count != frame.paint_count && index < progress.rank_count) {
      atomicOr(progress.layers, paint_word(progress.first_rank + index, kPaintBucketBit));
    }
  }
  meet();
  start_walk(progress.bin.corner_px, progress.bin.clip_px, progress.layers);
  return true;
}

// Copies shared memory to global memory, or back.
void swap_state(bool save) {
  uint at = 0u;
#define SWAP(count, shared_word, from_word, to_word)              \
  for (uint index = thread; index < count; index += kThreads) {   \
    if (save) saved.memory[at + index] = to_word(shared_word);    \
    if (!save) shared_word = from_word(saved.memory[at + index]); \
  }                                                               \
  at += count;
  SWAP(kSlots * kPlaneWords, samples[index], uint, uint)
  SWAP(kSlots * kPlaneWords, extras[index], uint, uint)
  SWAP(kTileArea, colors[index].r, uintBitsToFloat, floatBitsToUint)
  SWAP(kTileArea, colors[index].g, uintBitsToFloat, floatBitsToUint)
  SWAP(kTileArea, colors[index].b, uintBitsToFloat, floatBitsToUint)
  SWAP(kSlots, slot_owners[index], uint, uint)
  SWAP(kRanks, slots[index], uint, uint)
  SWAP(kRanks / 32u, present[index], uint, uint)
  SWAP(kRanks / 32u, full[index], uint, uint)
  for (uint index = thread; index < min(stack_size, kSharedStack); index += kThreads) {
    if (save) Entries(dispatch.entries).at[spill_index(index)] = stack[index];
    if (!save) stack[index] = Entries(dispatch.entries).at[spill_index(index)];
  }
}

void main() {
  if (the_job.status.crowded_bins == 0u) return;
  if (thread == 0u) {
    pushed = readied = progress.busy = progress.overflowed = 0u;
    if (dispatch.resume != 0u) {
      progress = saved.progress;
      tile = saved.tile;
    }
  }
  meet();
  if (progress.busy != 0u) {
    stack_size = progress.stack_size;
    swap_state(false);
  }
  meet();

  // A frame that is still not done is a costly one, and gives way to others more often.
  for (uint steps = dispatch.resume != 0u ? kSteps / 4u : kSteps; steps != 0u; --steps) {
    if (stack_size != 0u) {
      Entry entry;
      if (pop_entries(entry)) open_entry(entry);
      end_step();
      draw_ready_pages();
    } else if (!step_batch()) {
      break;
    }
  }

  meet();
  if (progress.busy != 0u) swap_state(true);
  report_work();
  if (thread == 0u) {
    progress.stack_size = stack_size;
    saved.progress = progress;
    saved.tile = tile;
    atomicAdd(the_status.finished_tiles, finished_tiles);
  }
}
