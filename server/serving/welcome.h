#pragma once

#include <mutex>
#include <string>
#include <thread>

namespace diecast {

class Site;
struct ServeOptions;

/// False for a service.
bool prints_link(const ServeOptions& options);

/// How a server's owner gets in: the link that it prints, and what `diecast link` needs to know of it.
class Welcome {
public:
  /// Before any room opens. Both must outlive this. Throws `InputError`.
  Welcome(Site& site, const ServeOptions& options);

  /// Just before the server starts to answer. Returns what to print on standard output once it does, which for a
  /// service is nothing.
  std::string open();

private:
  /// False if the database is away.
  bool announce_revision(const std::string& sha256, bool log);
  void announce();

  Site& site_;
  const ServeOptions& options_;
  std::string compared_id_;
  std::mutex mutex_;
  std::string sha256_;
  std::jthread retrier_;  // Or links would be made for a revision that is no longer shown.
};

}  // namespace diecast
