#include <fmt/core.h>
#include <soci/soci.h>

#include <chrono>

#include "bench/commands.h"
#include "server/storage/backup.h"
#include "server/storage/batch_insert.h"
#include "server/storage/moving.h"
#include "tests/support/files.h"
#include "tests/support/test_postgres.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

struct StorageOptions {
  uint32_t layouts = 10'000;
  uint32_t notes = 100'000;
  uint32_t audit = 200'000;
  uint32_t marker_mb = 64;
};

/// Like base 64 of compressed data, which does not compress again.
std::string noise(size_t bytes, uint64_t state) {
  std::string text(bytes, ' ');
  for (char& letter : text) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    letter = static_cast<char>('0' + (state >> 58));
  }
  return text;
}

void fill(soci::session& sql, const StorageOptions& options) {
  const auto layout = [&](uint32_t number) { return fmt::format("{:032}", number % std::max(options.layouts, 1U)); };
  const auto insert = [&](const std::string& table, uint32_t count, const std::function<TextRow(uint32_t)>& row) {
    BatchInsert batch(sql, "INSERT INTO " + table);
    for (uint32_t number = 0; number < count; ++number) batch.add(row(number));
    batch.flush();
  };
  insert("layouts", options.layouts,
         [&](uint32_t n) { return TextRow{layout(n), fmt::format("/projects/block{}/chip{}.oas", n % 100, n)}; });
  insert("notes", options.notes,
         [&](uint32_t n) { return TextRow{layout(n % 100), noise(16, n), std::to_string(n), "1", noise(800, n)}; });
  insert("audit", options.audit, [&](uint32_t n) {
    return TextRow{std::to_string(n), noise(16, n),         "opened", layout(n % 500),
                   "designer",        "reviewer",           "",       "192.0.2.1",
                   layout(n),         "/projects/chip.oas", ""};
  });
  insert("marker_files", options.marker_mb / 16,
         [&](uint32_t n) { return TextRow{layout(n), "1", "drc.lyrdb", "", "0", "", noise(16 << 20, n)}; });
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int run(const StorageOptions& options) {
  const ScratchFolder files;
  const fs::path original = files.path() / "original";
  Database(files.path()).write([&](soci::session& sql) { fill(sql, options); });
  back_up(*open_engine(files.path(), ""), original);
  fmt::print("{:.0f} MB\n", static_cast<double>(fs::file_size(original)) / 1e6);

  TestPostgres postgres;
  for (const std::string& url : {std::string(), postgres.url()}) {
    const ScratchFolder data;
    const std::unique_ptr<Engine> engine = open_engine(data.path(), url);
    const double restore_s = seconds_of([&] { restore(*engine, original, {.folder = data.path()}); });
    const double backup_s = seconds_of([&] { back_up(*engine, data.path() / "backup"); });
    const double move_s = seconds_of([&] { move_paths(*engine, "/projects", data.path()); });
    fmt::print("{:10}  restore {:.1f} s  backup {:.1f} s  move {:.1f} s\n", url.empty() ? "SQLite" : "PostgreSQL",
               restore_s, backup_s, move_s);
  }
  return 0;
}

}  // namespace

Command storage_command() {
  const auto options = std::make_shared<StorageOptions>();
  return {"storage",
          "Time backing up, restoring and moving a large database, in SQLite and in a PostgreSQL that does not sync",
          {{"--layouts", "N", "How many layouts", &options->layouts},
           {"--notes", "N", "How many comments", &options->notes},
           {"--audit", "N", "How many audit records", &options->audit},
           {"--marker-mb", "MB", "Of stored marker files", &options->marker_mb}},
          [options] { return run(*options); }};
}

}  // namespace diecast
