#include "renderer/pyramid/forerunner.h"

#include <tbb/parallel_for.h>

#include "renderer/pyramid/loss.h"

namespace diecast {
namespace {

using namespace kernel;

/// A page that is drawn from other pyramids takes in what lies up to this far outside it.
constexpr double kFilterTexels = 4;

std::vector<uint32_t> attributes_in(const Scene& later, const Scene& earlier) {
  std::vector<uint32_t> attributes;
  for (const SceneLayer& layer : earlier.layers) {
    const auto now = std::ranges::lower_bound(later.layers, layer.numbers, {}, &SceneLayer::numbers);
    const bool remains = now != later.layers.end() && now->numbers == layer.numbers;
    attributes.push_back(remains ? plane_attribute(now - later.layers.begin(), now->bucket) : kNone);
  }
  return attributes;
}

}  // namespace

Forerunner::Forerunner(Scene& scene, const SceneCell& cell, const EarlierScene* earlier, PlaneStore& planes)
    : scene_(scene), cell_(cell), planes_(planes), source_(&scene) {
  uint32_t number = cell.pruned_from;
  if (earlier != nullptr && !cell.block) {
    const diff::CellEdits& edits = earlier->edits[scene.number_of(cell)];
    source_ = &earlier->scene;
    edits_ = edits.areas;
    attributes_ = attributes_in(scene, earlier->scene);
    number = edits.earlier;
  }
  if (number == kNone) return;
  const SceneCell& before = source_->cells[number];
  if (root_place(before).origin_dbu == root_place(cell).origin_dbu &&
      root_place(before).level == root_place(cell).level)
    root_ = source_->arena.at(before.address)[kCellPyramid];
}

uint32_t Forerunner::quarter_of(uint32_t page, int quarter) const {
  return page == 0 || page == kEmptyPage ? page : source_->arena.at(page)[kPageChildren + quarter];
}

bool Forerunner::serves(uint32_t page, const PagePlace& place) const {
  if (page == 0 || (page != kEmptyPage && place_of(source_->arena, page).extent != place.extent)) return false;
  const double texel_dbu = std::ldexp(1.0, static_cast<int>(place.level));
  const Area reach{place.origin_dbu - kFilterTexels * texel_dbu,
                   place.origin_dbu + (dvec2(place.extent) + kFilterTexels) * texel_dbu};
  if (source_ == &scene_) return page == kEmptyPage || !has_lost_shapes(scene_, cell_, reach);
  return std::ranges::none_of(
      edits_, [&](const query::Area& edit) { return meets({edit.x0, edit.y0, edit.x1, edit.y1}, reach); });
}

uint32_t Forerunner::adopt(uint32_t page) const {  // NOLINT(misc-no-recursion): once for each level.
  if (source_ == &scene_ || page == 0 || page == kEmptyPage) return page;
  std::array<uint32_t, 4> quarters{};
  if (quarter_of(page, 0) != 0) {
    tbb::parallel_for(0, 4, [&](int quarter) { quarters[quarter] = adopt(quarter_of(page, quarter)); });
  }
  return PageWriter(scene_.arena, place_of(source_->arena, page), planes_)
      .finish_as_copy(source_->arena, page, attributes_, quarters);
}

}  // namespace diecast
