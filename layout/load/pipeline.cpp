#include "layout/load/pipeline.h"

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "layout/io/first_error.h"
#include "layout/load/assembler.h"

namespace diecast {
namespace {

std::optional<uint64_t> find_seam(const Input& input, const PartReader& reader, uint64_t from, uint64_t until) {
  if (from == 0) return 0;
  constexpr uint64_t kStrideBytes = 8192;
  constexpr uint64_t kOverlapBytes = 32;  // More than any seam's pattern.
  std::array<uint8_t, kStrideBytes + kOverlapBytes> buffer{};
  for (; from < until; from += kStrideBytes) {
    const uint64_t length = std::min(std::min(kStrideBytes, until - from) + kOverlapBytes, input.size - from);
    input.read_at(from, std::span(buffer).first(length));
    if (const auto seam = reader.guess_seam(as_text(Bytes(buffer).first(length)))) return from + *seam;
  }
  return std::nullopt;
}

void run_all(std::vector<CellJoin> joins) {
  tbb::parallel_for_each(joins, [](CellJoin& join) { std::exchange(join, {}).run(); });
}

}  // namespace

Layout read_in_parts(Input& input, const PartReader& reader) {
  using PartPointer = std::unique_ptr<Part>;
  using Joins = std::vector<CellJoin>;

  Assembler assembler(input, reader.format);
  uint64_t position = 0;
  std::atomic<bool> ended = false;
  FirstError error;
  const auto done = [&] { return ended || error.happened(); };
  const auto accept = [&](Part& part, Joins& joins) {
    assembler.add(part, joins);
    position = part.end;
    if (part.is_last) ended = true;
  };
  const auto catch_up = [&](uint64_t until, Joins& joins) {
    if (done() || position >= until) return;
    Part gap(input.budget, position);
    reader.parse(gap, until);
    accept(gap, joins);
  };

  uint64_t next_offset = 0;
  const auto hand_out = [&](tbb::flow_control& control) {
    if (done() || next_offset >= input.size) control.stop();
    return std::exchange(next_offset, next_offset + reader.part_bytes);
  };
  const auto parse = [&](uint64_t from) -> PartPointer {
    const uint64_t until = std::min(from + reader.part_bytes, input.size);
    const std::optional<uint64_t> seam = done() ? std::nullopt : find_seam(input, reader, from, until);
    if (!seam || *seam >= until) return nullptr;
    auto part = std::make_unique<Part>(input.budget, *seam);
    reader.parse(*part, until);
    return part;
  };
  const auto assemble = [&](PartPointer part) {
    Joins joins;
    if (part) catch_up(part->begin, joins);
    if (part && !done() && part->begin == position) accept(*part, joins);
    return joins;
  };

  if (!input.gzipped && input.size > reader.part_bytes) {
    constexpr size_t kPartsPerThread = 8;  // Enough to keep threads busy while one large cell holds up the order.
    using tbb::filter_mode;
    tbb::parallel_pipeline(
        kPartsPerThread * tbb::this_task_arena::max_concurrency(),
        tbb::make_filter<void, uint64_t>(filter_mode::serial_in_order, hand_out) &
            tbb::make_filter<uint64_t, PartPointer>(filter_mode::parallel, error.guarding(parse)) &
            tbb::make_filter<PartPointer, Joins>(filter_mode::serial_in_order, error.guarding(assemble)) &
            tbb::make_filter<Joins, void>(filter_mode::parallel, error.guarding(run_all)));
    error.rethrow();
  }
  Joins joins;
  catch_up(std::numeric_limits<uint64_t>::max(), joins);
  run_all(std::move(joins));
  return assembler.finish();
}

}  // namespace diecast
