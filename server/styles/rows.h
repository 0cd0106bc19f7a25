#pragma once

#include "server/chip/open_chip.h"

// A style sheet's rows, to and from the protocol.

namespace diecast {

namespace wire {
class LayoutInfo;
class PaintEdit;
class Row;
class Stipple;
}  // namespace wire

void describe(const Stipple& stipple, wire::Stipple& message);
void describe(const SheetRow& row, const Layout& layout, wire::Row& message);

void add_rows(const Chip& chip, wire::LayoutInfo& info);

/// Takes any values, and leaves a row that can be drawn. A group stays as it is.
void apply_edit(const wire::PaintEdit& edit, double dbu_um, SheetRow& row);

}  // namespace diecast
