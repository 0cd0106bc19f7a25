#include "server/chip/png_writer.h"

#include <tbb/parallel_for.h>
#include <zlib.h>

#include <algorithm>
#include <cassert>
#include <memory>
#include <stdexcept>
#include <string>

namespace diecast {
namespace {

using namespace std::string_view_literals;

/// Strips are compressed apart, and end on a byte, so that they join into one deflate stream.
constexpr size_t kStripBytes = 1 << 18;

struct Strip {
  std::string chunk;
  uLong adler = 1;
  size_t plain_bytes = 0;
};

std::string big_endian(uLong number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
          static_cast<char>(number)};
}

std::string chunk_of(std::string_view type, std::string_view data) {
  std::string chunk = big_endian(data.size()).append(type).append(data);
  return chunk + big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()) + 4, chunk.size() - 4));
}

/// Layouts repeat from row to row, so the difference from the row above packs well. Writes a byte past the row.
void filter_row(const uint8_t* row, const uint8_t* above, uint32_t width_px, uint8_t* out) {
  constexpr uint8_t kFilterUp = 2;
  using Pixel = uint8_t __attribute__((vector_size(4), aligned(1), may_alias));
  *out++ = kFilterUp;
  for (size_t x = 0; x < width_px; ++x) {
    *reinterpret_cast<Pixel*>(out + 3 * x) =
        *reinterpret_cast<const Pixel*>(row + 4 * x) - *reinterpret_cast<const Pixel*>(above + 4 * x);
  }
}

Strip compress_strip(uint8_t* plain, size_t plain_bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&stream, deflateEnd);
  constexpr size_t kFlushBytes = 16;
  std::string packed(deflateBound(&stream, plain_bytes) + kFlushBytes, '\0');
  stream.next_in = plain;
  stream.avail_in = static_cast<uInt>(plain_bytes);
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0) throw std::runtime_error("cannot pack a PNG");
  packed.resize(stream.total_out);
  return {chunk_of("IDAT", packed), adler32_z(1, plain, plain_bytes), plain_bytes};
}

}  // namespace

PngWriter::PngWriter(uint32_t width_px, uint32_t height_px, std::function<void(std::string_view)> sink)
    : width_px_(width_px), rows_left_(height_px), sink_(std::move(sink)), last_row_(size_t{width_px} * 4) {
  constexpr auto kEightBitRgb = "\x08\x02\0\0\0"sv;
  constexpr auto kZlibHeader = "\x78\x01"sv;
  sink_("\x89PNG\r\n\x1a\n");
  sink_(chunk_of("IHDR", big_endian(width_px).append(big_endian(height_px)).append(kEightBitRgb)));
  sink_(chunk_of("IDAT", kZlibHeader));
}

void PngWriter::add_rows(const uint8_t* rgbx, size_t stride_bytes, uint32_t count) {
  assert(count > 0 && count <= rows_left_);
  const size_t row_bytes = 1 + size_t{width_px_} * 3;
  const size_t strip_rows = kStripBytes / row_bytes + 1;
  std::vector<Strip> strips((count + strip_rows - 1) / strip_rows);
  tbb::parallel_for(size_t{0}, strips.size(), [&](size_t index) {
    const size_t first = index * strip_rows;
    const size_t rows = std::min(strip_rows, count - first);
    std::vector<uint8_t> plain(rows * row_bytes + 1);
    for (size_t y = first; y < first + rows; ++y) {
      const uint8_t* row = rgbx + y * stride_bytes;
      filter_row(row, y == 0 ? last_row_.data() : row - stride_bytes, width_px_, &plain[(y - first) * row_bytes]);
    }
    strips[index] = compress_strip(plain.data(), rows * row_bytes);
  });
  for (const Strip& strip : strips) {
    adler_ = static_cast<uint32_t>(adler32_combine(adler_, strip.adler, static_cast<z_off_t>(strip.plain_bytes)));
    sink_(strip.chunk);
  }
  std::copy_n(rgbx + (count - 1) * stride_bytes, last_row_.size(), last_row_.begin());

  rows_left_ -= count;
  if (rows_left_ > 0) return;
  constexpr auto kEmptyLastBlock = "\x03\0"sv;
  sink_(chunk_of("IDAT", std::string(kEmptyLastBlock) + big_endian(adler_)));
  sink_(chunk_of("IEND", ""));
}

}  // namespace diecast
