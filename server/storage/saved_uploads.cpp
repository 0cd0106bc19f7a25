#include "server/storage/saved_uploads.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <soci/soci.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <map>
#include <string>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/fence.h"
#include "server/base/file_version.h"
#include "server/storage/data_folder.h"
#include "server/storage/files.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using soci::into;
using soci::session;
using soci::use;

/// A value of SQLite's holds at most 1 GB.
constexpr size_t kPartBytes = 4 << 20;

/// An empty file has one empty part. One that has been deleted meanwhile is left out.
void save_file(session& sql, const fs::path& file, const std::string& name, UploadTally& tally) {
  std::ifstream stream(file, std::ios::binary);
  struct stat status{};
  if (!stream || stat(file.c_str(), &status) != 0) {
    if (errno == ENOENT) return;
    fail_on(file, errno);
  }
  const long long written = status.st_mtime;
  std::string bytes;
  for (long long part = 0; stream; ++part) {
    bytes.resize(kPartBytes);
    bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
    if (stream.bad()) fail_on(file, errno);
    sql << "INSERT INTO upload_parts VALUES (:name, :part, :written, CAST(:bytes AS BLOB))", use(name), use(part),
        use(written), use(bytes);
  }
  ++tally.files;
}

void unpack_file(session& sql, const std::string& name, long long written, const fs::path& file) {
  std::ofstream stream(file, std::ios::binary);
  std::string bytes;
  soci::statement parts =
      (sql.prepare << "SELECT bytes FROM upload_parts WHERE name = :name ORDER BY part", into(bytes), use(name));
  for (parts.execute(); stream && parts.fetch();) stream.write(bytes.data(), std::ssize(bytes));
  if (stream.close(); !stream) fail_on(file, errno);
  const std::array<timespec, 2> times = {{{written, 0}, {written, 0}}};
  utimensat(AT_FDCWD, file.c_str(), times.data(), 0);
  sync_to_disk(file);
}

/// In the same folder, so that the same people see it.
fs::path free_name_beside(const fs::path& file) {
  for (int count = 1;; ++count) {
    fs::path other = file.parent_path() / fmt::format("before-restore-{}-{}", count, file.filename().native());
    if (!fs::exists(fs::symlink_status(other))) return other;
  }
}

void put_in_place(const fs::path& unpacked, const fs::path& target, UploadTally& tally) {
  if (fs::exists(fs::symlink_status(target))) {
    const std::string there = FileVersion(target).sha256();
    if (!there.empty() && there == FileVersion(unpacked).sha256()) return;
    fs::rename(target, tally.set_aside.emplace_back(free_name_beside(target)));
  }
  make_private_folders(target.parent_path());
  fs::rename(unpacked, target);
  hand_over(target);
  sync_to_disk(target.parent_path());
}

}  // namespace

UploadTally save_uploads(const UploadPlace& place, Engine& backup) {
  UploadTally tally;
  backup.write([&](session& sql) {
    // The database itself may once have been a backup.
    for (const char* table : {"upload_place", "upload_parts"}) sql << "DROP TABLE IF EXISTS " << table;
    if (place.folder.empty()) return;
    sql << "CREATE TABLE upload_place (folder TEXT NOT NULL, is_usual BIGINT NOT NULL)";
    sql << "CREATE TABLE upload_parts (name TEXT NOT NULL, part BIGINT NOT NULL, written BIGINT NOT NULL,"
           " bytes BLOB NOT NULL, PRIMARY KEY (name, part))";
    for (fs::recursive_directory_iterator entry(place.folder); entry != end(entry); ++entry) {
      // A volume of its own has a lost+found, which only root can read.
      const fs::path name = entry->path().lexically_relative(place.folder);
      if (name == kArrivingUploads || name == "lost+found") entry.disable_recursion_pending();
      if (fs::is_regular_file(entry->symlink_status())) save_file(sql, entry->path(), name, tally);
    }
    if (tally.files == 0) return;
    sql << "INSERT INTO upload_place VALUES (:folder, " << int{place.is_usual} << ")", use(place.folder.native());
  });
  return tally;
}

std::optional<UploadPlace> place_of_saved_uploads(Engine& backup) {
  std::optional<UploadPlace> place;
  backup.read([&](session& sql) {
    int tables = 0;
    sql << "SELECT COUNT(*) FROM sqlite_master WHERE name = 'upload_place'", into(tables);
    if (tables == 0) return;
    std::string folder;
    int is_usual = 0;
    sql << "SELECT folder, is_usual FROM upload_place", into(folder), into(is_usual);
    if (sql.got_data()) place = {folder, is_usual != 0};
  });
  return place;
}

UploadTally unpack_uploads(Engine& backup, const fs::path& folder) {
  UploadTally tally;
  const WorkFolder work(folder / ".diecast-partial-");
  const fs::path unpacked = work.path / "upload";
  backup.read([&](session& sql) {
    std::map<std::string, long long> files;
    std::string name;
    long long written = 0;
    soci::statement rows =
        (sql.prepare << "SELECT name, written FROM upload_parts WHERE part = 0", into(name), into(written));
    for (rows.execute(); rows.fetch();) files[name] = written;
    for (const auto& [own_name, own_written] : files) {
      const fs::path target = (folder / own_name).lexically_normal();
      if (!target.has_filename() || !lies_in(fs::weakly_canonical(target.parent_path()).native(), folder.native())) {
        throw InputError(fmt::format("{}: the upload {} would lie outside {}", backup.name, in_quotes(own_name),
                                     displayable(folder.native())));
      }
      unpack_file(sql, own_name, own_written, unpacked);
      ++tally.files;
      put_in_place(unpacked, target, tally);
    }
  });
  return tally;
}

}  // namespace diecast
