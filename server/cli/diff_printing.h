#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>

#include "layout/diff/diff.h"

namespace diecast {

/// All that `diecast diff` says. Pairs are of A, then B.
struct DiffReport {
  std::array<std::string, 2> files;
  std::array<std::string, 2> tops;
  double tolerance_um = 0;
  diff::Comparison found;
  std::optional<std::set<diff::LayerNumber>> allowed;  ///< The layers that may differ.
  bool same = true;
  bool passed = true;  ///< Nothing differs but what may.
  std::map<diff::LayerNumber, std::string> layer_names;

  [[nodiscard]] bool allows(const diff::LayerNumber& layer) const { return allowed && allowed->contains(layer); }
  [[nodiscard]] bool allows(const Layer& layer) const { return allows(diff::LayerNumber{layer.layer, layer.datatype}); }
};

/// To standard output. The text cuts long lists short.
void print_diff_text(const DiffReport& report);
void print_diff_json(const DiffReport& report);

}  // namespace diecast
