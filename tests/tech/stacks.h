#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "layout/error.h"
#include "layout/tech/technology_file.h"
#include "tests/support/refusals.h"

namespace diecast {

/// Such as "met1 68/20 1.3..1.7".
inline std::vector<std::string> slabs_of(const Stack& stack) {
  std::vector<std::string> lines;
  lines.reserve(stack.slabs.size());
  for (const Slab& slab : stack.slabs) {
    lines.push_back(fmt::format("{} {} {}..{}", slab.name, slab.layers.text(), slab.bottom_um, tidy_um(slab.top_um())));
  }
  return lines;
}

inline std::vector<std::string> sentences_of(const std::vector<TechnologyProblem>& problems) {
  std::vector<std::string> sentences;
  sentences.reserve(problems.size());
  for (const TechnologyProblem& problem : problems) sentences.push_back(problem.sentence());
  return sentences;
}

/// Such as "1/0 > 2/0 > 3/0", with the symbols spelled out.
inline std::vector<std::string> joins_of(const Connectivity& connectivity) {
  const auto spelled = [&](const std::string& part) {
    return part.empty() ? "" : conductors_of({connectivity.symbols, {{part, "", part}}}).front().expression.text();
  };
  std::vector<std::string> lines;
  lines.reserve(connectivity.connections.size());
  for (const auto& [lower, via, upper] : connectivity.connections) {
    lines.push_back(fmt::format("{} > {} > {}", spelled(lower), spelled(via), spelled(upper)));
  }
  return lines;
}

}  // namespace diecast
