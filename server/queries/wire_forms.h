#pragma once

#include "layout/query/cell_graph.h"
#include "layout/query/screen_grid.h"
#include "layout/query/walk.h"
#include "protocol/query.pb.h"
#include "server/room/routes.h"

/// Between the protocol's messages and the queries' own types. What reads a request throws `CallError`.
namespace diecast::query {

template <class Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

/// Throws `CallError::kInvalid` with that sentence unless `condition` holds.
void demand(bool condition, const char* sentence);

Xy read_point(const wire::XyDbu& point);
double read_length(double length_dbu);
Area read_box(const wire::Bounds& box);
Screen read_screen(const wire::QueryView& view);
CellIndex read_cell(const Caller& caller, uint32_t cell);

/// `usual` for 0.
inline size_t read_limit(uint32_t limit, uint32_t usual, uint32_t most) {
  return limit == 0 ? usual : std::min(limit, most);
}

const LayoutIndex& index_for(const Caller& caller);
CellIndex top_for(const Caller& caller);
Selection selection_for(const Caller& caller, std::vector<LayerIndex> layers);

void write(Xy point, wire::XyDbu* out);
void write(const Area& area, wire::Bounds* out);
void write(const Layer& layer, wire::LayerId* out);
/// The first 256, each cut to 16,000 bytes.
void write_properties(const Layout& layout, PropertiesIndex set, Repeated<wire::NamedValue>* out);
/// All but the top cell.
void write_path(const Layout& layout, InstancePath path, Repeated<wire::InstanceStep>* out);
/// `element` must be repeated.
void write_copy(const Cell& cell, const Element& element, wire::ArrayCopy* out);

}  // namespace diecast::query
