#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "protocol/review.pb.h"
#include "server/access/grant.h"
#include "server/review/renamed_top.h"

namespace diecast {

struct Layout;

using Revisions = std::vector<wire::KnownRevision>;  ///< Oldest first.

/// How the areas of comments from other revisions have changed in one revision, by the notes' ids.
using AreaChanges = std::map<std::string, wire::AreaChange>;

bool holds(const Revisions& revisions, const std::string& sha256);

/// Decides what one person may learn of a layout's notes. Not thread-safe.
///
/// A scope covers a note that was made in one of its cells, and either on a shape of one of its layers or with no other
/// layers showing: a remark or a sketch can describe anything that was on the screen. A link for one revision covers
/// what was written on that revision or an earlier one. A note that was made on a comparison takes its other side too.
class Audience {
public:
  /// `layout` is what the grant shows, and must outlive this. It may be null if the scope is whole.
  Audience(Grant grant, const Layout* layout, std::string sha256, const Revisions& all);

  [[nodiscard]] bool covers(const wire::Note& note) const;
  [[nodiscard]] bool knows(const std::string& sha256) const {
    return grant.revision.empty() || known_.contains(sha256);
  }

  /// The part of a note that it covers. Only a bookmark keeps its view.
  [[nodiscard]] wire::Note shown(const wire::Note& note) const;
  [[nodiscard]] wire::View shown_view(const wire::Note& note) const;

  /// Drops the layers outside the scope.
  void confine_layers(wire::View& view) const;

  const Grant grant;
  const std::string sha256;  ///< Of the revision that they are shown.
  Revisions revisions;       ///< Those that they may know of.
  const std::shared_ptr<const Sides> sides = grant.sides->get();
  std::shared_ptr<const AreaChanges> area_changes;  ///< Of the whole layout, in their revision. May be null.
  std::shared_ptr<const RenamedTop> renamed = std::make_shared<const RenamedTop>();  ///< The same, and never null.

private:
  [[nodiscard]] std::optional<wire::AreaChange> area_change_of(const wire::Note& note) const;
  [[nodiscard]] bool has_cell(const std::string& name) const;
  [[nodiscard]] bool has_layer(const wire::LayerId& id) const;

  const Layout* layout_;
  std::set<std::string> known_;
  mutable std::unordered_set<std::string> cells_;  ///< The layout's names, once one is asked for.
};

}  // namespace diecast
