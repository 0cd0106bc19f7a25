#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/access/standing.h"

namespace diecast {

/// Which users and groups have which role in which folders.
class Rules {
public:
  /// Each is "ROLE WHO /FOLDER". Throws `InputError` for one that is malformed, or whose folder is missing or has
  /// nothing in common with `places`.
  Rules(const std::vector<std::string>& rules, const std::vector<std::string>& places);

  /// Names count exactly as they are spelt.
  [[nodiscard]] Standing standing_of(const std::string& user, const std::vector<std::string>& groups) const;

private:
  std::map<std::string, Standing> given_;  // By "user:NAME", "group:NAME" or "everyone".
};

/// The canonical path of a file or folder that somebody has typed. Throws `InputError` if it is not there.
std::string existing_place(const std::string& typed);

/// The same for one that need not be there any more. "/" if nothing was typed.
std::string former_place(const std::string& typed);

}  // namespace diecast
