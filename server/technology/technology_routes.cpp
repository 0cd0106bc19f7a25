#include "server/technology/technology_routes.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "layout/error.h"
#include "layout/tech/lyt.h"
#include "layout/tech/technology_file.h"
#include "layout/text.h"
#include "protocol/technology.pb.h"
#include "server/access/access.h"
#include "server/queries/refusing.h"
#include "server/room/exports.h"
#include "server/room/room.h"
#include "server/steering/technology_wire.h"
#include "server/storage/database_error.h"
#include "server/technology/saved_technology.h"

namespace diecast {
namespace {

void list(const std::vector<TechnologyProblem>& problems,
          google::protobuf::RepeatedPtrField<wire::TechnologyProblem>& into) {
  for (const TechnologyProblem& problem : problems) {
    wire::TechnologyProblem& sent = *into.Add();
    sent.set_file(problem.file);
    sent.set_line(problem.line);
    sent.set_text(displayable(problem.text));
  }
}

wire::LayoutTechnology technology_for(const Seat& seat, const Chip& chip, const Room& room,
                                      const std::optional<SavedTechnology>& saved) {
  wire::LayoutTechnology answer;
  *answer.mutable_of_files() = to_wire(*chip.technology);
  list(chip.technology_files.problems, *answer.mutable_problems());
  if (!saved) return answer;
  // A scoped chip knows of no files.
  const std::string digest = room.revision()->chip->technology_files.digest;
  answer.set_saved_is_outdated(!digest.empty() && digest != saved->files_digest);
  const Technology& whole = *saved->technology;
  *answer.mutable_saved() = to_wire(seat.grant.scope.whole() ? whole : narrowed(whole, chip.layout));
  return answer;
}

/// As a `Show` will carry it, which can be longer than it came.
wire::CheckedTechnology checked(const Technology& technology) {
  wire::CheckedTechnology answer;
  *answer.mutable_technology() = to_wire(technology);
  technology_from(answer.technology());
  return answer;
}

/// What a name in the editor stands for: a row of the layer list, or else a symbol of the connections.
std::optional<LayerExpression> layers_named(const std::string& name, const Chip& chip,
                                            const Connectivity& connectivity) {
  const auto is_it = [&name](const auto& entry) { return boost::iequals(entry.name, name); };
  for (const SheetRow& row : chip.sheet.rows) {
    if (!row.paint || !is_it(row)) continue;
    const Layer& layer = chip.layout.layers[row.paint->layer];
    return LayerExpression::of(layer.layer, layer.datatype);
  }
  if (std::ranges::none_of(connectivity.symbols, is_it)) return std::nullopt;
  return conductors_of({connectivity.symbols, {{name, "", name}}}).front().expression;
}

/// The first thing that is allowed, but is most likely a slip of the hand.
std::optional<std::string> slip_in(const Technology& technology, const Layout& layout) {
  std::vector<LayerExpression> all;
  for (const Slab& slab : technology.stack.slabs) all.push_back(slab.layers);
  for (Conductor& conductor : conductors_of(technology.connectivity)) all.push_back(std::move(conductor.expression));
  for (const LayerExpression& layers : all) {
    for (const LayerExpression::Term& term : layers.terms) {
      const auto is_it = [&term](const Layer& layer) { return term.source.matches(layer); };
      if (term.source.name.empty() || std::ranges::any_of(layout.layers, is_it)) continue;
      return in_quotes(term.source.name) + " is no layer of this layout, so it covers nothing.";
    }
  }
  for (const Connectivity::Symbol& symbol : technology.connectivity.symbols) {
    try {
      parse_layer_expression(symbol.expression);
    } catch (const InputError& error) {
      return fmt::format("{} cannot be used yet: {}.", in_quotes(symbol.name), error.what());
    }
  }
  return std::nullopt;
}

wire::CheckedTechnology check(const Caller& caller, const wire::CheckTechnologyRequest& request) {
  const std::shared_ptr<const Technology> typed = technology_from(request.technology());
  std::map<std::string, std::optional<LayerExpression>> known;
  const auto leaf = [&](const DrawnLayer& source) {
    const auto [entry, added] = known.try_emplace(source.name);
    if (added && !source.name.empty()) entry->second = layers_named(source.name, caller.chip(), typed->connectivity);
    return entry->second.value_or(LayerExpression{{{.source = source}}});
  };
  Technology technology = *typed;
  for (Slab& slab : technology.stack.slabs) {
    slab.layers = slab.layers.fold<LayerExpression>(leaf, LayerExpression::combine);
  }
  wire::CheckedTechnology answer = checked(technology);
  if (const std::optional<std::string> slip = slip_in(technology, caller.chip().layout)) {
    answer.add_problems()->set_text(*slip);
  }
  return answer;
}

wire::CheckedTechnology read_file(const Caller& caller, const wire::ReadTechnologyRequest& request) {
  constexpr size_t kMostNameBytes = 200;
  TechnologyFile file =
      parse_technology_file(caller.seat->files.take(request.file()), request.name().substr(0, kMostNameBytes));
  if (!file.suits(caller.chip().layout)) throw InputError(file.name + ": the layout has none of its layers");
  Technology technology = *technology_from(request.technology());
  file.apply_to(technology);
  wire::CheckedTechnology answer = checked(technology);
  answer.set_is_stack(file.is_stack());
  list(file.problems, *answer.mutable_problems());
  return answer;
}

wire::FileHandle write_file(Room& room, const Caller& caller, const wire::WriteTechnologyRequest& request) {
  const std::shared_ptr<const Technology> technology = technology_from(request.technology());
  const bool is_lyt = request.format() == wire::WriteTechnologyRequest::FORMAT_LYT;
  wire::FileHandle answer;
  answer.set_file(export_file(
      room, caller, is_lyt ? "connectivity" : "layer stack",
      is_lyt ? write_lyt(in_klayouts_terms(technology->connectivity, caller.chip().layout), caller.chip().name)
             : write_lyd25(technology->stack)));
  return answer;
}

/// Only calls of `Lane::kStore`, which run one at a time, use it.
using LastKnown = std::shared_ptr<std::optional<SavedTechnology>>;

/// A page asks again after each reload, and must not lose the technology because the database is away just then.
const std::optional<SavedTechnology>& saved_for(Room& room, const LastKnown& known) {
  try {
    *known = load_technology(room.access.database(), room.layout_id);
  } catch (const DatabaseError& error) {
    if (error.cause != DatabaseError::kAway) throw;
  }
  return *known;
}

wire::LayoutTechnology save(Room& room, const LastKnown& known, const Caller& caller,
                            const wire::SaveTechnologyRequest& request) {
  std::optional<SavedTechnology> saved;
  if (request.has_technology()) {
    saved = {technology_from(checked(*technology_from(request.technology())).technology()),
             room.revision()->chip->technology_files.digest};
  }
  save_technology(room.access.database(), room.layout_id, saved);
  *known = saved;
  for (const std::shared_ptr<Seat>& seat : room.seats()) {
    const std::shared_ptr<const Revision> revision = seat->revision();
    if (revision && seat != caller.seat) seat->tell(technology_for(*seat, *revision->chip, room, saved));
  }
  return technology_for(*caller.seat, caller.chip(), room, saved);
}

}  // namespace

void add_technology_routes(Room& room) {
  Routes& routes = room.routes;
  const auto known = std::make_shared<std::optional<SavedTechnology>>();
  routes.add<wire::TechnologyRequest>(Role::kViewer, Lane::kStore, [&room, known](const Caller& caller, const auto&) {
    return technology_for(*caller.seat, caller.chip(), room, saved_for(room, known));
  });
  routes.add<wire::CheckTechnologyRequest>(Role::kViewer, Lane::kQuery, refusing_bad_input(check));
  routes.add<wire::ReadTechnologyRequest>(Role::kViewer, Lane::kLong, refusing_bad_input(read_file));
  routes.add<wire::WriteTechnologyRequest>(Role::kViewer, Lane::kStore,
                                           refusing_bad_input(std::bind_front(write_file, std::ref(room))));
  routes.add<wire::SaveTechnologyRequest>(Role::kOwner, Lane::kStore,
                                          refusing_bad_input([&room, known](const Caller& caller, const auto& request) {
                                            return save(room, known, caller, request);
                                          }));
}

}  // namespace diecast
