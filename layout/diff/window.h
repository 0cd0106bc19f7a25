#pragma once

#include <optional>

#include "layout/diff/flat_xor.h"
#include "layout/diff/matcher.h"

namespace diecast::diff {

/// What the two sides have on one channel in and around a box, as placements of about its size or less, and as figures.
/// It takes far less time to look at than their shapes do.
class Window {
public:
  /// Nothing if there is too much. `tiler` is charged for the work. Throws `query::Stopped`.
  static std::optional<Window> open(const FlatJob& job, const Matcher& matcher, Tiler& tiler, Channel channel,
                                    const Area& box);

  /// Two windows with one key have the same differences, as seen from their corners.
  [[nodiscard]] uint64_t key() const { return key_; }
  /// Around all that may differ in the box.
  [[nodiscard]] const Suspect& all_suspects() const { return all_; }
  /// The same in detail. Linear in the figures of `all_suspects`.
  [[nodiscard]] std::vector<Suspect> suspects() const;

  /// Where to cut a part of the box across its longer side: near the middle, and by the largest thing that differs, so
  /// that copies of that thing are cut alike.
  [[nodiscard]] double cut_for(const Area& part) const;

private:
  /// Something that only one side has, or two versions of a cell.
  struct Lead {
    Area extent;
    Affine pose;
    const Suspects::List* inner = nullptr;  ///< Of the versions. Otherwise all of `extent` is suspect.
    double figures = 0;
  };

  void follow(const Lead& lead);

  Area box_;
  uint64_t key_ = 0;
  Suspect all_;
  std::vector<Lead> leads_;
};

}  // namespace diecast::diff
