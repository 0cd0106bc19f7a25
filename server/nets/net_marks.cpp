#include "server/nets/net_marks.h"

#include "layout/find_layer.h"

namespace diecast {
namespace {

bool lies_on(const Layout& layout, const wire::NetSpot& spot) {
  return spot.has_layer() && find_layer(layout, spot.layer().layer(), spot.layer().datatype());
}

void copy_spot(const wire::NetSpot& from, wire::NetSpot* to) {
  to->mutable_at()->set_x(from.at().x());
  to->mutable_at()->set_y(from.at().y());
  to->mutable_layer()->set_layer(from.layer().layer());
  to->mutable_layer()->set_datatype(from.layer().datatype());
}

}  // namespace

void copy_nets_within(const Layout& layout, const wire::View& from, wire::View& to) {
  to.clear_nets();
  for (const wire::NetMark& mark : from.nets().marks()) {
    if (!lies_on(layout, mark.from()) || (mark.has_to() && !lies_on(layout, mark.to()))) continue;
    to.mutable_nets()->set_alone(from.nets().alone());
    wire::NetMark* kept = to.mutable_nets()->add_marks();
    copy_spot(mark.from(), kept->mutable_from());
    if (mark.has_to()) copy_spot(mark.to(), kept->mutable_to());
    kept->set_color(mark.color());
    kept->set_hidden(mark.hidden());
  }
}

}  // namespace diecast
