#include "server/nets/net_routes.h"

#include "layout/find_layer.h"
#include "layout/tech/technology.h"
#include "layout/text.h"
#include "server/nets/held_nets.h"
#include "server/nets/net_wire.h"
#include "server/queries/refusing.h"
#include "server/queries/wire_forms.h"
#include "server/room/room.h"
#include "server/styles/subject.h"

namespace diecast {
namespace {

using query::demand;

Tracer tracer_for(const Caller& caller) {
  const Connectivity& connectivity = technology_of(caller.chip(), *caller.subject)->connectivity;
  demand(!connectivity.empty(),
         caller.seat->grant.scope.layers.empty()
             ? "No connectivity is known for this layout. Load a .lyt file, or say which layers connect, in the stack "
               "editor."
             : "No connectivity is known for the layers of this link. Ask for a link with the metals and their vias.");
  return {query::index_for(caller), query::top_for(caller), connectivity};
}

/// Topmost first. Layers of pins and labels are left out: they are drawn over all wires, and each would stand for the
/// whole of its conductor.
std::vector<LayerIndex> visible_conductors(const Caller& caller, const Tracer& tracer) {
  const Layout& layout = caller.chip().layout;
  std::vector<bool> is_drawing(layout.layers.size());
  for (const Conductor& conductor : tracer.conductors()) {
    const std::vector<LayerIndex> added = conductor.expression.added_layers_in(layout);
    if (!added.empty()) is_drawing[added.front()] = true;
  }
  std::vector<LayerIndex> layers = pickable_layers(caller.chip(), *caller.subject);
  std::erase_if(layers, [&](LayerIndex layer) { return !is_drawing[layer]; });
  return layers;
}

Probe read_probe(const Caller& caller, const Tracer& tracer, const wire::NetProbe& request) {
  Probe probe{query::read_point(request.at_dbu()), {}, query::read_length(request.reach_dbu())};
  if (!request.has_layer()) {
    probe.layers = visible_conductors(caller, tracer);
    demand(!probe.layers.empty(), "All layers that conduct are hidden. Show the layer of the wire, and try again.");
    return probe;
  }
  const auto named = find_layer(caller.chip().layout, request.layer().layer(), request.layer().datatype());
  demand(named.has_value(), "The layout has no such layer.");
  probe.layers = {named.value()};
  return probe;
}

/// The likeliest meant, and then the other wires within reach.
std::vector<Foothold> footholds_at(const Caller& caller, const Tracer& tracer, const wire::NetProbe& request) {
  Probe probe = read_probe(caller, tracer, request);
  const std::optional<Foothold> first = tracer.locate(probe, caller.stop);
  if (!first) {
    throw CallError(CallError::kInvalid,
                    request.has_layer()
                        ? "Nothing conducts there on that layer. If it should, connect it in the stack editor."
                        : "No visible conductor is there. Choose a wire or a via, or connect its layer in the stack "
                          "editor.");
  }
  std::vector<Foothold> all = {*first};
  if (request.has_layer()) return all;
  for (const LayerIndex layer : std::exchange(probe.layers, {})) {
    probe.layers = {layer};
    const std::optional<Foothold> other = tracer.locate(probe, caller.stop);
    if (!other || tracer.conductors()[other->conductor].is_via) continue;
    if (std::ranges::count(all, other->layer, &Foothold::layer) == 0) all.push_back(*other);
  }
  return all;
}

wire::NetFootholds answer_land(const Caller& caller, const wire::NetProbe& request) {
  wire::NetFootholds answer;
  for (const Foothold& foothold : footholds_at(caller, tracer_for(caller), request)) {
    write_foothold(caller.chip().layout, foothold, answer.add_footholds());
  }
  return answer;
}

/// Whether the caller's link leaves out a layer that nets depend on. Only the connectivity of the layout's own files
/// can clear it: any other has lost its foreign layers before it gets here.
bool lacks_layers(const Room& room, const Caller& caller) {
  const auto& granted = caller.seat->grant.scope.layers;
  if (granted.empty()) return false;
  const std::shared_ptr<const Chip> whole = room.revision()->chip;
  if (technology_of(caller.chip(), *caller.subject) != caller.chip().technology) return true;
  for (const Conductor& conductor : conductors_of(whole->technology->connectivity)) {
    for (const LayerIndex index : conductor.expression.layers_in(whole->layout)) {
      const Layer& layer = whole->layout.layers[index];
      if (!std::ranges::binary_search(granted, std::pair(layer.layer, layer.datatype))) return true;
    }
  }
  return false;
}

HeldNet work_out(const Caller& caller, const Tracer& tracer, const NetQuestion& question) {
  const Layout& layout = caller.chip().layout;
  const auto probe_at = [](const Foothold& foothold) { return Probe{foothold.at, {foothold.layer}}; };
  const TraceOptions options{question.limit, caller.stop,
                             [&](uint64_t found) { caller.progress(static_cast<double>(found) / question.limit); }};
  if (question.to) {
    const NetPath path = tracer.connect(probe_at(question.from), probe_at(*question.to), options);
    return {question, path_message(layout, tracer, path), path.drawing};
  }
  const Net net = tracer.trace(probe_at(question.from), options);
  return {question, net_message(layout, net), net.drawing};
}

class NetDesk {
public:
  NetDesk(const Room& room, const NetLimits& limits)
      : room_(room), limits_(limits), held_(limits.quick_shapes, limits.held_shapes) {}

  wire::TracedNet trace_quickly(const Caller& caller, const wire::TraceRequest& request) {
    return trace(caller, request, limits_.quick_shapes, limits_.most_shapes);
  }

  wire::TracedNet trace_fully(const Caller& caller, const wire::FullTraceRequest& request) {
    const auto limit =
        static_cast<uint32_t>(query::read_limit(request.limit(), limits_.most_shapes, limits_.most_shapes));
    return trace(caller, request.trace(), limit, limit);
  }

private:
  /// A net that is cut short by less than `full_limit` is only unfinished.
  wire::TracedNet trace(const Caller& caller, const wire::TraceRequest& request, uint32_t limit, uint32_t full_limit) {
    const Tracer tracer = tracer_for(caller);
    const std::vector<Foothold> starts = footholds_at(caller, tracer, request.from());
    NetQuestion question{caller.revision->chip, query::top_for(caller), technology_of(caller.chip(), *caller.subject),
                         starts.front(),        std::nullopt,           limit};
    if (request.has_to()) question.to = footholds_at(caller, tracer, request.to()).front();
    std::shared_ptr<const HeldNet> net = held_.find(question);
    if (!net) net = held_.add(work_out(caller, tracer, question));

    wire::TracedNet answer = net->message;
    if (answer.outcome() == wire::TracedNet::OUTCOME_OVER_LIMIT && net->question.limit < full_limit) {
      answer.set_outcome(wire::TracedNet::OUTCOME_UNFINISHED);
    }
    answer.set_partial(lacks_layers(room_, caller));
    answer.set_most_shapes(limits_.most_shapes);
    for (const Foothold& start : starts) write_foothold(caller.chip().layout, start, answer.add_starts());
    // The highlight is what keeps the net alive. One that nobody waits for would never be released.
    if (caller.stop.stop_requested()) throw query::Stopped();
    if (net->drawing) answer.set_highlight(caller.seat->highlights.put({net, net->drawing.get()}));
    return answer;
  }

  const Room& room_;
  NetLimits limits_;
  HeldNets held_;
};

wire::NetsReleased release(const Caller& caller, const wire::ReleaseNetsRequest& request) {
  demand(std::cmp_less_equal(request.highlights_size(), 2 * kMaxHighlights), "No connection holds that many nets.");
  for (const uint32_t id : request.highlights()) caller.seat->highlights.drop(id);
  return {};
}

}  // namespace

void add_net_routes(Room& room, const NetLimits& limits) {
  const auto desk = std::make_shared<NetDesk>(room, limits);
  Routes& routes = room.routes;
  routes.add<wire::NetProbe>(Role::kViewer, Lane::kQuery, refusing_bad_input(answer_land));
  routes.add<wire::TraceRequest>(Role::kViewer, Lane::kQuery,
                                 refusing_bad_input(std::bind_front(&NetDesk::trace_quickly, desk)));
  routes.add<wire::FullTraceRequest>(Role::kViewer, Lane::kLong,
                                     refusing_bad_input(std::bind_front(&NetDesk::trace_fully, desk)));
  routes.add<wire::ReleaseNetsRequest>(Role::kViewer, Lane::kAtOnce, release);
}

}  // namespace diecast
