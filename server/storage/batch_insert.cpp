#include "server/storage/batch_insert.h"

#include <soci/soci.h>

namespace diecast {

struct BatchInsert::Prepared {
  Prepared(const BatchInsert& batch, size_t rows, size_t columns)
      : values(rows * columns), nulls(rows * columns), statement(batch.sql_) {
    std::string text = batch.head_ + " VALUES (";
    for (size_t index = 0; index < values.size(); ++index) {
      if (index > 0) text += index % columns == 0 ? "), (" : ", ";
      text += ":v" + std::to_string(index);
      statement.exchange(soci::use(values[index], nulls[index]));
    }
    statement.alloc();
    statement.prepare(text + ") " + batch.tail_);
    statement.define_and_bind();
  }

  std::vector<std::string> values;
  std::vector<soci::indicator> nulls;
  soci::statement statement;
};

BatchInsert::BatchInsert(soci::session& sql, std::string head, std::string tail)
    : sql_(sql), head_(std::move(head)), tail_(std::move(tail)) {}

BatchInsert::~BatchInsert() = default;

void BatchInsert::add(TextRow row) {
  constexpr size_t kMaxRows = 100;
  constexpr size_t kMaxBytes = 4 << 20;
  for (const std::optional<std::string>& value : row) bytes_ += value ? value->size() : 0;
  rows_.push_back(std::move(row));
  if (rows_.size() == kMaxRows || bytes_ >= kMaxBytes) flush();
}

void BatchInsert::flush() {
  if (rows_.empty()) return;
  const size_t columns = rows_[0].size();
  if (!prepared_ || prepared_->values.size() != rows_.size() * columns) {
    prepared_ = std::make_unique<Prepared>(*this, rows_.size(), columns);
  }
  for (size_t index = 0; index < prepared_->values.size(); ++index) {
    std::optional<std::string>& value = rows_[index / columns].at(index % columns);
    prepared_->nulls[index] = value ? soci::i_ok : soci::i_null;
    prepared_->values[index] = std::move(value).value_or("");
  }
  prepared_->statement.execute(true);
  rows_.clear();
  bytes_ = 0;
}

}  // namespace diecast
