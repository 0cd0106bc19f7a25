#pragma once

#include <deque>
#include <optional>

#include "layout/load/name_tables.h"
#include "layout/load/tables.h"
#include "layout/load/warnings.h"

namespace diecast {

/// As much of one cell as lies in one part. Its indices are into the part's tables, and it places cell keys.
struct CellPiece {
  CellKey key = kNone;  ///< `kNone` continues the last cell of the part before.
  uint64_t offset = 0;
  Cell cell;
};

/// Why a part could not be read to its end. Held back until the part is known to begin at a real record.
struct Failure {
  std::string place;
  std::string cause;
  bool in_cell = false;
  bool for_want_of_memory = false;
};

/// What one thread has read from one stretch of a file.
struct Part {
  Part(Budget& budget, uint64_t begin_offset) : begin(begin_offset), tables(budget), charge(budget) {}

  uint64_t begin;
  uint64_t end = 0;  ///< Where the next part must begin.
  bool is_last = false;
  std::optional<Failure> failure;

  Tables tables;
  Charge charge;  ///< For all that follows.
  std::deque<CellPiece> pieces;
  std::deque<NameRecord> names;
  std::deque<LayerNameRecord> layer_names;
  std::optional<double> dbu_um;
  PropertiesIndex file_properties = kNone;
  Tallies tallies;  ///< Their cells count along `pieces`.
};

}  // namespace diecast
