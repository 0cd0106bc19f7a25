#include "server/review/change_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "layout/text.h"
#include "server/base/call_error.h"
#include "server/review/limits.h"

namespace diecast {
namespace {

using Figure = wire::NoteFigure;

void require(bool condition, const std::string& otherwise = "The request is malformed.") {
  if (!condition) throw CallError(CallError::kInvalid, otherwise);
}

bool is_id(const std::string& id) {
  return id.size() >= 8 && id.size() <= 32 && std::ranges::all_of(id, [](unsigned char c) { return std::isalnum(c); });
}

bool is_coordinate(double um) {
  return std::abs(um) <= 1e12;  // False for NaN.
}

void tidy(std::string& text, size_t max_characters) {
  std::erase_if(text, [](unsigned char c) { return std::iscntrl(c) && c != '\n' && c != '\t'; });
  text.erase(text.find_last_not_of(" \t\n") + 1);
  text.erase(0, text.find_first_not_of(" \t\n"));
  const auto characters = std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0) != 0x80; });
  require(std::cmp_less_equal(characters, max_characters),
          fmt::format("That is {} characters long, and the limit is {}.", characters, max_characters));
}

void tidy_text(std::string& text) {
  tidy(text, review_limits::kTextCharacters);
  require(!text.empty(), "Write something first.");
}

void check_view(const wire::View& view) {
  const wire::BoxUm& box = view.box();
  require(!view.top_cell().empty() && view.orientation() < 8);
  require(std::ranges::all_of(std::array{box.x0(), box.y0(), box.x1(), box.y1()}, is_coordinate));
  require(!view.has_box() || (box.x0() < box.x1() && box.y0() < box.y1()));
}

void check_figure(const Figure& figure, wire::Note::Kind owner) {
  const size_t points = figure.xy_um().size() / 2;
  require(points <= review_limits::kFigurePoints,
          fmt::format("A figure may have at most {} points.", review_limits::kFigurePoints));
  require(figure.xy_um().size() % 2 == 0 && std::ranges::all_of(figure.xy_um(), is_coordinate));
  require(is_coordinate(figure.pin().x()) && is_coordinate(figure.pin().y()) && figure.color() <= 0xffffff);
  const bool anchor = owner == wire::Note::COMMENT;
  switch (figure.kind()) {
    case Figure::POINT:
      return require(anchor && points == 1);
    case Figure::BOX:
      return require(anchor && points == 2);
    case Figure::SHAPE:
      return require(anchor && points >= 1 && figure.has_layer() && figure.has_pin());
    case Figure::STROKE:
      return require(!anchor && points >= 1);
    case Figure::ARROW:
      return require(!anchor && points == 2);
    case Figure::RULER:
      return require(!anchor && points >= 2);
    default:
      return require(false);
  }
}

void check_new(wire::NewNote& note) {
  require(note.kind() != wire::Note::DELETED && wire::Note::Kind_IsValid(note.kind()));
  check_view(note.view());
  if (note.kind() == wire::Note::BOOKMARK) {
    note.clear_figure();
    tidy(*note.mutable_text(), review_limits::kNameCharacters);
  } else {
    check_figure(note.figure(), note.kind());
  }
  if (note.kind() != wire::Note::DRAWING || !note.text().empty()) tidy_text(*note.mutable_text());
  require(note.figure().ByteSizeLong() + note.view().ByteSizeLong() <= review_limits::kPlaceBytes,
          "This view is too long to store. Hide cells by a pattern, not one by one.");
}

}  // namespace

wire::NoteChange checked(wire::NoteChange change) {
  if (change.has_create()) change.set_note(change.id());
  require(is_id(change.id()) && is_id(change.note()) && change.action_case() != wire::NoteChange::ACTION_NOT_SET);
  if (change.has_create()) check_new(*change.mutable_create());
  if (change.has_reply()) tidy_text(*change.mutable_reply());
  if (change.has_edit()) tidy_text(*change.mutable_edit()->mutable_text());
  if (change.has_assign()) {
    tidy(*change.mutable_assign(), review_limits::kNameCharacters);
    change.set_assign(displayable(change.assign()));
  }
  return change;
}

}  // namespace diecast
