#pragma once

#include <memory>
#include <string>
#include <thread>

#include "server/library/thumbnail_store.h"
#include "server/net/http.h"

namespace diecast {

class Site;
struct Listed;

/// Draws a library's thumbnails, one at a time on one thread of low priority: of each revision that a room loads, and
/// of the layouts that people ask for. No room leaves for their sake. Thread-safe.
class Thumbnails {
public:
  /// A larger file is drawn only once somebody has opened it.
  static constexpr uint64_t kMaxFileBytes = 256 << 20;

  /// Before any room opens. It must not outlive the site's rooms.
  explicit Thumbnails(Site& site);
  ~Thumbnails();

  /// The picture, the reason for none, or the word that it is being drawn. Blocks and throws as `Database` does.
  HttpResponse answer(const Listed& layout);

  /// What a stored thumbnail must have to be of this layout, as this server reads it.
  [[nodiscard]] std::string version_of(const Listed& layout) const;

  ThumbnailStore store;

private:
  class Wishes;
  struct Wish;

  void fulfil(const Wish& wish, const std::stop_token& stop);

  Site& site_;
  const std::string reading_;  // Stands for the options that decide how a file is read and styled.
  const std::shared_ptr<Wishes> wishes_;
  std::jthread painter_;
};

}  // namespace diecast
