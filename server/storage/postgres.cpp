#include "server/storage/postgres.h"

#include <fcntl.h>
#include <soci/postgresql/soci-postgresql.h>
#include <soci/soci.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "server/base/nap.h"
#include "server/storage/database_error.h"
#include "server/storage/postgres_session.h"
#include "server/storage/postgres_url.h"

namespace diecast {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t kMaxConnections = 4;
constexpr auto kLookEvery = 250ms;

// PostgreSQL ends the transaction of a server that has frozen or vanished, so that the others get their turn.
// A commit is on disk before it is acknowledged, even if the database's default says otherwise.
constexpr const char* kSettings =
    "SET statement_timeout = '30s'; SET idle_in_transaction_session_timeout = '10s';"
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5; SET tcp_user_timeout = '10s';"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';"
    "SELECT pg_advisory_lock_shared(1684628835, 1)";
/// Every connection shares that lock, whose first number spells "diec".
constexpr const char* kShutOthersOut = "SELECT CAST(pg_try_advisory_xact_lock(1684628835, 1) AS INTEGER)";
/// Longer than `statement_timeout`, so only a database that hangs or has vanished takes it.
constexpr auto kStatementPatience = 35s;

constexpr const char* kBeginReading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
// Each statement must see what the writer before it committed, and a snapshot would be older than the lock.
constexpr const char* kBeginWriting = "BEGIN ISOLATION LEVEL READ COMMITTED";
/// The number spells "diecast".
constexpr const char* kTakeTurn = "SELECT pg_advisory_xact_lock(28263381851009908)";

DatabaseError::Cause cause_of(const soci::soci_error& error) {
  const auto* failure = dynamic_cast<const soci::postgresql_soci_error*>(&error);
  const std::string state = failure != nullptr ? failure->sqlstate() : "";
  const bool disk = state == "53100" || state == "58030";  // disk_full, io_error
  return disk ? DatabaseError::kDiskRefused : DatabaseError::kFailed;
}

/// libpq has no time-out for an answer, so another thread cuts a connection that is overdue.
class PostgresConnection {
public:
  explicit PostgresConnection(const PostgresUrl& url)
      : handle_(open_postgres_session(sql, url.for_libpq, [this] { allow(kStatementPatience); })),
        // libpq closes its own descriptor when the connection fails, and the number may then be anybody's.
        socket_(fcntl(PQsocket(handle_), F_DUPFD_CLOEXEC, 0)) {
    PQsetErrorVerbosity(handle_, PQERRORS_TERSE);  // The details quote rows.
    PQsetNoticeProcessor(handle_, [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  }
  PostgresConnection(const PostgresConnection&) = delete;
  PostgresConnection& operator=(const PostgresConnection&) = delete;
  ~PostgresConnection() { close(socket_); }

  /// Throws `soci::soci_error`.
  void begin(const char* statement, Clock::duration patience) {
    allow(patience);
    if (!std::exchange(set_up_, true)) send(kSettings);
    send(statement);
    allow(kStatementPatience);
  }

  void commit() {
    // A COMMIT would roll back, and report success.
    if (PQtransactionStatus(handle_) == PQTRANS_INERROR) throw soci::soci_error("a statement had failed");
    allow(kStatementPatience);
    sql.commit();
  }

  /// Whether it is fit for another job.
  bool roll_back() {
    // After a failure, SOCI cannot free its prepared statements.
    if (PQtransactionStatus(handle_) != PQTRANS_INTRANS) return false;
    PQclear(PQexec(handle_, "ROLLBACK"));
    return PQtransactionStatus(handle_) == PQTRANS_IDLE;
  }

  [[nodiscard]] bool broken() const { return PQstatus(handle_) != CONNECTION_OK; }
  [[nodiscard]] std::string encoding() const {
    const char* name = PQparameterStatus(handle_, "server_encoding");
    return name != nullptr ? name : "";
  }

  // Any thread may call these.
  void allow(Clock::duration patience) { due_ = Clock::now() + patience; }
  [[nodiscard]] bool overdue() const { return Clock::now() > due_.load(); }
  void cut() const { shutdown(socket_, SHUT_RDWR); }

  soci::session sql;

private:
  /// Unlike SOCI, it takes several statements.
  void send(const char* statements) {
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(handle_, statements), PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) throw soci::soci_error(PQerrorMessage(handle_));
  }

  PGconn* const handle_;
  const int socket_;
  bool set_up_ = false;
  std::atomic<Clock::time_point> due_ = Clock::time_point::max();
};

class PostgresEngine : public Engine {
public:
  explicit PostgresEngine(const PostgresUrl& url) : Engine(url.name), url_(url) {
    try {
      idle_.push_back(std::make_unique<PostgresConnection>(url_));
    } catch (const soci::soci_error& error) {
      throw InputError(fmt::format("{}: {}", name, in_one_line(error)));
    }
    if (const std::string encoding = idle_[0]->encoding(); encoding != "UTF8" && encoding != "SQL_ASCII") {
      throw InputError(fmt::format("{}: its encoding is {}; create the database with ENCODING UTF8", name, encoding));
    }
    watchdog_ = repeat([this] { cut_if_overdue(); });
    lookout_ = repeat([this] { look_if_away(); });
  }

  void read(const Database::Job& job) override { transact(kBeginReading, job); }

  void write(const Database::Job& job) override {
    const std::scoped_lock turn(writing_);  // Writers that wait leave the other connections to readers.
    transact(kBeginWriting, [&](soci::session& sql) {
      sql << kTakeTurn;
      job(sql);
    });
  }

  [[nodiscard]] bool reachable() const override { return !away_; }
  [[nodiscard]] uint64_t outages() const override { return outages_; }

private:
  bool shut_others_out(soci::session& sql) override {
    // The connections of a server that has just been stopped take a moment to end.
    for (int tries = 0; tries < 4; ++tries) {
      int alone = 0;
      sql << kShutOthersOut, soci::into(alone);
      if (alone != 0) return true;
      std::this_thread::sleep_for(kLookEvery);
    }
    return false;
  }

  /// One of the `kMaxConnections` places, and the connection in it.
  class Lease {
  public:
    /// Throws `DatabaseError` if the database is away, unless `despite_outage`.
    Lease(PostgresEngine& engine, bool despite_outage) : engine_(engine) {
      std::unique_lock lock(engine.mutex_);
      const auto refused = [&] { return engine.away_ && !despite_outage; };
      engine.changed_.wait(lock, [&] { return refused() || engine.leases_.size() < kMaxConnections; });
      if (refused()) throw engine.absence();
      engine.leases_.push_back(this);
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      const std::scoped_lock lock(engine_.mutex_);
      std::erase(engine_.leases_, this);
      if (reusable && !engine_.away_) engine_.idle_.push_back(std::move(connection));
      engine_.changed_.notify_all();
    }

    /// On an idle connection if one still works, and else on a new one. Throws `soci::soci_error`.
    void begin(const char* statement) {
      while (take_idle()) {
        try {
          return connection->begin(statement, engine_.url_.patience);
        } catch (const soci::soci_error&) {
          if (engine_.away_) throw;
        }
      }
      auto fresh = std::make_unique<PostgresConnection>(engine_.url_);
      {
        const std::scoped_lock lock(engine_.mutex_);
        connection = std::move(fresh);
      }
      connection->begin(statement, engine_.url_.patience);
    }

    std::unique_ptr<PostgresConnection> connection;  ///< Replaced only under the engine's mutex.
    bool reusable = false;

  private:
    bool take_idle() {
      const std::scoped_lock lock(engine_.mutex_);
      connection.reset();
      if (engine_.idle_.empty()) return false;
      connection = std::move(engine_.idle_.back());
      engine_.idle_.pop_back();
      connection->allow(engine_.url_.patience);
      return true;
    }

    PostgresEngine& engine_;
  };

  void transact(const char* begin, const Database::Job& job) {
    Lease lease(*this, false);
    const Clock::time_point start = Clock::now();
    try {
      lease.begin(begin);
    } catch (const soci::soci_error& error) {
      const std::scoped_lock lock(mutex_);
      // After a prompt refusal, such as for too many connections, the jobs under way may yet succeed.
      if (Clock::now() - start > url_.patience / 2) cut_all();
      note_outage(in_one_line(error));
      throw absence();
    }
    try {
      job(lease.connection->sql);
      lease.connection->commit();
      lease.reusable = true;
    } catch (const soci::soci_error& error) {
      if (!lease.connection->broken()) {
        throw DatabaseError(fmt::format("{}: the database failed: {}", name, in_one_line(error)), cause_of(error));
      }
      const std::scoped_lock lock(mutex_);
      note_outage(in_one_line(error));
      throw absence();
    } catch (...) {
      lease.reusable = lease.connection->roll_back();
      throw;
    }
  }

  void cut_if_overdue() {
    const std::scoped_lock lock(mutex_);
    const auto overdue = [](const Lease* lease) { return lease->connection && lease->connection->overdue(); };
    if (std::ranges::none_of(leases_, overdue)) return;
    note_outage("it does not answer");
    cut_all();
  }

  void look_if_away() {
    if (!away_) return;
    Lease lease(*this, true);
    try {
      lease.begin(kBeginReading);
      lease.connection->commit();
    } catch (const soci::soci_error& error) {
      const std::scoped_lock lock(mutex_);
      why_away_ = in_one_line(error);
      return;
    }
    lease.reusable = true;
    const std::scoped_lock lock(mutex_);
    away_ = false;
    spdlog::info("{}: the database is back", name);
  }

  static std::jthread repeat(std::function<void()> step) {
    return std::jthread([step = std::move(step)](const std::stop_token& stop) {
      while (nap(stop, kLookEvery)) step();
    });
  }

  // These three need `mutex_`.
  void note_outage(const std::string& cause) {
    if (away_.exchange(true)) return;
    why_away_ = cause;
    ++outages_;
    idle_.clear();
    changed_.notify_all();
    spdlog::error("{}", absence().what());
  }
  void cut_all() const {
    for (const Lease* lease : leases_) {
      if (lease->connection) lease->connection->cut();
    }
  }
  [[nodiscard]] DatabaseError absence() const {
    return {fmt::format("{}: the database is away: {}", name, why_away_), DatabaseError::kAway};
  }

  const PostgresUrl url_;
  std::mutex writing_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  std::vector<const Lease*> leases_;
  std::string why_away_;
  std::atomic<bool> away_ = false;
  std::atomic<uint64_t> outages_ = 0;
  std::jthread watchdog_;
  std::jthread lookout_;  ///< Ends first, since it may need the watchdog to.
};

}  // namespace

std::unique_ptr<Engine> open_postgres(const std::string& url) {
  return std::make_unique<PostgresEngine>(PostgresUrl(url));
}

void wait_for_postgres(const std::string& url, std::chrono::seconds patience) {
  const PostgresUrl parsed(url);
  const auto starting = [&] {
    const PGPing answer = PQping(parsed.for_libpq.c_str());
    return answer == PQPING_NO_RESPONSE || answer == PQPING_REJECT;
  };
  const Clock::time_point end = Clock::now() + patience;
  if (!starting()) return;
  spdlog::warn("{}: waiting up to {} s for the database", parsed.name, patience.count());
  do {
    std::this_thread::sleep_for(kLookEvery);
  } while (Clock::now() < end && starting());
}

}  // namespace diecast
