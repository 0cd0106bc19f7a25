#pragma once

#include "layout/diff/diff.h"
#include "protocol/compare.pb.h"
#include "server/chip/open_chip.h"
#include "server/markers/marker_file.h"

namespace diecast {

/// A finished comparison, ready to be shown to any seat that has both chips. Immutable.
struct Compared {
  std::shared_ptr<const Chip> a;
  diff::Tops tops;
  query::Xy offset_um;
  /// Null where there is nothing to show.
  std::shared_ptr<const Layout> added;
  std::shared_ptr<const Layout> removed;
  std::shared_ptr<const MarkerFile> markers;
  wire::ComparisonResult result;  ///< Without the ids of highlights, which are each seat's own.
};

/// A message that was written for the command line, with the page's settings in place of options, and a full stop.
std::string for_the_page(std::string text);

/// `wanted` with only the fields that decide the result, and its layers in order. Throws `CallError` if it is absurd.
wire::Comparison checked_comparison(const wire::Comparison& wanted);

struct CompareWork {
  std::string name_a;  ///< For people.
  uint64_t max_bytes = 0;
  Progress progress;
  std::stop_token stop;
};

/// Throws `InputError` and `query::Stopped`.
Compared compare_chips(std::shared_ptr<const Chip> a, const Chip& b, const wire::Comparison& checked,
                       const CompareWork& work);

}  // namespace diecast
