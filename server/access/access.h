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
    bool owner = false;  ///< Of any layout.
    int64_t created_unix_s = 0;
    std::string user_agent;
  };

  struct RunningServer {
    std::string url;
    std::string layout_id;
    std::string path;
    std::string sha256;  ///< Of the revision on show. Empty until that is known.
  };

  /// What a code has bought.
  struct Trade {
    std::string credential;  ///< Empty if nothing.
    std::string link_id;     ///< Empty for an owner's code.
    std::string refusal;     ///< A sentence, if nothing.
  };

  /// The most browsers that one link lets in.
  static constexpr size_t kMaxGuests = 2000;

  explicit Access(const std::filesystem::path& data_folder) : database_(data_folder) {}

  Database& database() { return database_; }
  Links links() { return Links(database_); }

  /// The same random id for every spelling of a path. An empty path stands for the demo chip.
  std::string layout_id(const std::filesystem::path& file);

  /// The canonical path of every layout that has an id, by id.
  std::map<std::string, std::string> layouts();
  /// The ids of those that `person` owns.
  std::vector<std::string> owned_layouts(const std::string& person);

  /// A code that makes owners. Any number of browsers may trade it until it expires.
  std::string make_code(const std::string& layout_id, std::chrono::seconds life = std::chrono::hours(1));

  /// Adds what `code` opens of the layout to `credential` if that exists, and else to a new one.
  Trade trade(const std::string& code, const std::string& layout_id, const std::string& credential,
              const std::string& user_agent);

  Passes passes(const Applicant& applicant, const std::string& layout_id);
  Passes passes_of_person(const std::string& person, const std::string& layout_id);

  /// Oldest first.
  std::vector<Browser> browsers();
  void revoke(const std::string& credential);
  /// False if there is no such browser.
  bool revoke_browser(const std::string& browser_id);
  /// Every credential, code and link.
  void revoke_all();

  /// Records that this process serves a layout at `url`, for `running_servers`.
  void announce(const std::string& url, const std::string& layout_id, const std::string& sha256);
  /// Those on this machine.
  std::vector<RunningServer> running_servers();

private:
  Database database_;
};

/// The link that lets a browser in. The code is in the fragment, which browsers never send.
inline std::string link_with_code(const std::string& url, const std::string& code) {
  return url + "#code=" + code;
}

}  // namespace diecast
