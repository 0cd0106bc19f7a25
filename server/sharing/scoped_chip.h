#pragma once

#include "server/access/grant.h"
#include "server/chip/open_chip.h"

namespace diecast {

class Residents;

/// A copy of what `scope` opens of `whole`, as if its file had held nothing else. With a choice of layers, the cells
/// that have nothing on them are left out too. It has no renderer yet. Throws `InputError` if the scope's cell is
/// missing, and `MemoryError` if the copy may need more than `max_bytes`.
std::shared_ptr<Chip> cut_out(const Chip& whole, const Scope& scope, uint64_t max_bytes);

/// That copy with its renderer, as one of `residents`. Also throws whatever `progress` throws.
std::shared_ptr<const Chip> open_part(Residents& residents, const Chip& whole, const Scope& scope,
                                      const Progress& progress);

/// What a layout called `name` is called within `scope`. A file's name may say more than its block should.
inline std::string name_within(const Scope& scope, const std::string& name) {
  return scope.cell.empty() ? name : scope.cell;
}

}  // namespace diecast
