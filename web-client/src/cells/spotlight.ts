import { effect, signal } from "@preact/signals";
import { boxPath, drawDepth, fillTinted, INKS, linePath, polygonPath, strokeWithHalo } from "../canvas/drawing";
import { grown, pairs, sideOf } from "../view/geometry";
import { drawTag } from "../canvas/tags";
import { Hierarchy, type CellBoxes, type Occurrence } from "../generated/query_pb";
import { Latest, shortened } from "../ui/kit";
import { cornersOf, middleOf, screenRect, toLayout, toScreen, visibleBox, type Box } from "../view/camera";
import type { Painting, Workbench } from "../workbench";

/** What is being pointed out on the chip: a cell, a search result or a typed place. */
export interface Target {
  readonly text: string;
  /** Its occurrences can be stepped through. A cell's are all highlighted. */
  readonly of?: { readonly case: "cell" | "result"; readonly value: number };
  readonly count: number;
  /** The occurrence that has been flown to. */
  readonly at?: Pick<Occurrence, "index" | "path"> & { readonly boundsDbu?: Box };
}

export const spotlight = signal<Target | undefined>(undefined);

const OVERLAY_ORDER = 20;
/** How wide a view is that flies to a point, unless it is closer already. */
const AROUND_POINT_UM = 12;
const ROOM_AROUND_BOX = 0.45;
const LEAST_BOX_PX = 5;
const RING_PX = 9;
const ARM_PX = 18;

const isPoint = ({ x0, y0, x1, y1 }: Box) => x0 === x1 && y0 === y1;

function flyTo({ viewer }: Workbench, boxDbu: Box): void {
  const { rig } = viewer.viewport;
  const view = rig.boxDbu;
  const aroundPoint = Math.min(
    AROUND_POINT_UM / (viewer.layout.peek()?.info.dbuUm ?? 1),
    view.x1 - view.x0,
    view.y1 - view.y0,
  );
  const room = isPoint(boxDbu) ? aroundPoint / 2 : sideOf(boxDbu) * ROOM_AROUND_BOX;
  rig.showBox(grown(boxDbu, room));
}

/** Marks a target, and flies to its occurrence if it has one. */
export function pointOut(bench: Workbench, target: Target): void {
  wantedIndex = target.at?.index;
  spotlight.value = target;
  if (target.at?.boundsDbu) flyTo(bench, target.at.boundsDbu);
}

/** Ahead of the spotlight while the server is being asked, so that quick steps add up. */
let wantedIndex: number | undefined;

/** Flies to the next or previous occurrence. With a step of 0, to the current or first. */
export function stepSpotlight(bench: Workbench, by: number): void {
  const { of, count = 0 } = spotlight.peek() ?? {};
  if (!of || !count) return;
  const index = (wantedIndex = ((wantedIndex === undefined ? Math.min(by, 0) : wantedIndex + by) + count) % count);
  bench.viewer.calls.call(Hierarchy.method.locate, { of, index }).then((at) => {
    const target = spotlight.peek();
    if (target?.of === of && wantedIndex === index) pointOut(bench, { ...target, count: at.count, at });
  }, bench.report);
}

export function addSpotlight(bench: Workbench): void {
  const { viewer } = bench;
  // Its numbers and places hold for one top cell of one connection and revision.
  effect(() => {
    void [viewer.calls.epoch.value, viewer.shownTop.value];
    spotlight.value = undefined;
  });

  const placements = new Latest(viewer.calls, (signal) => {
    const of = spotlight.value?.of;
    if (of?.case !== "cell") return undefined;
    void viewer.resting.value;
    const { rig, density } = viewer.viewport;
    const { destination, size } = rig;
    const view = {
      boxDbu: visibleBox(destination, size),
      dbuPerPx: destination.dbuPerPx * density.value,
      orientation: destination.orientation,
    };
    return viewer.calls
      .call(Hierarchy.method.placements, { cell: of.value, view }, { signal })
      .then((boxes) => ({ cell: of.value, boxes }));
  });

  bench.overlays.push({
    order: OVERLAY_ORDER,
    inSpace: true,
    paint(painting) {
      const target = spotlight.value;
      const all = placements.answer.value;
      if (target?.of?.case === "cell" && all?.cell === target.of.value) paintPlacements(painting, all.boxes);
      if (target?.at?.boundsDbu) paintMark(painting, target.at.boundsDbu, target.text);
    },
  });
}

function paintPlacements(painting: Painting, { boxes, coarseDbu }: CellBoxes): void {
  const { accent } = INKS[painting.theme];
  const outlines = new Path2D();
  for (const { boundsDbu, cornersDbu } of boxes) {
    const corners = pairs(cornersDbu);
    if (corners.length) polygonPath(painting, corners, outlines);
    else if (boundsDbu) boxPath(painting, boundsDbu, LEAST_BOX_PX, outlines);
  }
  fillTinted(painting, outlines, accent, 0.22);
  strokeWithHalo(painting, outlines, INKS[painting.theme].text, 1.25);

  const crowds = new Path2D();
  for (let at = 0; at < coarseDbu.length; at += 4) {
    const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = coarseDbu.slice(at, at + 4);
    boxPath(painting, { x0, y0, x1, y1 }, 0, crowds);
  }
  fillTinted(painting, crowds, INKS[painting.theme].text, 0.75);
}

function paintMark(painting: Painting, boxDbu: Box, text: string): void {
  const { camera, theme } = painting;
  const { accent: color } = INKS[theme];
  const { x, y, width, height } = screenRect(camera, boxDbu);
  const isSmall = Math.max(width, height) < RING_PX;
  drawDepth(painting, [isSmall ? [middleOf(boxDbu)] : cornersOf(boxDbu)], color);
  const path = isSmall ? new Path2D() : boxPath(painting, boxDbu);
  if (isSmall) {
    const centre = toScreen(camera, middleOf(boxDbu));
    path.arc(centre.x, centre.y, RING_PX, 0, 2 * Math.PI);
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ] as const) {
      const out = (px: number) => toLayout(camera, { x: centre.x + dx * px, y: centre.y + dy * px });
      linePath(painting, [out(RING_PX / 2), out(ARM_PX)], path);
    }
  }
  strokeWithHalo(painting, path, color, 2);
  drawTag(
    painting,
    shortened(text),
    { x: x + width / 2, y: y - (isSmall ? ARM_PX : 0) - 6 },
    { color, anchor: { x: 0.5, y: 1 } },
  );
}
