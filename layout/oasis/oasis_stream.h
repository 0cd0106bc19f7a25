#pragma once

#include <limits>
#include <string>

#include "layout/io/input.h"

namespace diecast {

/// A displacement that may be too long for a `Point`, though both its ends are not.
struct Delta {
  int64_t x = 0;
  int64_t y = 0;
  friend bool operator==(const Delta&, const Delta&) = default;
};

/// Where a byte lies in an OASIS file.
struct OasisPlace {
  uint64_t offset = 0;        ///< In the file, or in the inflated block.
  uint64_t block_offset = 0;  ///< Of the CBLOCK record in the file; 0 outside one.

  [[nodiscard]] uint64_t file_offset() const { return block_offset != 0 ? block_offset : offset; }
};

/// The bytes of an OASIS file with its compressed blocks inflated in line, as if they had never been compressed.
class BlockSource final : public ByteSource {
public:
  BlockSource(Input& input, uint64_t offset) : input_(input), content_(input, offset) {}

  ByteWindow next() override;
  /// The last `unread` bytes of the current window begin a deflate stream.
  void begin_block(uint64_t record_offset, size_t unread, uint64_t inflated_bytes);
  /// Of the block that the current window is from, or 0.
  [[nodiscard]] uint64_t block_offset() const { return block_offset_; }

private:
  Input& input_;
  ContentSource content_;
  ByteStream file_{content_};
  std::optional<Inflater> inflater_;
  uint64_t block_offset_ = 0;
  uint64_t promised_bytes_ = 0;
  uint64_t inflated_bytes_ = 0;
};

/// Decodes the numbers and strings that OASIS records are made of. Faults throw `InputError`.
class OasisStream {
public:
  OasisStream(Input& input, uint64_t offset) : budget_(input.budget), source_(input, offset) {}

  /// Of the byte that was read last.
  [[nodiscard]] OasisPlace last_place() const { return {bytes_.offset() - 1, source_.block_offset()}; }

  uint8_t byte() { return bytes_.byte(); }
  Bytes take(size_t count) { return bytes_.take(count); }

  uint64_t unsigned_integer() {
    const uint8_t first = bytes_.byte();
    return first < 0x80 ? first : rest_of_integer(first);
  }
  int64_t signed_integer() {
    const uint64_t bits = unsigned_integer();
    const auto magnitude = static_cast<int64_t>(bits >> 1);
    return (bits & 1) != 0 ? -magnitude : magnitude;
  }

  /// These refuse anything longer than the span of 32-bit coordinates, so a few may be summed without overflow.
  int64_t length() { return checked_length(unsigned_integer()); }
  int64_t signed_length() {
    const int64_t value = signed_integer();
    checked_length(std::abs(value));
    return value;
  }
  /// A length in one of 4 (`direction_bits` is 2) or 8 (it is 3) directions.
  Delta directed_delta(int direction_bits) { return directed(unsigned_integer(), direction_bits); }
  Delta general_delta();

  double real() { return real(unsigned_integer()); }
  double real(uint64_t type);

  std::string string();
  void skip_string() { bytes_.skip(unsigned_integer()); }

  /// Reads the rest of the CBLOCK record at `place`. Its content comes next.
  void begin_block(OasisPlace place);
  /// Reads on to the end of the file, for as long as it finds only zeros.
  bool only_padding_remains();

  static int64_t checked_length(uint64_t length) {
    if (length > std::numeric_limits<uint32_t>::max()) throw_too_long(length);
    return static_cast<int64_t>(length);
  }

private:
  [[noreturn]] static void throw_too_long(uint64_t length);
  static Delta directed(uint64_t bits, int direction_bits);
  uint64_t rest_of_integer(uint8_t first);

  Budget& budget_;
  BlockSource source_;
  ByteStream bytes_{source_};
};

}  // namespace diecast
