#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/view.pb.h"
#include "server/review/picturing.h"
#include "server/steering/show.h"

namespace diecast {

/// One colour of a picture, and what it stands for.
struct KeyEntry {
  Color color = 0;
  std::string meaning;
};

/// How to read a picture. Its texts are safe to display, and not yet markup.
struct PictureKey {
  std::vector<KeyEntry> entries;
  std::vector<std::string> remarks;  ///< Sentences on what the picture leaves out.
};

/// Works out again the differences and nets that a stored view showed. It keeps the latest, since neighbouring comments
/// tend to share them.
class Highlighter {
public:
  explicit Highlighter(const Picturing& picturing) : picturing_(picturing) {}

  /// Gives `subject`, which is that of `view`, its highlights. The key names each, or says why it is missing.
  PictureKey light(const wire::View& view, Subject& subject);

private:
  struct Finding {
    std::shared_ptr<const Layout> drawing;
    std::string words;  ///< Its name, or without a drawing why there is none.
  };

  [[nodiscard]] std::vector<Finding> compare(const wire::Comparison& wanted, CellIndex top) const;
  [[nodiscard]] Finding trace(const wire::NetMark& mark, const wire::View& view, CellIndex top) const;

  const Picturing& picturing_;
  std::string compared_;  ///< Says what `differences_` are of.
  std::vector<Finding> differences_;
  std::map<std::string, Finding> nets_;
};

}  // namespace diecast
