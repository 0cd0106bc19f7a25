#include "layout/oasis/oasis_reader.h"

#include <fmt/core.h>

#include <boost/endian/conversion.hpp>

#include "layout/load/pipeline.h"
#include "layout/memory_error.h"
#include "layout/oasis/checksum.h"
#include "layout/oasis/element_reader.h"
#include "layout/text.h"

namespace diecast {
namespace {

using enum OasisRecord;
using Keep = RecordCursor::Keep;

constexpr uint64_t kPartBytes = 1 << 17;

/// A CELL record outside a compressed block is a seam, since it resets all modal variables. It is only recognisable
/// when a deflate CBLOCK follows it, which is how writers compress.
std::optional<size_t> guess_seam(std::string_view bytes) {
  const auto is = [&](size_t at, OasisRecord record) {
    return at < bytes.size() && bytes[at] == static_cast<char>(record);
  };
  constexpr size_t kLongestNumber = 5;
  for (size_t cell = 0; (cell = bytes.find(static_cast<char>(kCellByNumber), cell)) != std::string_view::npos; ++cell) {
    size_t at = cell + 1;
    while (at < std::min(cell + kLongestNumber, bytes.size()) && (bytes[at] & 0x80) != 0) ++at;
    ++at;
    if (is(at, kXyAbsolute) || is(at, kXyRelative)) ++at;
    if (is(at, kCBlock) && is(at + 1, kPad)) return cell;
  }
  return std::nullopt;
}

/// The offsets of the name tables, which a reader that meets every record has no need of.
void skip_table_offsets(OasisStream& stream) {
  constexpr int kFlagsAndOffsets = 12;
  for (int i = 0; i < kFlagsAndOffsets; ++i) stream.unsigned_integer();
}

struct Start {
  double units_per_um = 0;
  bool offsets_at_end = false;
};

Start read_start(OasisStream& stream) {
  stream.take(kOasisMagic.size());
  if (stream.byte() != static_cast<uint8_t>(kStart)) throw InputError("the first record is not START");
  if (const std::string version = stream.string(); version != "1.0") {
    throw InputError(fmt::format("the OASIS version is {}, but only 1.0 is defined", in_quotes(version)));
  }
  const Start start{stream.real(), stream.unsigned_integer() != 0};
  if (!(start.units_per_um > 0)) {
    throw InputError(fmt::format("the unit is {} steps per micrometre, but must be positive", start.units_per_um));
  }
  if (!start.offsets_at_end) skip_table_offsets(stream);
  return start;
}

class OasisParser {
public:
  OasisParser(Input& input, Part& part) : input_(input), part_(part), stream_(input, part.begin) {}

  void run(uint64_t until) {
    try {
      if (part_.begin == 0) builder_.set_unit(1 / read_start(stream_).units_per_um);
      part_.file_properties = cursor_.advance(Keep::kUserProperties);
      while (cursor_.record() != kEnd) {
        const bool at_cell = cursor_.record() == kCellByNumber || cursor_.record() == kCellByName;
        if (at_cell && cursor_.place().block_offset == 0 && cursor_.place().offset >= until) {
          part_.end = cursor_.place().offset;
          return;
        }
        cursor_.reset_modal_variables();
        at_cell ? read_cell() : read_name_record();
      }
      read_end();
    } catch (const InputError& error) {
      builder_.fail(describe_place(), error.what());
      part_.failure.value().for_want_of_memory = is_memory_error(error);
    }
  }

private:
  [[nodiscard]] std::string describe_place() const {
    const OasisPlace place = cursor_.place();
    const std::string in_file = describe_offset(input_, std::max(place.file_offset(), kOasisMagic.size()));
    return place.block_offset == 0 ? in_file : fmt::format("{} (CBLOCK, at {} when inflated)", in_file, place.offset);
  }

  void read_cell() {
    const CellKey key = part_.tables.cell_key(cursor_.read_name(cursor_.record() == kCellByNumber, NameKind::kCell));
    builder_.begin_cell(key, cursor_.place().file_offset());
    builder_.cell_properties() = cursor_.advance(Keep::kUserProperties);
    ElementReader(stream_, cursor_, builder_, part_.tables, input_.budget).read_all();
    builder_.end_cell();
  }

  void read_name_record() {
    constexpr size_t kIndexBytes = 64;
    const OasisRecord record = cursor_.record();
    if (record >= kCellName && record <= kNumberedPropString) {
      const int ordinal = static_cast<int>(record) - static_cast<int>(kCellName);
      NameRecord name{.kind = static_cast<NameKind>(ordinal / 2),
                      .name = stream_.string(),
                      .offset = cursor_.place().file_offset()};
      if (ordinal % 2 == 1) name.number = stream_.unsigned_integer();
      name.properties = cursor_.advance(name.kind == NameKind::kCell ? Keep::kUserProperties : Keep::kNothing);
      part_.charge.add(sizeof(name) + name.name.size() + kIndexBytes);
      part_.names.push_back(std::move(name));
      return;
    }
    if (record == kLayerName || record == kTextLayerName) {
      part_.layer_names.push_back({stream_.string(), read_interval(), read_interval()});
      part_.charge.add(sizeof(LayerNameRecord) + part_.layer_names.back().name.size() + kIndexBytes);
    } else if (record == kXName || record == kNumberedXName) {
      stream_.unsigned_integer();
      stream_.skip_string();
      if (record == kNumberedXName) stream_.unsigned_integer();
      builder_.note(Oddity::kExtensionRecord);
    } else {
      throw InputError(record == kStart ? "there is a second START record"
                                        : "a shape, text or placement lies outside any cell");
    }
    cursor_.advance(Keep::kNothing);
  }

  std::array<uint64_t, 2> read_interval() {
    enum Type : uint8_t { kAll, kUpTo, kFrom, kExactly, kBetween };
    const uint64_t type = stream_.unsigned_integer();
    if (type > kBetween) throw InputError(fmt::format("LAYERNAME has an interval of the unknown type {}", type));
    const uint64_t low = type >= kFrom ? stream_.unsigned_integer() : 0;
    if (type == kExactly) return {low, low};
    return {low, type == kUpTo || type == kBetween ? stream_.unsigned_integer() : std::numeric_limits<uint64_t>::max()};
  }

  void read_end() {
    if (cursor_.place().block_offset != 0) throw InputError("the END record lies inside a CBLOCK");
    OasisStream from_start(input_, 0);  // Another thread may have read START.
    if (read_start(from_start).offsets_at_end) skip_table_offsets(stream_);
    constexpr uint64_t kEndBytes = 256;
    const auto bytes_left = [&] {
      return kEndBytes - std::min(stream_.last_place().offset + 1 - cursor_.place().offset, kEndBytes);
    };
    const uint64_t padding = stream_.unsigned_integer();
    uint64_t scheme = std::numeric_limits<uint64_t>::max();
    if (padding < bytes_left()) {
      stream_.take(padding);
      scheme = stream_.unsigned_integer();
    }
    if (scheme > static_cast<uint64_t>(Checksum::kByteSum)) {
      builder_.note(Oddity::kUnknownValidation);
    } else if (scheme != static_cast<uint64_t>(Checksum::kAbsent)) {
      const uint64_t length = stream_.last_place().offset + 1;
      verify_checksum(input_, static_cast<Checksum>(scheme), length,
                      boost::endian::load_little_u32(stream_.take(4).data()));
    }
    stream_.take(bytes_left());
    // Damage can turn any byte into an END, and what follows it would silently be lost.
    if (!stream_.only_padding_remains()) throw InputError("the file goes on after its END record");
    part_.is_last = true;
  }

  Input& input_;
  Part& part_;
  OasisStream stream_;
  RecordCursor cursor_{stream_, part_.tables, input_.budget};
  PartBuilder builder_{part_};
};

}  // namespace

Layout read_oasis(Input& input, uint64_t part_bytes) {
  const auto parse = [&](Part& part, uint64_t until) { OasisParser(input, part).run(until); };
  return read_in_parts(input, {FileFormat::kOasis, part_bytes != 0 ? part_bytes : kPartBytes, guess_seam, parse});
}

}  // namespace diecast
