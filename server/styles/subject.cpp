#include "server/styles/subject.h"

#include <ranges>

#include "layout/find_layer.h"
#include "protocol/show.pb.h"
#include "renderer/style/color.h"
#include "server/styles/rows.h"

namespace diecast {
namespace {

const wire::Restyling& restyling_of(const Subject& subject) {
  return subject.restyling ? *subject.restyling : wire::Restyling::default_instance();
}

template <class Visit>
void for_each_row(const google::protobuf::RepeatedField<uint32_t>& runs, Visit visit) {
  for (int at = 0; at < runs.size(); at += 2) {
    for (uint32_t row = runs[at]; row < runs[at] + runs[at + 1]; ++row) visit(row);
  }
}

/// The rows of the layers that are shown, bottom first.
std::vector<uint32_t> shown_rows(const Chip& chip, const Subject& subject) {
  std::vector<bool> waiting = subject.row_visible;
  waiting.resize(chip.sheet.rows.size());
  std::vector<uint32_t> rows;
  const auto take = [&](uint32_t row) {
    if (waiting.at(row) && chip.sheet.rows[row].paint) rows.push_back(row);
    waiting[row] = false;
  };
  for_each_row(restyling_of(subject).order_runs(), take);
  for (uint32_t row = 0; row < waiting.size(); ++row) take(row);
  return rows;
}

/// Translucent up close, where its layers cross, and opaque from afar however thin it is.
LayerPaint highlight_paint(LayerIndex layer, Color color, Theme theme) {
  return {.layer = layer, .fill = color, .frame = toned(color, 1.35F, theme), .opacity = 0.5F, .far_opacity = 6};
}

void dim(Style& style) {
  constexpr double kLeft = 0.3;
  for (LayerPaint& paint : style.paints) {
    paint.fill = mix(style.background, paint.fill, kLeft);
    paint.frame = mix(style.background, paint.frame, kLeft);
  }
}

}  // namespace

Subject default_subject(const Chip& chip) {
  Subject subject{.top_cell = chip.top.value_or(0)};
  for (const SheetRow& row : chip.sheet.rows) subject.row_visible.push_back(row.visible);
  return subject;
}

std::vector<SheetRow> edited_rows(const Chip& chip, const Subject& subject) {
  std::vector<SheetRow> rows = chip.sheet.rows;
  for (size_t row = 0; row < rows.size(); ++row) {
    rows[row].visible = row < subject.row_visible.size() && subject.row_visible[row];
  }
  for (const wire::Restyle& restyle : restyling_of(subject).restyles()) {
    for_each_row(restyle.runs(), [&](uint32_t row) { apply_edit(restyle.edit(), chip.layout.dbu_um, rows.at(row)); });
  }
  return rows;
}

Style plain_style_of(const Chip& chip, const Subject& subject) {
  const std::vector<SheetRow> rows = edited_rows(chip, subject);
  Style style{.background = background_of(subject.theme)};
  for (const uint32_t row : shown_rows(chip, subject)) style.paints.push_back(drawn_paint(rows[row], subject.theme));
  return style;
}

Style style_of(const Chip& chip, const Subject& subject) {
  Style style = plain_style_of(chip, subject);
  if (subject.highlights.empty()) return style;
  const std::vector<bool> visible = visible_layers(chip, subject);
  if (subject.highlights_alone) style.paints.clear();
  dim(style);
  auto next = static_cast<LayerIndex>(visible.size());
  for (size_t index = 0; index < subject.highlights.size(); ++index) {
    for (const Layer& layer : subject.highlights[index]->layers) {
      const LayerPaint paint = highlight_paint(next++, subject.highlight_colors[index], subject.theme);
      const std::optional<LayerIndex> own = find_layer(chip.layout, layer.layer, layer.datatype);
      if (!own || visible[*own]) style.paints.push_back(paint);
    }
  }
  return style;
}

std::vector<bool> visible_layers(const Chip& chip, const Subject& subject) {
  std::vector<bool> visible(chip.layout.layers.size());
  for (const uint32_t row : shown_rows(chip, subject)) visible[chip.sheet.rows[row].paint.value().layer] = true;
  return visible;
}

std::vector<LayerIndex> pickable_layers(const Chip& chip, const Subject& subject) {
  const std::vector<SheetRow> rows = edited_rows(chip, subject);
  const std::vector<uint32_t> shown = shown_rows(chip, subject);
  std::vector<LayerIndex> layers;
  for (const uint32_t row : std::views::reverse(shown)) {
    if (rows[row].pickable) layers.push_back(rows[row].paint.value().layer);
  }
  return layers;
}

}  // namespace diecast
