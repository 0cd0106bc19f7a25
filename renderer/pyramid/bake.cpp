#include "renderer/pyramid/bake.h"

#include <tbb/parallel_for.h>

#include <numeric>

#include "renderer/cpu/tile.h"
#include "renderer/frame.h"
#include "renderer/pyramid/cost.h"
#include "renderer/pyramid/forerunner.h"
#include "renderer/pyramid/plan.h"

namespace diecast {
namespace {

using namespace kernel;

/// A page is refined while drawing it would cost more than this many shapes a texel. It is the most that a moving
/// frame draws for each pixel; pyramids take about 75 / kShapesPerTexel bytes for each shape baked.
constexpr double kShapesPerTexel = 48;
constexpr double kBytesPerShapeAndTexel = 75;
/// Pyramids get coarser rather than outgrow both this and the geometry.
constexpr double kPyramidBytes = 256e6;
/// Some levels are refined this many times as readily.
constexpr double kFiner = 4;
constexpr double kOverviewTexels = 2048;

uint64_t side_dbu(const SceneCell& cell) {
  return std::max({cell.bounds.width(), cell.bounds.height(), int64_t{2}});
}

/// Few samples fall on a cell that is thinner than a texel, and their error adds up over the cell's copies.
bool is_too_thin(const SceneCell& cell, double texel_dbu) {
  constexpr double kMostTexelsLong = 1 << 17;
  return cell.uses > 1 && static_cast<double>(std::min(cell.bounds.width(), cell.bounds.height())) < 2 * texel_dbu &&
         static_cast<double>(side_dbu(cell)) < kMostTexelsLong * texel_dbu;
}

/// A page that is written, and its summary for the page above.
struct Page {
  uint32_t address = kEmptyPage;
  uint32_t finest_level = UINT32_MAX;
  uint32_t complete_level = 0;
};

class Baker {
public:
  Baker(Scene& scene, const PyramidPlan& plan, const Progress& progress, const EarlierScene* earlier)
      : scene_(scene), plan_(plan), progress_(progress), earlier_(earlier), planes_(scene.arena) {
    std::vector<LayerIndex> layers(scene.layers.size());
    std::iota(layers.begin(), layers.end(), 0);
    data_ = describe_frame(scene, {}, coverage_style(layers), Quality::kMoving);
    data_.frame.orientation = 0;

    const auto start_bytes = static_cast<double>(scene.arena.size_bytes());
    const double budget_bytes = std::max(kPyramidBytes, static_cast<double>(scene.geometry_bytes));
    shapes_per_texel_ =
        std::max({kShapesPerTexel, 2 * busy_layers(), kBytesPerShapeAndTexel * plan.shapes_to_bake() / budget_bytes});
    // Only a chip this large can fill a screen with geometry that is just too sparse for a pyramid. It gets finer
    // texels throughout, if they are expected to take at most three times the memory of its shapes.
    const double fine_texels = plan.shapes_to_bake() / (shapes_per_texel_ / kFiner);
    fine_throughout_ = fine_texels > kOverviewTexels * kOverviewTexels &&
                       kBytesPerShapeAndTexel * fine_texels <= 3 * static_cast<double>(scene.geometry_bytes);
    full_bytes_ =
        std::min(start_bytes + 2 * budget_bytes, (start_bytes + static_cast<double>(scene.arena.limit_bytes())) / 2);
  }

  void bake(const SceneCell& cell) {
    const Forerunner forerunner(scene_, cell, earlier_, planes_);
    const Page root = bake_page(cell, root_place(cell), forerunner, forerunner.root());
    if (root.address == kEmptyPage) return;
    uint32_t* words = scene_.arena.at(cell.address);
    words[kCellPyramid] = root.address;
    words[kCellFinestLevel] = root.finest_level;
    words[kCellCompleteLevel] = root.complete_level;
  }

private:
  /// How many layers hold the shapes, were they all equally busy. A texel costs a byte and a filter for each.
  [[nodiscard]] double busy_layers() const {
    double sum = 0;
    double squares = 1;
    for (const SceneLayer& layer : scene_.layers) {
      sum += static_cast<double>(layer.flat_shapes);
      squares += static_cast<double>(layer.flat_shapes) * static_cast<double>(layer.flat_shapes);
    }
    return sum * sum / squares;
  }

  /// Finer texels are made more readily where they are cheap and much looked at: in the levels that show a large chip
  /// whole, and in the small blocks that an array repeats.
  [[nodiscard]] double shapes_per_texel(const SceneCell& cell, double texel_dbu) const {
    const bool overview = cell.uses == 0 &&
                          (fine_throughout_ || static_cast<double>(side_dbu(cell)) <= kOverviewTexels * texel_dbu) &&
                          cell.shapes > kOverviewTexels * kOverviewTexels;
    const bool small_block = cell.block && cell.light_shapes < 16 * kHeavyShapes && cell.heavy_placements.empty();
    return shapes_per_texel_ / (overview || small_block ? kFiner : 1);
  }

  /// `before` is the forerunner's page at that place, or 0.
  Page bake_page(const SceneCell& cell, const PagePlace& place, const Forerunner& forerunner, uint32_t before) {
    const dvec2 origin_dbu = place.origin_dbu;
    const dvec2 extent = place.extent;
    if (extent.x <= 0 || extent.y <= 0) return {};
    if (forerunner.serves(before, place)) return kept_page(forerunner.adopt(before));

    const double texel_dbu = std::ldexp(1.0, static_cast<int>(place.level));
    const double most = is_too_thin(cell, texel_dbu)
                            ? kPageTexels
                            : shapes_per_texel(cell, texel_dbu) * std::max(extent.x, 1.0) * std::max(extent.y, 1.0);
    const double cost = drawing_cost(scene_, cell, {origin_dbu, origin_dbu + extent * texel_dbu}, texel_dbu, most);
    if (cost == 0) return {};
    if (cost <= most || place.level == 0 || static_cast<double>(scene_.arena.size_bytes()) > full_bytes_) {
      const double done = baked_shapes_ += cost;
      if (progress_) progress_("Baking", std::min(done / plan_.shapes_to_bake(), 1.0));
      return draw_page(cell, place);
    }
    std::array<Page, 4> quarters;
    tbb::parallel_for(0, 4, [&](int quarter) {
      const dvec2 offset_dbu = dvec2(quarter & 1, quarter >> 1) * (texel_dbu * kPageTexels / 2);
      quarters[quarter] = bake_page(cell, place_in(cell, origin_dbu + offset_dbu, place.level - 1), forerunner,
                                    forerunner.quarter_of(before, quarter));
    });
    return merge_pages(place, quarters);
  }

  [[nodiscard]] Page kept_page(uint32_t address) const {
    Page page{address};
    if (address == kEmptyPage) return page;
    for (std::vector pages = {address}; !pages.empty();) {
      const uint32_t* record = scene_.arena.at(pages.back());
      pages.pop_back();
      if (record[kPageChildren] == 0) {
        page.finest_level = std::min(page.finest_level, record[kPageLevel]);
        page.complete_level = std::max(page.complete_level, record[kPageLevel]);
      } else {
        std::ranges::remove_copy(std::span(record + kPageChildren, 4), std::back_inserter(pages), kEmptyPage);
      }
    }
    return page;
  }

  Page draw_page(const SceneCell& cell, const PagePlace& place) {
    PageWriter writer(scene_.arena, place, planes_);
    const cpu::CoverageSink sink = [&](uint32_t layer, const uint8_t* coverage) {
      writer.add_drawn(plane_attribute(layer, scene_.layers[layer].bucket), coverage, cpu::kTilePx);
    };
    cpu::TileJob job{.scene = scene_.arena.at(0),
                     .frame = data_.frame,
                     .table = data_.table.data(),
                     .stack_need = scene_.stack_need,
                     .clip_px = ivec4(0, 0, glm::ceil(place.extent)),
                     .sink = &sink};
    job.frame.cell = cell.address;
    job.frame.dbu_per_px = std::ldexp(1.0, static_cast<int>(place.level));
    job.corner_px = place.origin_dbu / job.frame.dbu_per_px;
    cpu::draw_tile(job);
    return {writer.finish(), place.level, place.level};
  }

  Page merge_pages(const PagePlace& place, const std::array<Page, 4>& quarters) {
    Page page;
    std::array<uint32_t, 4> children{};
    for (size_t quarter = 0; quarter < quarters.size(); ++quarter) {
      children[quarter] = quarters[quarter].address;
      if (children[quarter] == kEmptyPage) continue;
      page.finest_level = std::min(page.finest_level, quarters[quarter].finest_level);
      page.complete_level = std::max(page.complete_level, quarters[quarter].complete_level);
    }
    page.address = PageWriter(scene_.arena, place, planes_).finish_above(children);
    return page;
  }

  Scene& scene_;
  const PyramidPlan& plan_;
  const Progress& progress_;
  const EarlierScene* earlier_;
  PlaneStore planes_;
  FrameData data_;
  double shapes_per_texel_;
  bool fine_throughout_;
  double full_bytes_;  ///< Past this size of the scene no page is refined, whatever the estimate said.
  std::atomic<double> baked_shapes_ = 0;
};

}  // namespace

bool bake_pyramids(Scene& scene, std::span<const CellIndex> tops, const Progress& progress,
                   const EarlierScene* earlier) {
  PyramidPlan plan(scene, tops);
  if (plan.rounds().empty()) return true;
  Baker baker(scene, plan, progress, earlier);
  for (const std::vector<uint32_t>& round : plan.rounds()) {
    // A part of a scene keeps the whole's marks: leaving shapes out makes no new overlap.
    if (scene.borrowed_cells == 0) plan.mark_overlaps(round);
    tbb::parallel_for(size_t{0}, round.size(), [&](size_t index) { baker.bake(scene.cells[round[index]]); });
  }
  return !plan.adds_overlaps();
}

}  // namespace diecast
