#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace diecast {

/// Writes an 8-bit RGB PNG as its rows arrive. It compresses on every core, which libpng cannot: with one, that takes
/// longer than drawing.
class PngWriter {
public:
  /// `sink` takes the file's bytes in order, on the caller's thread.
  PngWriter(uint32_t width_px, uint32_t height_px, std::function<void(std::string_view)> sink);

  /// Takes the next rows as RGBX. The last row ends the file.
  void add_rows(const uint8_t* rgbx, size_t stride_bytes, uint32_t count);

private:
  uint32_t width_px_;
  uint32_t rows_left_;
  std::function<void(std::string_view)> sink_;
  std::vector<uint8_t> last_row_;
  uint32_t adler_ = 1;
};

}  // namespace diecast
