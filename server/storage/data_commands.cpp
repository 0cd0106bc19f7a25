#include "server/storage/data_commands.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <cstdio>
#include <map>
#include <ranges>
#include <set>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/fence.h"
#include "server/storage/backup.h"
#include "server/storage/data_folder.h"
#include "server/storage/moving.h"
#include "server/storage/schema.h"
#include "server/storage/sqlite.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

struct DataOptions {
  std::string file;
  std::string new_place;
  std::string data;
  std::string database;
  std::string uploads;
  bool no_uploads = false;
  RestoreOptions restoring;
};

/// A path that has passed to another layout ends in a note in brackets.
bool is_retired(const std::string& path) {
  return path.ends_with(')');
}

std::unique_ptr<Engine> used_engine(const DataOptions& options) {
  return open_engine(used_data_folder(options.data, options.database), options.database);
}

/// As a server with these options has it. It need not exist.
UploadPlace upload_place(const DataOptions& options) {
  if (options.no_uploads) return {};
  if (!options.uploads.empty()) return {fs::weakly_canonical(fs::absolute(options.uploads)), false};
  return {fs::weakly_canonical(fs::absolute(data_folder_path(options.data) / kUsualUploads))};
}

std::string spell_uploads(const UploadTally& tally) {
  return fmt::format("{} upload{}", tally.files, tally.files == 1 ? "" : "s");
}

void print_paths(const std::set<std::string>& paths, std::FILE* stream) {
  constexpr size_t kMaxNamed = 10;
  for (const std::string& path : paths | std::views::take(kMaxNamed)) fmt::print(stream, "  {}\n", displayable(path));
  if (paths.size() > kMaxNamed) fmt::print(stream, "  and {} more\n", paths.size() - kMaxNamed);
}

/// A server may have been given `--uploads` on its command line, of which a backup learns only from the audit log.
/// There the words about an uploaded layout are its path, unlike those about markers.
void name_uploads_elsewhere(Engine& engine, const fs::path& folder) {
  constexpr long long kFirstWithAudit = 6;
  std::set<std::string> elsewhere;
  engine.read([&](soci::session& sql) {
    if (schema_version(sql) < kFirstWithAudit) return;
    std::string path;
    soci::statement rows = (sql.prepare << "SELECT path FROM layouts WHERE id IN"
                                           " (SELECT layout FROM audit WHERE deed = 'uploaded' AND what = audit.path)",
                            soci::into(path));
    for (rows.execute(); rows.fetch();) {
      if (!is_retired(path) && (folder.empty() || !lies_in(path, folder.native()))) elsewhere.insert(path);
    }
  });
  if (elsewhere.empty()) return;
  fmt::print(stderr, "These uploaded layouts are NOT in the backup. Give the server's --config or --uploads.\n");
  print_paths(elsewhere, stderr);
}

int run_backup(const DataOptions& options) {
  const std::unique_ptr<Engine> engine = used_engine(options);
  UploadPlace uploads = upload_place(options);
  if (!options.no_uploads && !fs::exists(uploads.folder)) {
    if (!uploads.is_usual) throw InputError("--uploads: " + options.uploads + " is not there; or give --no-uploads");
    uploads = {};
  }
  const UploadTally tally = back_up(*engine, options.file, uploads);
  fmt::print("Backed up {} and {} to {} ({:.1f} MB). The layouts of served folders are not in it.\n",
             displayable(engine->name), spell_uploads(tally), displayable(options.file),
             static_cast<double>(fs::file_size(options.file)) / 1e6);
  if (!options.no_uploads) name_uploads_elsewhere(*engine, uploads.folder);
  return 0;
}

/// Or a review that was restored beside moved files would seem lost.
void name_missing_layouts(Engine& engine) {
  std::map<std::string, std::string> reviewed;
  engine.read([&](soci::session& sql) { reviewed = reviewed_layouts(sql); });
  std::set<std::string> missing;
  for (const auto& [id, path] : reviewed) {
    // The demo chip has no path.
    if (std::error_code ignored; !path.empty() && !is_retired(path) && !fs::exists(path, ignored)) {
      missing.insert(path);
    }
  }
  if (missing.empty()) return;
  fmt::print(
      "These layouts have reviews or links, but are not where they were. Put them back, upload them again, or "
      "run diecast data move OLD NEW.\n");
  print_paths(missing, stdout);
}

int run_restore(const DataOptions& options) {
  RestoreOptions restoring = options.restoring;
  restoring.folder = make_data_folder(options.data);
  restoring.uploads = upload_place(options);
  const std::unique_ptr<Engine> engine = open_engine(restoring.folder, options.database);
  const auto [replaced, uploads] = restore(*engine, options.file, restoring);
  fmt::print("Copied {} into {}\n", displayable(options.file), displayable(engine->name));
  if (!replaced.empty()) fmt::print("What was there is in {}\n", displayable(replaced.string()));
  if (uploads.files > 0) {
    fmt::print("Put {} into {}\n", spell_uploads(uploads), displayable(restoring.uploads.folder.native()));
  }
  if (!uploads.set_aside.empty()) {
    fmt::print("Other files had taken their names, and are now\n");
    print_paths({uploads.set_aside.begin(), uploads.set_aside.end()}, stdout);
  }
  if (!restoring.keep_access) {
    fmt::print(
        "A backup knows of no later revocation, so shared links have expired until they are renewed, API tokens have "
        "expired, and owners need a new link. To keep them all, restore with --keep-access --replace.\n");
  }
  name_missing_layouts(*engine);
  return 0;
}

int run_import(DataOptions options) {
  if (options.database.empty()) throw InputError("data import needs --database, the PostgreSQL to copy into");
  options.file = used_data_folder(options.data, "") / kSqliteFileName;
  options.restoring.keep_access = options.no_uploads = true;
  // What a server wrote after this would be left behind.
  const std::unique_ptr<Engine> source = open_sqlite(options.file);
  source->write([&](soci::session& sql) { source->claim(sql); });
  return run_restore(options);
}

int run_move(const DataOptions& options) {
  const size_t layouts = move_paths(*used_engine(options), options.file, options.new_place);
  fmt::print("{} layout{} now at {}\n", layouts, layouts == 1 ? " is" : "s are", displayable(options.new_place));
  return 0;
}

Command data_command(std::string name, std::string help, const std::shared_ptr<DataOptions>& options,
                     std::vector<Option> own, std::function<int(const DataOptions&)> run) {
  return {std::move(name), std::move(help),
          join_options(std::move(own), {data_option(options->data), database_option(options->database)}),
          [options, run = std::move(run)] {
            try {
              return run(*options);
            } catch (const fs::filesystem_error& error) {
              throw InputError(fmt::format("{}: {}", error.path1().string(), error.code().message()));
            }
          }};
}

Option replace_option(DataOptions& options) {
  return {"--replace", "", "Replace what the database holds, after backing it up into the data folder",
          &options.restoring.replace};
}

std::vector<Option> upload_options(DataOptions& options) {
  return {{"--uploads", "DIR", "The server's upload folder; by default the one in the data folder", &options.uploads},
          {"--no-uploads", "", "Leave uploaded files out", &options.no_uploads}};
}

}  // namespace

Command data_backup_command() {
  const auto options = std::make_shared<DataOptions>();
  return data_command(
      "data backup", "Write reviews, links, the audit log and uploads to a file, while servers run", options,
      join_options({{"file", "FILE", "A new file", &options->file, true}}, upload_options(*options)), run_backup);
}

Command data_restore_command() {
  const auto options = std::make_shared<DataOptions>();
  return data_command(
      "data restore", "Fill a database and its uploads from a backup, while no server runs", options,
      join_options({{"file", "FILE", "The backup", &options->file, true},
                    replace_option(*options),
                    {"--keep-access", "", "Links, tokens and browsers work again, even if they were revoked since",
                     &options->restoring.keep_access}},
                   upload_options(*options)),
      run_restore);
}

Command data_import_command() {
  const auto options = std::make_shared<DataOptions>();
  return data_command("data import", "Copy the data folder's SQLite database into PostgreSQL, while no server runs",
                      options, {replace_option(*options)}, run_import);
}

Command data_move_command() {
  const auto options = std::make_shared<DataOptions>();
  return data_command("data move", "Let reviews and links follow a file or folder that has moved, while no server runs",
                      options,
                      {{"old", "FILE|DIR", "Where it was", &options->file, true},
                       {"new", "FILE|DIR", "Where it is now", &options->new_place, true}},
                      run_move);
}

}  // namespace diecast
