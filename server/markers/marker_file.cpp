#include "server/markers/marker_file.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <boost/algorithm/string/replace.hpp>

#include "layout/error.h"
#include "layout/io/sniff.h"
#include "layout/markers/read_markers.h"
#include "layout/text.h"
#include "server/base/base64.h"
#include "server/base/call_error.h"
#include "server/markers/ledger.h"
#include "server/net/gzip.h"
#include "server/storage/saving.h"

namespace diecast {
namespace {

std::string compressed(std::string_view bytes) {
  return bytes.empty() || bytes.starts_with(kGzipMagic) ? std::string(bytes) : gzipped(bytes);
}

}  // namespace

MarkerFile unread_marker_file(const std::string& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
  return {key_of_text(whole.string()) | 1, displayable(whole.filename().string())};
}

MarkerFile read_marker_file(const std::string& path, const MarkerMemory& memory) {
  MarkerFile file = unread_marker_file(path);
  try {
    file.catalog = memory.read([&](uint64_t max_bytes) { return read_markers(path, waiver_file_of(path), max_bytes); });
  } catch (const InputError& error) {
    // Guests are not told the server's paths.
    file.problem = boost::replace_all_copy(std::string(error.what()), displayable(path), file.name);
  }
  return file;
}

std::vector<MarkerFile> StoredMarkerFiles::list() const {
  std::vector<MarkerFile> files;
  database_.read([&](soci::session& sql) {
    long long id = 0;
    MarkerFile file;
    soci::statement rows =
        (sql.prepare << "SELECT id, name, person FROM marker_files WHERE layout = :layout ORDER BY added, id",
         soci::into(id), soci::into(file.name), soci::into(file.stored_by), soci::use(layout_id_));
    for (rows.execute(); rows.fetch();) files.emplace_back(file).id = id;
  });
  return files;
}

MarkerFile StoredMarkerFiles::read(MarkerFile file, const MarkerMemory& memory) const {
  std::string content;
  std::string waivers;
  database_.read([&, row = static_cast<long long>(file.id)](soci::session& sql) {
    sql << "SELECT content, waivers FROM marker_files WHERE layout = :layout AND id = :id", soci::into(content),
        soci::into(waivers), soci::use(layout_id_), soci::use(row);
  });
  content = from_base64(content);
  waivers = from_base64(waivers);
  try {
    file.catalog = memory.read([&](uint64_t max_bytes) { return parse_markers(content, waivers, max_bytes); });
  } catch (const InputError& error) {
    file.problem = file.name + ": " + error.what();
  }
  return file;
}

StoredMarkerFiles::Packed StoredMarkerFiles::pack(std::string_view bytes, std::string_view waiver_bytes) {
  Packed packed{to_base64(compressed(bytes)), to_base64(compressed(waiver_bytes))};
  if ((packed.content.size() + packed.waivers.size()) / 4 * 3 > kMaxGzippedBytes) {
    throw CallError(CallError::kInvalid, fmt::format("A stored marker file can have at most {} MiB once gzipped. Give "
                                                     "larger ones to the server with --markers.",
                                                     kMaxGzippedBytes >> 20));
  }
  return packed;
}

void StoredMarkerFiles::add(const MarkerFile& file, const Packed& packed) const {
  save(database_,
       [&, row = static_cast<long long>(file.id), now = static_cast<long long>(marker_clock_ms())](soci::session& sql) {
         long long count = 0;
         sql << "SELECT COUNT(*) FROM marker_files WHERE layout = :layout", soci::into(count), soci::use(layout_id_);
         if (std::cmp_greater_equal(count, kMaxFiles)) {
           throw CallError(CallError::kInvalid,
                           fmt::format("A layout can store {} marker files. Remove one first.", kMaxFiles));
         }
         sql << "INSERT INTO marker_files VALUES (:layout, :id, :name, :person, :added, :waivers, :content) "
                "ON CONFLICT DO NOTHING",
             soci::use(layout_id_), soci::use(row), soci::use(file.name), soci::use(file.stored_by), soci::use(now),
             soci::use(packed.waivers), soci::use(packed.content);
       });
}

void StoredMarkerFiles::remove(uint64_t id) const {
  save(database_, [&, row = static_cast<long long>(id)](soci::session& sql) {
    sql << "DELETE FROM marker_files WHERE layout = :layout AND id = :id", soci::use(layout_id_), soci::use(row);
  });
}

}  // namespace diecast
