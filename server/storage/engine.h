#pragma once

#include "server/storage/database.h"

namespace diecast {

/// SQLite or PostgreSQL, whatever the schema. It keeps the promises of `Database`.
class Engine {
public:
  explicit Engine(std::string name) : name(std::move(name)) {}
  virtual ~Engine() = default;

  virtual void read(const Database::Job& job) = 0;
  virtual void write(const Database::Job& job) = 0;

  /// Called inside the write that is about to take the schema on from `version`.
  virtual void before_migrating(long long /*version*/) {}

  [[nodiscard]] virtual bool reachable() const { return true; }
  [[nodiscard]] virtual uint64_t outages() const { return 0; }

  const std::string name;
};

}  // namespace diecast
