#pragma once

#include "layout/error.h"
#include "server/bench/viewer_client.h"
#include "server/stream/studio.h"

namespace diecast {

/// `layout` on the C++ renderer, in the default style.
inline std::shared_ptr<const Chip> chip_on_cpu(Layout layout) {
  const auto chip = std::make_shared<Chip>(Chip{"generated", std::move(layout)});
  chip->top = chip->layout.top_cells.at(0);
  chip->sheet = choose_style_sheet(chip->layout, {});
  chip->renderer = std::make_unique<Renderer>(chip->layout, Device({.choice = DeviceChoice::kCpu}));
  return chip;
}

/// Throws if the connection ends, or nothing of the kind comes for ten minutes.
inline wire::ServerMessage await(ViewerClient& client, wire::ServerMessage::BodyCase kind) {
  for (const double end_s = now_s() + 600; const auto message = client.receive(end_s);) {
    client.acknowledge(*message);
    if (message->has_load_failed()) throw InputError(message->load_failed().message());
    if (message->body_case() == kind) return *message;
  }
  throw std::runtime_error("the server stopped answering");
}

}  // namespace diecast
