#pragma once

#include <ctime>
#include <functional>
#include <string>
#include <vector>

#include "layout/tech/stack.h"
#include "renderer/view.h"
#include "server/markers/summary.h"
#include "server/review/audience.h"

namespace diecast {

struct Chip;
class Notebook;

/// What one audience may know of a review, ready to be written out. Its notes have their views.
struct Record {
  std::string file_name;
  std::string sha256;
  std::string top_cell;  ///< The layout's own.
  std::time_t made = 0;
  Scope scope;
  Revisions revisions;
  std::vector<wire::Note> comments;  ///< By number.
  size_t comments_left_out = 0;      ///< By a filter.
  std::vector<wire::Note> drawings;  ///< Oldest first, as are the bookmarks.
  std::vector<wire::Note> bookmarks;
  std::vector<MarkerSummary> markers;

  /// "this", "earlier" or "later".
  [[nodiscard]] std::string_view standing_of(const std::string& revision_sha256) const;
  [[nodiscard]] size_t resolved_count() const;
  void keep_comments(const std::function<bool(const wire::Note&)>& wanted);
};

/// Without `markers`, and the first also without `file_name` and `top_cell`.
Record make_record(const Notebook& notebook, const Audience& audience);
Record make_record(const Chip& chip, const Notebook& notebook, const Audience& audience);

/// A figure's points, each as `make` gives it for x and y in micrometres.
template <class Make>
auto points_of(const wire::NoteFigure& figure, const Make& make) {
  std::vector<decltype(make(0.0, 0.0))> points;
  for (int at = 0; at < figure.xy_um_size(); at += 2) points.push_back(make(figure.xy_um(at), figure.xy_um(at + 1)));
  return points;
}

Window bounds_um(const wire::NoteFigure& figure);

/// Where a comment's number stands.
wire::PointUm pin_um(const wire::NoteFigure& figure);

/// "2027-01-02 15:04", in UTC.
std::string spell_time(double unix_s);

/// "68/20", or empty unless the figure is a shape.
std::string spell_layer(const wire::NoteFigure& figure);

/// Whether its area has changed since it was written: "same", "changed", "rebuilt", "gone" or "unknown".
std::string spell_area_change(const Record& record, const wire::Note& comment);

/// What an entry says or did, such as "assigned it to NAME".
std::string spell_entry(const wire::NoteEntry& entry);

/// "NAME (2027-01-02 15:04): " and then that.
std::string spell_signed_entry(const wire::NoteEntry& entry);

}  // namespace diecast
