#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/storage/database.h"

namespace diecast {

/// Numbers are in decimal, which both databases convert. Nothing stands for NULL.
using TextRow = std::vector<std::optional<std::string>>;

/// Sends many rows with each INSERT, since a trip to PostgreSQL costs far more than a row.
class BatchInsert {
public:
  /// The statement is `head`, VALUES, the rows, and `tail`.
  BatchInsert(soci::session& sql, std::string head, std::string tail = "");
  ~BatchInsert();

  /// All rows are of one length.
  void add(TextRow row);
  /// Without this, the last rows are not sent.
  void flush();

private:
  struct Prepared;

  soci::session& sql_;
  const std::string head_;
  const std::string tail_;
  std::vector<TextRow> rows_;
  size_t bytes_ = 0;
  std::unique_ptr<Prepared> prepared_;
};

}  // namespace diecast
