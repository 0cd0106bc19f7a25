#include "server/sharing/sharing_routes.h"

#include <functional>
#include <optional>
#include <set>

#include "layout/find_layer.h"
#include "layout/text.h"
#include "protocol/diecast.pb.h"
#include "protocol/person.pb.h"
#include "protocol/sharing.pb.h"
#include "server/access/access.h"
#include "server/access/audited_links.h"
#include "server/access/holdings.h"
#include "server/access/late_revocations.h"
#include "server/base/qr_code.h"
#include "server/room/room.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

constexpr size_t kMaxQrBytes = 1000;

void describe(const Link& link, wire::AccessTerms& terms) {
  terms.set_link_id(link.id);
  terms.set_role(static_cast<wire::Role>(link.role));
  terms.mutable_scope()->set_cell(link.scope.cell);
  terms.set_some_layers(!link.scope.layers.empty());
  terms.set_one_revision(!link.sha256.empty());
  terms.set_expires(static_cast<double>(link.expires_unix_s));
}

void describe(const Link& link, const Revision& shown, wire::SharedLink& message) {
  describe(link, *message.mutable_terms());
  for (const auto& [layer, datatype] : link.scope.layers) {
    wire::LayerId& id = *message.mutable_terms()->mutable_scope()->add_layers();
    id.set_layer(layer);
    id.set_datatype(datatype);
  }
  message.set_label(link.label);
  message.set_state(static_cast<wire::SharedLink::State>(link.state(shown.sha256_if_ready())));
}

wire::OwnAccess describe_access(Room& room, const Caller& caller) {
  const Grant& grant = caller.seat->grant;
  Holdings holdings = holdings_of(room.access.database(), std::set{grant.person})[grant.person];
  holdings.standing = grant.standing;
  const Passes passes = holdings.passes(room.layout_id, room.access.path_of(room.layout_id).value());
  wire::OwnAccess own;
  const auto terms_for = [&](const std::string& link_id) -> wire::AccessTerms& {
    return link_id == grant.link_id ? *own.mutable_in_use() : *own.add_others();
  };
  // A role that a link beats cannot be chosen.
  const std::optional<Grant> plain = choose_pass(passes, "", caller.revision->sha256_if_ready()).grant;
  if (passes.role && (grant.link_id.empty() || (plain && plain->link_id.empty()))) {
    terms_for("").set_role(static_cast<wire::Role>(*passes.role));
  }
  for (const Link& link : passes.links) {
    if (link.state(caller.revision->sha256_if_ready()) == Link::State::kActive) describe(link, terms_for(link.id));
  }
  return own;
}

wire::LinkList list_links(Room& room, const Caller& caller, const std::string& address) {
  wire::LinkList list;
  list.set_address(displayable(address));
  list.set_sign_in(!caller.seat->grant.user.empty());
  for (const Link& link : room.access.links().of_layout(room.layout_id)) {
    describe(link, *caller.revision, *list.add_links());
  }
  for (const std::shared_ptr<Seat>& seat : room.seats()) {
    const wire::Person person = seat->nameplate.person();
    wire::LinkList::Visitor& visitor = *list.add_visitors();
    visitor.set_seat(seat->id);
    visitor.set_name(person.name());
    visitor.set_colour(person.colour());
    visitor.set_link_id(seat->grant.link_id);
    visitor.set_role(static_cast<wire::Role>(seat->grant.role));
    visitor.set_user(displayable(seat->grant.user));
    visitor.set_you(seat == caller.seat);
  }
  return list;
}

Scope checked_scope(const wire::LinkScope& wanted, const Layout& layout) {
  Scope scope{wanted.cell()};
  if (!scope.cell.empty() && !layout.find_cell(scope.cell)) {
    throw CallError(CallError::kInvalid, "The layout has no cell " + in_quotes(scope.cell) + ".");
  }
  for (const wire::LayerId& id : wanted.layers()) {
    scope.layers.emplace_back(id.layer(), id.datatype());
    if (!find_layer(layout, id.layer(), id.datatype())) {
      throw CallError(CallError::kInvalid,
                      "The layout has no layer " + spell_layers({"", {scope.layers.back()}}) + ".");
    }
  }
  return scope;
}

/// The hash of the revision that the caller has before their eyes.
std::string hash_seen(const Caller& caller, uint32_t revision) {
  if (revision != caller.revision->number) {
    throw CallError(CallError::kConflict, "The layout has just been reloaded. Look at it, and try again.");
  }
  std::string sha256 = caller.revision->sha256.get();
  if (sha256.empty())
    throw CallError(CallError::kConflict, "The file is changing. Try again once it has been reloaded.");
  return sha256;
}

wire::MadeLink make_link(Room& room, const Caller& caller, const wire::MakeLinkRequest& request) {
  Link link{.label = request.label(),
            .role = request.role() == wire::ROLE_REVIEWER ? Role::kReviewer : Role::kViewer,
            .scope = checked_scope(request.scope(), caller.chip().layout)};
  if (static_cast<wire::Role>(link.role) != request.role()) {
    throw CallError(CallError::kInvalid, "A link is for a viewer or a reviewer.");
  }
  if (!request.every_revision()) link.sha256 = hash_seen(caller, request.revision());
  if (request.life_s() != 0) link.expires_unix_s = link.created_unix_s + request.life_s();
  try {
    const Links::Made made = share_link(room.access, caller.seat->grant, room.layout_id, link);
    wire::MadeLink answer;
    describe(made.link, *caller.revision, *answer.mutable_link());
    answer.set_code(made.code);
    return answer;
  } catch (const std::invalid_argument& error) {
    throw CallError(CallError::kInvalid, error.what());
  }
}

bool revoke(Room& room, const Grant& who, const std::string& link_id) {
  try {
    return revoke_link(room.access, who, room.layout_id, link_id);
  } catch (const DatabaseError& error) {
    if (error.cause != DatabaseError::kAway || !revoke_later(room.access, who, room.layout_id, link_id)) throw;
  }
  for (const std::shared_ptr<Seat>& seat : room.seats()) {
    if (seat->grant.link_id == link_id)
      seat->peer->close({wire::CLOSE_CODE_UNAUTHORIZED, why_closed(Link::State::kRevoked)});
  }
  throw CallError(CallError::kUnavailable,
                  "The link's guests have been disconnected, but the revocation is not stored yet: the server cannot "
                  "reach its database. It keeps trying. Check later that the link has left this list.");
}

wire::QrModules make_qr_code(const Caller& /*caller*/, const wire::QrCodeRequest& request) {
  if (request.text().size() > kMaxQrBytes) throw CallError(CallError::kInvalid, "That is too long for a QR code.");
  const std::vector<std::vector<bool>> rows = qr_modules(request.text());
  wire::QrModules modules;
  modules.set_side(static_cast<uint32_t>(rows.size()));
  for (const std::vector<bool>& row : rows) modules.mutable_dark()->Add(row.begin(), row.end());
  return modules;
}

}  // namespace

void add_sharing_routes(Room& room, const std::string& address, const std::function<void()>& recheck) {
  const auto after_change = [&room, address, recheck](const Caller& caller, bool found) {
    if (!found) throw CallError(CallError::kInvalid, "This layout has no such link.");
    recheck();
    return list_links(room, caller, address);
  };
  room.routes.add<wire::DescribeAccessRequest>(Role::kViewer, Lane::kStore, [&room](const Caller& caller, const auto&) {
    return describe_access(room, caller);
  });
  room.routes.add<wire::ListLinksRequest>(
      Role::kOwner, Lane::kStore,
      [&room, address](const Caller& caller, const auto&) { return list_links(room, caller, address); });
  room.routes.add<wire::MakeLinkRequest>(Role::kOwner, Lane::kStore, std::bind_front(make_link, std::ref(room)));
  room.routes.add<wire::RevokeLinkRequest>(
      Role::kOwner, Lane::kStore, [&room, after_change](const Caller& caller, const wire::RevokeLinkRequest& request) {
        return after_change(caller, revoke(room, caller.seat->grant, request.link_id()));
      });
  room.routes.add<wire::RenewLinkRequest>(
      Role::kOwner, Lane::kStore, [&room, after_change](const Caller& caller, const wire::RenewLinkRequest& request) {
        const std::string sha256 = hash_seen(caller, request.revision());
        return after_change(caller,
                            renew_link(room.access, caller.seat->grant, room.layout_id, request.link_id(), sha256));
      });
  room.routes.add<wire::QrCodeRequest>(Role::kOwner, Lane::kStore, make_qr_code);
}

}  // namespace diecast
