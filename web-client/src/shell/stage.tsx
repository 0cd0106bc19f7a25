import { useLayoutEffect, useRef } from "preact/hooks";
import type { OpenLayout } from "../viewer";
import { cameraCommands } from "../views/camera_commands";
import type { Workbench } from "../workbench";
import { IconButton } from "../ui/buttons";
import { OutdatedBanner } from "../ui/connection_banners";
import { Items } from "../ui/items";
import { Notices } from "../ui/notices";
import { Coordinates, ScaleBar } from "./readouts";
import { showsStatistics, StatisticsOverlay } from "./statistics_overlay";
import { ConnectionBanner, Status } from "./status";
import { ToolBar, ToolOptions } from "./tool_bar";

/** The canvas, and what floats over it. */
export function Stage({ bench }: { bench: Workbench }) {
  const { viewport, layout } = bench.viewer;
  const holder = useRef<HTMLDivElement>(null);
  // Only once the bars and panels are around it, or the server would draw a first picture of the wrong size.
  useLayoutEffect(() => {
    if (layout.value && !viewport.canvas.isConnected) holder.current?.prepend(viewport.canvas);
  });
  return (
    <main class="stage" data-ground={bench.ground.value}>
      <div class="picture" role="img" aria-label="The layout" ref={holder} />
      {layout.value && (
        <div class="overlays">
          <div class="stage-items">
            <Items of={bench.stageItems} />
          </div>
          <Controls bench={bench} layout={layout.value} />
        </div>
      )}
    </main>
  );
}

function Controls({ bench, layout: { top, info } }: { bench: Workbench; layout: OpenLayout }) {
  const { viewer } = bench;
  const camera = cameraCommands(viewer.viewport.rig);
  return (
    <div class="stage-controls">
      {top && <ToolBar bench={bench} />}
      <div class="stage-top">
        <ToolOptions bench={bench} />
        <ConnectionBanner viewer={viewer} />
        <OutdatedBanner />
        <Items of={bench.banners} />
      </div>
      {showsStatistics.value && <StatisticsOverlay viewer={viewer} device={info.device} />}
      {!top?.boundsDbu && <p class="empty-stage">{top ? "This cell has no shapes." : "This layout has no cells."}</p>}
      {top && (
        <>
          <div class="readouts">
            <Status viewer={viewer} />
            <Coordinates viewer={viewer} dbuUm={info.dbuUm} />
            <ScaleBar viewport={viewer.viewport} dbuUm={info.dbuUm} />
          </div>
          <div class="view-buttons floating" role="group" aria-label="View">
            <IconButton command={camera.zoomOut} class="zoom-button" />
            <IconButton command={camera.zoomIn} class="zoom-button" />
            <IconButton command={camera.turnLeft} />
            <IconButton command={camera.fit} />
            <Items of={bench.viewButtons} />
          </div>
        </>
      )}
      {!bench.dialog.value && <Notices bench={bench} />}
    </div>
  );
}
