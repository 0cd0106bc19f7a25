#include "server/library/upload_checks.h"

#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <tuple>
#include <vector>

#include "layout/error.h"
#include "layout/io/side_files.h"
#include "layout/io/sniff.h"
#include "layout/markers/read_markers.h"
#include "layout/tech/lyt.h"
#include "layout/tech/technology_file.h"
#include "layout/text.h"
#include "renderer/style/lyp.h"
#include "server/catalogue/file_kinds.h"
#include "server/markers/marker_memory.h"
#include "server/net/http.h"

namespace diecast {
namespace {

constexpr size_t kMaxNameBytes = 200;
constexpr size_t kMaxFolderDepth = 6;

/// As much as can be had of it.
std::string inflated_head(std::string_view gzip) {
  std::string head(kUploadHeadBytes, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(gzip.data()));
  stream.avail_in = static_cast<uInt>(gzip.size());
  stream.next_out = reinterpret_cast<Bytef*>(head.data());
  stream.avail_out = static_cast<uInt>(head.size());
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_SYNC_FLUSH);
  inflateEnd(&stream);
  if (status == Z_DATA_ERROR) throw InputError("the gzip data is damaged");
  head.resize(stream.total_out);
  return head;
}

void require_plain(const std::string& name) {
  if (is_plain_name(name)) return;
  throw HttpError(400, fmt::format("{} cannot be used as a name. One has 1 to {} bytes of UTF-8, no slashes or control "
                                   "characters, no dot or blank at its start, and no blank at its end.",
                                   in_quotes(name), kMaxNameBytes));
}

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= kMaxNameBytes && !name.starts_with('.') && !name.starts_with(' ') &&
         !name.ends_with(' ') && name.find_first_of("/\\") == std::string::npos && displayable(name) == name;
}

std::filesystem::path upload_path(const std::string& folder, const std::string& name) {
  require_plain(name);
  if (kind_of_name(name) == FileNameKind::kOther) {
    std::vector<std::string_view> endings;
    for (const NameEnding& ending : known_endings()) {
      if (!ending.text.ends_with(".gz")) endings.push_back(ending.text);
    }
    throw HttpError(400, fmt::format("{} is not named like a layout, or a style, technology or marker file: {}.",
                                     in_quotes(name), fmt::join(endings, ", ")));
  }
  std::vector<std::string> steps;
  if (!folder.empty()) boost::split(steps, folder, [](char letter) { return letter == '/'; });
  if (steps.size() > kMaxFolderDepth) {
    throw HttpError(400, fmt::format("An upload can be at most {} folders deep.", kMaxFolderDepth));
  }
  std::ranges::for_each(steps, require_plain);
  return std::filesystem::path(folder) / name;
}

void check_upload_head(const std::string& name, std::string_view head) {
  try {
    if (kind_of_name(name) != FileNameKind::kLayout) return;
    sniff_format(head.starts_with(kGzipMagic) ? inflated_head(head) : std::string(head));
  } catch (const InputError& error) {
    throw HttpError(415, name + ": " + error.what());
  }
}

void check_whole_upload(const std::string& name, const std::filesystem::path& file, Residents& residents) {
  try {
    const FileNameKind kind = kind_of_name(name);
    if (kind == FileNameKind::kStyle) parse_lyp(read_small_file(file, kMaxLypBytes), name);
    if (kind == FileNameKind::kTechnology) parse_technology_file(read_small_file(file, kMostLytBytes), name);
    if (kind == FileNameKind::kMarkers) {
      std::ignore = MarkerMemory{&residents}.read(
          [&](uint64_t max_bytes) { return read_markers(file, waiver_file_of(file), max_bytes); });
    }
  } catch (const InputError& error) {
    throw HttpError(415, boost::replace_all_copy(displayable(error.what()), displayable(file.native()), name));
  }
}

}  // namespace diecast
