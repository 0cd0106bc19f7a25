#include "server/net/gzip.h"

#include <libdeflate.h>

#include <memory>

namespace diecast {

std::string gzipped(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const size_t bound = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto buffer = std::make_unique_for_overwrite<char[]>(bound);  // NOLINT(*-c-arrays): most pages stay untouched.
  return {buffer.get(), libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), buffer.get(), bound)};
}

}  // namespace diecast
