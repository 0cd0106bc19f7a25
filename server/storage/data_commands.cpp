#include "server/storage/data_commands.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <ranges>
#include <set>

#include "layout/error.h"
#include "layout/text.h"
#include "server/storage/backup.h"
#include "server/storage/data_folder.h"
#include "server/storage/moving.h"
#include "server/storage/sqlite.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

struct DataOptions {
  std::string file;
  std::string new_place;
  std::string data;
  std::string database;
  RestoreOptions restoring;
};

std::unique_ptr<Engine> used_engine(const DataOptions& options) {
  return open_engine(used_data_folder(options.data, options.database), options.database);
}

int run_backup(const DataOptions& options) {
  const std::unique_ptr<Engine> engine = used_engine(options);
  back_up(*engine, options.file);
  fmt::print("Backed up {} to {} ({:.1f} MB). It holds no layouts, not even uploaded ones.\n",
             displayable(engine->name), displayable(options.file),
             static_cast<double>(fs::file_size(options.file)) / 1e6);
  return 0;
}

/// Or a review that was restored beside moved files would seem lost.
void name_missing_layouts(Engine& engine) {
  constexpr size_t kMaxNamed = 10;
  std::map<std::string, std::string> reviewed;
  engine.read([&](soci::session& sql) { reviewed = reviewed_layouts(sql); });
  std::set<std::string> missing;
  for (const auto& [id, path] : reviewed) {
    // The demo chip has no path, and one that has passed to another layout ends in a note in brackets.
    if (std::error_code ignored; !path.empty() && !path.ends_with(')') && !fs::exists(path, ignored)) {
      missing.insert(path);
    }
  }
  if (missing.empty()) return;
  fmt::print(
      "These layouts have reviews or links, but are not where they were. Put them back, upload them again, or "
      "run diecast data move OLD NEW.\n");
  for (const std::string& path : missing | std::views::take(kMaxNamed)) fmt::print("  {}\n", displayable(path));
  if (missing.size() > kMaxNamed) fmt::print("  and {} more\n", missing.size() - kMaxNamed);
}

int run_restore(const DataOptions& options) {
  RestoreOptions restoring = options.restoring;
  restoring.folder = make_data_folder(options.data);
  const std::unique_ptr<Engine> engine = open_engine(restoring.folder, options.database);
  const fs::path replaced = restore(*engine, options.file, restoring);
  fmt::print("Copied {} into {}\n", displayable(options.file), displayable(engine->name));
  if (!replaced.empty()) fmt::print("What was there is in {}\n", displayable(replaced.string()));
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
  options.restoring.keep_access = true;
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

}  // namespace

Command data_backup_command() {
  const auto options = std::make_shared<DataOptions>();
  return data_command("data backup", "Write comments, waivers, links and the audit log to a file, while servers run",
                      options, {{"file", "FILE", "A new file", &options->file, true}}, run_backup);
}

Command data_restore_command() {
  const auto options = std::make_shared<DataOptions>();
  return data_command("data restore", "Fill a database from a backup, while no server runs", options,
                      {{"file", "FILE", "The backup", &options->file, true},
                       replace_option(*options),
                       {"--keep-access", "", "Links, tokens and browsers work again, even if they were revoked since",
                        &options->restoring.keep_access}},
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
