#include "server/storage/database.h"

#include <atomic>

#include "server/storage/database_error.h"
#include "server/storage/pending_writes.h"
#include "server/storage/schema.h"

namespace diecast {
namespace {

void counting_failures(std::atomic<uint64_t>& failures, const std::function<void()>& work) {
  try {
    work();
  } catch (const DatabaseError&) {
    ++failures;
    throw;
  }
}

}  // namespace

struct Database::State {
  void write(const Job& job) const {
    engine->write([&](soci::session& sql) {
      if (schema_version(sql) > std::ssize(migrations())) {
        throw DatabaseError(
            engine->name + ": a newer diecast has upgraded the database; this one can no longer write to it",
            DatabaseError::kSuperseded);
      }
      job(sql);
    });
  }

  /// Or a job that met the database just as it came back could overtake the queue.
  void catch_up() {
    if (!pending.catch_up()) throw DatabaseError(engine->name + ": the database is away", DatabaseError::kAway);
  }

  std::unique_ptr<Engine> engine;
  std::atomic<uint64_t> failed_reads = 0;
  std::atomic<uint64_t> failed_writes = 0;
  PendingWrites pending{[this](const Job& job) { write(job); }};
};

Database::Database(const std::filesystem::path& data_folder, const std::string& url)
    : state_(std::make_unique<State>()) {
  state_->engine = open_engine(data_folder, url);
  migrate(*state_->engine, migrations());
}

Database::~Database() = default;

void Database::read(const Job& job) {
  counting_failures(state_->failed_reads, [&] {
    state_->catch_up();
    state_->engine->read(job);
  });
}

void Database::write(const Job& job) {
  counting_failures(state_->failed_writes, [&] {
    state_->catch_up();
    state_->write(job);
  });
}

void Database::write_or_queue(LastingWrite lasting) {
  state_->pending.add(std::move(lasting));
  state_->pending.catch_up();
}

std::vector<std::string> Database::queued_writes() const {
  return state_->pending.names();
}

Database::Health Database::health() const {
  return {state_->engine->reachable(), state_->engine->outages(), state_->failed_reads, state_->failed_writes};
}

const std::string& Database::name() const {
  return state_->engine->name;
}

}  // namespace diecast
