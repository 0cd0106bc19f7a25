#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "server/access/applicant.h"
#include "server/access/links.h"

namespace diecast {

/// Who may see which layout. Codes and credentials are 128 random bits, stored only as hashes, and each opens only the
/// layouts that it was given for. Thread-safe, and several processes may share a data folder. Every call may block on
/// the disk, and throws `InputError` if the database fails.
class Access {
public:
  struct Browser {
    std::string id;      ///< Its `Grant::person`.
    bool owner = false;  ///< Of any layout or place.
    int64_t created_unix_s = 0;
    std::string user_agent;  ///< For a signed-in user who has opened a link, it says who that is.
  };

  struct RunningServer {
    std::string url;
    std::string layout_id;  ///< This and the next two are empty for a library.
    std::string path;
    std::string sha256;               ///< Of the revision on show. Empty until that is known.
    std::vector<std::string> places;  ///< A library's.
  };

  /// What a code has bought.
  struct Trade {
    std::string credential;  ///< Empty if nothing, and for a signed-in user, who needs none.
    std::string link_id;     ///< Empty for an owner's code.
    std::string refusal;     ///< A sentence, if nothing.
  };

  /// The most browsers that one link lets in.
  static constexpr size_t kMaxGuests = 2000;

  explicit Access(const std::filesystem::path& data_folder, const std::string& database_url = "");

  /// Empty for a command that has only a database.
  [[nodiscard]] const std::filesystem::path& data_folder() const { return data_folder_; }
  Database& database() { return database_; }
  Links links() { return Links(database_); }

  /// The same random id for every spelling of a path. An empty path stands for the demo chip.
  std::string layout_id(const std::filesystem::path& file);

  /// The canonical path of every layout that has an id, by id.
  std::map<std::string, std::string> layouts();
  /// The ids of those that the grant's holder owns, whether or not their files are still there.
  std::vector<std::string> owned_layouts(const Grant& grant);

  /// A code that makes owners. Any number of browsers may trade it until it expires.
  std::string make_code(const std::string& layout_id, std::chrono::seconds life = std::chrono::hours(1));

  /// The same for a library: it makes owners of each of `places`, which are canonical paths.
  std::string make_library_code(const std::vector<std::string>& places,
                                std::chrono::seconds life = std::chrono::hours(1));

  /// The layout that a code is for. Empty for a library's code, and for one that is unknown.
  std::string layout_of_code(const std::string& code);

  /// Adds what `code` opens of the layout, or without one of a library, to what the applicant holds. A browser without
  /// a credential gets one. A signed-in user can take up only shared links.
  Trade trade(const std::string& code, const std::string& layout_id, const Applicant& applicant,
              const std::string& user_agent);
  /// For a browser with `credential`, which may be empty.
  Trade trade(const std::string& code, const std::string& layout_id, const std::string& credential,
              const std::string& user_agent) {
    return trade(code, layout_id, Applicant{credential}, user_agent);
  }

  Passes passes(const Applicant& applicant, const std::string& layout_id);
  /// The canonical path of a layout, if it has an id.
  std::optional<std::string> path_of(const std::string& layout_id);

  /// Oldest first.
  std::vector<Browser> browsers();
  void revoke(const std::string& credential);
  /// False if there is no such browser.
  bool revoke_browser(const std::string& browser_id);
  /// Every credential, code, link and API token.
  void revoke_all();

  /// Records that this process serves a layout at `url`, for `running_servers`. The first outlasts an outage, or links
  /// would be made for a revision that is no longer shown.
  void announce(const std::string& url, const std::string& layout_id, const std::string& sha256);
  void announce_library(const std::string& url, const std::vector<std::string>& places);
  /// Those on this machine.
  std::vector<RunningServer> running_servers();

private:
  const std::filesystem::path data_folder_;
  Database database_;
};

/// The link that lets a browser in. The code is in the fragment, which browsers never send.
inline std::string link_with_code(const std::string& url, const std::string& code) {
  return url + "#code=" + code;
}

}  // namespace diecast
