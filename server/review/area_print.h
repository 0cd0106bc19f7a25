#pragma once

#include <optional>
#include <stop_token>

#include "server/review/notebook.h"
#include "server/review/stored_hash.h"

namespace diecast {

/// What `chip` draws around a new comment, whose figure and view have been checked: in its box or its shape's bounds,
/// and a little beyond; for a point, in a tenth of the view. Takes a tenth of a second at most, but for hashing the
/// large cells that `known` lacks. Nothing if the chip lacks the cell, or the area is too crowded even to hash as it
/// is stored.
std::optional<wire::AreaPrint> print_area(const Chip& chip, const wire::NewNote& comment, CellHashes& known);

/// The notes that have a print from another revision than `sha256`, and are not among the `known`.
std::vector<Notebook::NotePointer> unchecked_comments(const Notebook& notebook, const std::string& sha256,
                                                      const AreaChanges& known);

/// How `chip` differs from what the prints of those were taken of. Throws `query::Stopped`.
AreaChanges check_areas(const Chip& chip, std::span<const Notebook::NotePointer> comments, const std::stop_token& stop);

}  // namespace diecast
