#pragma once

#include <map>

#include "layout/diff/findings.h"

namespace diecast::diff {

struct Suspect {
  Area box;
  double figures = 0;  ///< A low guess of how many differ in it.

  void add(const Suspect& other) {
    box.add(other.box);
    figures += other.figures;
  }
};

/// Those that overlap `limit`, cut down to it.
std::vector<Suspect> suspects_within(const std::vector<Suspect>& suspects, const Area& limit);
Suspect sum_of(const std::vector<Suspect>& suspects);

/// Boxes on the grid outside which two cells are known to be the same. Where there are many, neighbours are joined,
/// which costs time later but loses nothing.
class Suspects {
public:
  struct List {
    std::vector<Suspect> each;
    Suspect all;
  };

  void add(Channel channel, const Area& box, double figures = 1);
  void add(Channel channel, const Findings& findings);

  /// With one box for each channel.
  [[nodiscard]] Suspects joined() const;
  [[nodiscard]] size_t box_count() const;
  [[nodiscard]] double shape_count() const;

  std::map<Channel, List> channels;
};

}  // namespace diecast::diff
