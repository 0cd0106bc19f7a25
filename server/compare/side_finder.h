#pragma once

#include "protocol/compare.pb.h"
#include "server/compare/side_store.h"

namespace diecast {

class Access;
struct Listed;

/// Tells a browser what it may compare a layout with, and turns the ids that it names into files. Nothing that a
/// browser sends is ever taken for a path. Thread-safe. Its methods wait for the disk, and throw `CallError`.
class SideFinder {
public:
  /// `file` is the layout's own, or empty. Owners may pick any layout in `folder`, unless that is empty. The first two
  /// must outlive this.
  SideFinder(Access& access, const SideStore& store, std::string layout_id, const std::filesystem::path& file,
             const std::filesystem::path& folder);

  [[nodiscard]] wire::OtherSides list(const Grant& grant) const;

  /// Gives the file in the folder that `list` has called `handle` an id, and opens it to the layout's owners.
  [[nodiscard]] Side adopt(const std::string& handle) const;

  /// As it is now. A side that the grant does not open is refused in the same words as one that does not exist.
  [[nodiscard]] Side find(const Grant& grant, const std::string& id) const;

  [[nodiscard]] wire::OtherSide describe(const Side& side, const Grant& grant) const;

  const SideRights rights;

private:
  [[nodiscard]] std::vector<Side> in_folder() const;
  [[nodiscard]] std::vector<Side> known_or_in_folder(const Grant& grant, size_t& left_out) const;
  [[nodiscard]] std::vector<Side> nearest_in_library(const Sides& open, size_t& left_out) const;
  [[nodiscard]] std::optional<Side> with_id(const std::string& id) const;
  [[nodiscard]] std::optional<Side> file_side(const std::filesystem::path& path, const std::string& id) const;
  [[nodiscard]] Side library_side(const Listed& layout) const;

  Access& access_;
  const SideStore& store_;
  const std::string layout_id_;
  const std::filesystem::path file_;  ///< Canonical, as is the next.
  const std::filesystem::path folder_;
  const std::string salt_;  ///< Keeps a handle from confirming a guessed name.
};

}  // namespace diecast
