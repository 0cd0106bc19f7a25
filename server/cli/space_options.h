#pragma once

#include <optional>

#include "renderer/space/solids.h"
#include "renderer/space/space_view.h"
#include "server/base/arguments.h"
#include "server/chip/open_chip.h"

namespace diecast {

/// The options that ask for a picture in 3D, as typed. Any of them does.
struct SpaceOptions {
  std::string tilt;
  std::string turn;
  std::string field;
  std::string height;
  std::string exaggerate;
  std::string explode;
  std::string light;
  std::string clip;
  friend bool operator==(const SpaceOptions&, const SpaceOptions&) = default;
};

std::vector<Option> space_options(SpaceOptions& options);

/// What those options ask for.
class SpaceShot {
public:
  /// Nothing for a flat picture. Throws `InputError`.
  static std::optional<SpaceShot> parse(const SpaceOptions& options);

  [[nodiscard]] Solids solids(const Chip& chip, const Style& style) const;

  /// Looks at the middle of `window_dbu`, which would fill the picture if it were seen from straight above.
  [[nodiscard]] SpaceView view(const Chip& chip, const View& subject, const Solids& solids, const Window& window_dbu,
                               PictureSize size) const;

  /// The window whose view just holds the whole chip, or what the clip leaves of it.
  [[nodiscard]] Window window_for_all(const Chip& chip, const Solids& solids, PictureSize size) const;

private:
  Orbit orbit_;
  double field_deg_ = 0;
  std::optional<double> height_um_;
  Shaping shaping_;
  double light_deg_ = 0;
  std::optional<Window> clip_um_;
};

}  // namespace diecast
