#pragma once

#include <mutex>
#include <string>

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
  void announce();

  Site& site_;
  const ServeOptions& options_;
  std::string compared_id_;
  std::mutex mutex_;
  std::string sha256_;
};

}  // namespace diecast
