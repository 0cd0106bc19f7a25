// A comparison's markers. The picture has their shapes in colour already, so they only make sure that each is seen.

import { boxPath, drawDepth, INKS, onScreen, strokeWithHalo } from "../canvas/drawing";
import { MarkerShape_Difference as Difference } from "../generated/markers_pb";
import { middleOf, scaleAt, toScreen, type Box } from "../view/camera";
import type { Painting } from "../workbench";
import type { Figure } from "./figures";
import { grown, sideOf } from "../view/geometry";

/** Blue and orange stay apart under every common kind of colour blindness. */
export const DIFFERENCE_COLORS = {
  dark: { added: "#45b8ff", removed: "#ff9c33" },
  light: { added: "#0a74e6", removed: "#e86a00" },
} as const;

const RING_PX = 9;
/** A difference smaller than this gets a ring. */
const SMALL_PX = 12;
const CLEARANCE_PX = 4;

const isSmall = ({ camera }: Painting, box: Box) => sideOf(box) < SMALL_PX * scaleAt(camera, middleOf(box));

/** A ring around each that is small, and a box around the others if `boxed`, clear of their edges. */
function pathAround(painting: Painting, figures: readonly Figure[], boxed: boolean, ringPx = RING_PX): Path2D {
  const path = new Path2D();
  for (const { box } of figures) {
    const dbuPerPx = scaleAt(painting.camera, middleOf(box));
    const at = toScreen(painting.camera, middleOf(box));
    if (!isSmall(painting, box)) {
      const by = CLEARANCE_PX * dbuPerPx;
      if (boxed) boxPath(painting, grown(box, by), 0, path);
    } else if (onScreen(painting, at, ringPx)) {
      path.moveTo(at.x + ringPx, at.y);
      path.arc(at.x, at.y, ringPx, 0, 2 * Math.PI);
    }
  }
  return path;
}

export function drawDifferences(painting: Painting, figures: readonly Figure[], waivedColor: string): void {
  const { added, removed } = DIFFERENCE_COLORS[painting.theme];
  const colors = [
    [Difference.REMOVED, removed],
    [Difference.ADDED, added],
    [Difference.CHANGED, INKS[painting.theme].text],
  ] as const;
  for (const [kind, color] of colors) {
    const alike = figures.filter(({ shape }) => shape.difference === kind && !shape.waived);
    // In 3D a ring lies on top of the stack, so a post leads down to the difference.
    if (painting.heights)
      drawDepth(
        painting,
        alike.flatMap(({ box }) => (isSmall(painting, box) ? [[middleOf(box)]] : [])),
        color,
      );
    strokeWithHalo(painting, pathAround(painting, alike, false), color, 2);
  }
  const waived = figures.filter(({ shape }) => shape.waived);
  painting.context.setLineDash([3, 3]);
  strokeWithHalo(painting, pathAround(painting, waived, true), waivedColor, 1.25);
  painting.context.setLineDash([]);
}

export function drawChosenDifference(painting: Painting, figures: readonly Figure[]): void {
  strokeWithHalo(painting, pathAround(painting, figures, true, 2 * RING_PX), INKS[painting.theme].text, 1.5);
}
