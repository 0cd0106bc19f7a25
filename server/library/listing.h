#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/library/open_comments.h"
#include "server/net/http.h"

namespace diecast {

namespace wire {
class LayoutList;
}

class Occupancy;
class Site;
class Thumbnails;
class UploadFolder;
struct Applicant;

/// Tells applicants which layouts they may open, and what they may know of each. Thread-safe. Its methods wait for the
/// database, and throw `HttpError` for one who may open nothing.
class Listing {
public:
  /// The last two are null unless the site is a library, and the last also if it takes no uploads.
  Listing(Site& site, std::shared_ptr<const Occupancy> occupancy, std::shared_ptr<Thumbnails> thumbnails,
          std::shared_ptr<UploadFolder> uploads);

  /// All of them, or the one with `only_id`.
  wire::LayoutList list(const Applicant& applicant, const std::string& only_id = "");

  /// For GET /api/layouts. To one who has the list already it answers without making it again.
  HttpResponse answer(const HttpRequest& request, const Applicant& applicant);

  /// For GET /api/thumbnail.
  HttpResponse thumbnail(const HttpRequest& request, const Applicant& applicant);

private:
  struct Sources;

  Sources gather(const Applicant& applicant, const std::string& only_id);
  [[nodiscard]] wire::LayoutList compose(const Sources& sources) const;
  [[nodiscard]] wire::LayoutList lone_layout(const Applicant& applicant) const;

  Site& site_;
  const std::shared_ptr<const Occupancy> occupancy_;
  const std::shared_ptr<Thumbnails> thumbnails_;
  const std::shared_ptr<UploadFolder> uploads_;
  OpenComments comments_;

  std::mutex mutex_;
  std::array<std::shared_ptr<const void>, 3> tagged_;  // The catalogue, comments and thumbnails that `tags_` are of.
  std::map<std::string, std::string> tags_;            // By a hash of all else that went into a list.
};

}  // namespace diecast
