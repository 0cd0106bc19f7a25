#pragma once

#include <string>
#include <thread>

namespace diecast {

class Database;

/// Deletes old records of the audit log, at its start and then every hour.
class AuditKeeper {
public:
  /// `days` is `--audit-days` as typed. It is stored, and without it what is stored counts, so that a server which is
  /// started casually on the same database deletes no more than the one that was set up. Throws `InputError`.
  AuditKeeper(Database& database, const std::string& days);

private:
  std::jthread thread_;
};

}  // namespace diecast
