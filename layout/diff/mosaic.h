#pragma once

#include "layout/diff/flat_xor.h"
#include "layout/diff/matcher.h"

namespace diecast::diff {

struct Mosaics {
  Outcome outcome = Outcome::kComplete;
  std::map<Channel, Mosaic> channels;  ///< Those that differ. Meaningless unless it is complete.
};

/// Finds what `compare_shapes` does. But where there are many suspects it cuts the plane into windows, and of those
/// that hold the same it compares only one. `matcher` is the one that found the suspects. Throws `query::Stopped`.
Mosaics compare_in_windows(const FlatJob& job, const Matcher& matcher, const Suspects& suspects);

}  // namespace diecast::diff
