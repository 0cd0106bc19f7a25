#include "layout/markers/read_markers.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "layout/io/scanner.h"
#include "layout/io/sniff.h"
#include "layout/markers/calibre_reader.h"
#include "layout/markers/lyrdb_reader.h"
#include "layout/memory_error.h"
#include "layout/text.h"

namespace diecast {
namespace {

struct MarkerInput {
  TextSource source;
  uint64_t file_bytes = 0;
};

MarkerInput text_in(std::string_view bytes) {
  const auto read_at = [bytes](uint64_t offset, std::span<uint8_t> into) {
    std::memcpy(into.data(), bytes.data() + offset, into.size());
  };
  return {{read_at, bytes.size(), kMaxDroppedMarkerBytes}, bytes.size()};
}

MarkerInput text_at(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw InputError("cannot open the file: " + error.message());
  if (!is_regular_file(status)) throw InputError("this is a folder, pipe or device, not a marker file");
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary | std::ios::ate);
  if (!*file) throw InputError("cannot open the file: " + std::generic_category().message(errno));
  const auto read_at = [file](uint64_t offset, std::span<uint8_t> into) {
    if (!file->seekg(static_cast<std::streamoff>(offset))
             .read(reinterpret_cast<char*>(into.data()), std::ssize(into))) {
      throw InputError("the file changed while it was being read");
    }
  };
  const auto bytes = static_cast<uint64_t>(file->tellg());
  return {{read_at, bytes, kMaxMarkerFileBytes}, bytes};
}

void append_rest(std::string& text, MarkerInput& from, uint64_t max_bytes) {
  constexpr size_t kStepBytes = 1 << 20;
  text.reserve(std::min({from.file_bytes, max_bytes, kMaxMarkerFileBytes}));
  while (from.source.append_to(text, kStepBytes)) {
    if (text.size() > max_bytes) refuse_markers_past(max_bytes);
  }
}

std::string whole_text(MarkerInput from, uint64_t max_bytes) {
  std::string text;
  append_rest(text, from, max_bytes);
  return text;
}

MarkerSet read_text(MarkerInput from, const std::function<std::string()>& waiver_text, uint64_t max_bytes) {
  std::string text;
  while (TextScanner(text).at_end()) {
    if (text.size() > max_bytes) refuse_markers_past(max_bytes);
    if (!from.source.append_to(text, text.size() + 1)) throw InputError("the file is empty");
  }
  if (text.starts_with(kGdsMagic) || text.starts_with("%SEMI-OASIS")) {
    throw InputError("this is a layout, not a marker file");
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError("this is not text; markers must be a KLayout .lyrdb or Calibre ASCII results");
  }
  if (TextScanner(text).take("<")) return read_lyrdb(std::move(text), from.source, max_bytes);
  append_rest(text, from, max_bytes);
  return read_calibre(text, waiver_text(), max_bytes);
}

template <class Action>
auto naming(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw_reworded(error, displayable(path.string()) + ": " + error.what());
  }
}

}  // namespace

std::filesystem::path waiver_file_of(const std::filesystem::path& path) {
  return (path.extension() == ".gz" ? path.parent_path() / path.stem() : path).string() + ".waived";
}

MarkerSet read_markers(const std::filesystem::path& path) {
  return read_markers(path, waiver_file_of(path));
}

MarkerSet read_markers(const std::filesystem::path& path, const std::filesystem::path& waiver_path,
                       uint64_t max_bytes) {
  const auto waiver_text = [&] {
    std::error_code absent;
    return exists(waiver_path, absent)
               ? naming(waiver_path, [&] { return whole_text(text_at(waiver_path), max_bytes); })
               : "";
  };
  return naming(path, [&] { return read_text(text_at(path), waiver_text, max_bytes); });
}

MarkerSet parse_markers(std::string_view bytes, std::string_view waiver_bytes, uint64_t max_bytes) {
  return read_text(text_in(bytes), [&] { return whole_text(text_in(waiver_bytes), max_bytes); }, max_bytes);
}

}  // namespace diecast
