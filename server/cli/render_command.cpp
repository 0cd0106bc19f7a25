#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/chip/open_chip.h"
#include "server/chip/view_arguments.h"
#include "server/cli/picture_files.h"
#include "server/cli/space_options.h"

namespace diecast {
namespace {

constexpr uint32_t kMaxSidePx = 32768;
constexpr uint64_t kMaxQuickPixels = uint64_t{4096} * 4096;

struct RenderJob {
  ChipOptions chip_options;
  SpaceOptions space;
  std::string box;
  std::string size = "1920x1080";
  std::string layers;
  std::string hide;
  std::string depth;
  std::string theme = "dark";
  std::string output;
  std::string coverage;
  std::unique_ptr<const Chip> chip;  ///< Kept here so that the process ends without taking it apart.
};

void check_outputs(const RenderJob& job) {
  if (job.output.empty() && job.coverage.empty()) throw InputError("render needs -o OUT.png or --coverage DIR");
  if (job.output.empty()) return;
  std::error_code ignored;
  if (std::filesystem::equivalent(job.output, job.chip_options.file, ignored)) {
    throw InputError(fmt::format("{}: the picture would overwrite the layout", job.output));
  }
  check_output_file(job.output, "PNG", {".png"});
}

/// `layers` if they were asked for, or else those that the sheet shows.
Style style_showing(const StyleSheet& sheet, const std::vector<LayerIndex>* layers, Theme theme) {
  std::vector<bool> row_visible;
  row_visible.reserve(sheet.rows.size());
  for (const SheetRow& row : sheet.rows) {
    const bool chosen = row.paint && layers != nullptr && std::ranges::binary_search(*layers, row.paint->layer);
    row_visible.push_back(layers != nullptr ? chosen : row.visible);
  }
  return style_of(sheet, row_visible, theme);
}

uint32_t parse_depth(const std::string& text) {
  const std::optional<uint32_t> depth = text.empty() ? kNone : parse_number<uint32_t>(text);
  if (!depth) throw InputError(fmt::format("--depth takes a number of levels from 0, not {}", in_quotes(text)));
  return *depth;
}

void hide_cells(const Chip& chip, const std::string& list, CellFilter& filter) {
  const std::vector<std::string> globs = parse_globs(list);
  if (globs.empty()) return;
  const query::CellGraph graph(chip.layout, {});
  for (const std::string& glob : globs) {
    for (const CellIndex cell : cells_matching(chip, graph, glob)) filter.hide(cell);
  }
}

/// The usual cause is a box in database units.
void warn_if_beside_chip(const Chip& chip, const Window& box_dbu) {
  const Window all = chip.whole_window_dbu();
  if (box_dbu.x0 <= all.x1 && box_dbu.x1 >= all.x0 && box_dbu.y0 <= all.y1 && box_dbu.y1 >= all.y0) return;
  const auto um = [&](double dbu) { return tidy(dbu * chip.layout.dbu_um); };
  spdlog::warn("--box lies outside the layout, which spans {},{},{},{} in micrometres", um(all.x0), um(all.y0),
               um(all.x1), um(all.y1));
}

int render(RenderJob& job) {
  if (job.output == "-") job.output = "/dev/stdout";
  check_outputs(job);
  const PictureSize size = parse_size(job.size, kMaxSidePx);
  const Window box_um = job.box.empty() ? Window{} : parse_box_um(job.box);
  const auto patterns = job.layers.empty() ? std::vector<LayerPattern>() : parse_layers(job.layers);
  const Theme theme = parse_theme(job.theme);
  CellFilter filter{.max_depth = parse_depth(job.depth)};
  const std::optional<SpaceShot> shot = SpaceShot::parse(job.space);
  if (shot && !job.coverage.empty()) throw InputError("--coverage is flat, and takes none of the options for 3D");

  // The processor has drawn a flat picture of a usual size before a GPU is open.
  const bool is_quick = !shot && uint64_t{size.width_px} * size.height_px <= kMaxQuickPixels;
  if (is_quick && parse_device(job.chip_options.device) == DeviceChoice::kAuto) job.chip_options.device = "cpu";
  job.chip_options.keep_contents = false;
  job.chip = open_chip(job.chip_options);
  const Chip& chip = *job.chip;
  const Window window_dbu = job.box.empty() ? chip.whole_window_dbu() : to_dbu(box_um, chip.layout.dbu_um);
  Framing framing = frame_window(chip.top_to_draw(), window_dbu, size.width_px, size.height_px);
  hide_cells(chip, job.hide, filter);
  framing.view.filter = &filter;
  const std::vector<LayerIndex> layers = select_layers(chip, patterns);
  if (!job.box.empty()) warn_if_beside_chip(chip, window_dbu);
  if (!job.coverage.empty()) write_coverage(*chip.renderer, framing, chip.layout, layers, job.coverage);
  if (job.output.empty()) return 0;
  const Style style = style_showing(chip.sheet, patterns.empty() ? nullptr : &layers, theme);
  if (!shot) {
    const auto draw = [&](Canvas& canvas, auto band) { canvas.draw(framing.view, style, Quality::kSettled, band); };
    write_png(*chip.renderer, framing.region, draw, job.output);
    return 0;
  }
  if (chip.technology->stack.nominal) spdlog::warn("Heights are nominal; --stack FILE gives the real ones");
  const Solids solids = shot->solids(chip, style);
  const SpaceView view = shot->view(chip, framing.view, solids,
                                    job.box.empty() ? shot->window_for_all(chip, solids, size) : window_dbu, size);
  const auto draw = [&](Canvas& canvas, auto band) { canvas.draw(view, solids, Refinement::kFine, band); };
  write_png(*chip.renderer, {0, 0, size.width_px, size.height_px}, draw, job.output);
  return 0;
}

}  // namespace

Command render_command() {
  const auto job = std::make_shared<RenderJob>();
  return {"render", "Draw a view to a PNG file, exactly as a viewer sees it at rest",
          join_options({{"-o,--output", "OUT.png", "The picture to write, or - for standard output", &job->output},
                        {"--coverage", "DIR", "Write each layer's coverage as DIR/LAYER_DATATYPE.pgm", &job->coverage},
                        {"--box", "x0,y0,x1,y1", "The area, widened to the picture's shape; by default all", &job->box},
                        {"--size", "WxH", fmt::format("In pixels, at most {} a side", kMaxSidePx), &job->size},
                        {"--layers", "L/D,...", "Only these layers, such as 68/20,69/*", &job->layers},
                        {"--hide", "GLOB,...", "Leave out these cells, such as '*fill*,*decap*'", &job->hide},
                        {"--depth", "N", "Open this many levels of cells; by default all", &job->depth},
                        {"--theme", "NAME", "dark, or light for a white background", &job->theme}},
                       join_options(space_options(job->space), chip_options(job->chip_options, true))),
          [job] { return render(*job); }};
}

}  // namespace diecast
