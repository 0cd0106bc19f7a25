import {
  boxPath,
  drawDepth,
  fillTinted,
  isCutAway,
  linePath,
  onScreen,
  polygonPath,
  strokeWithHalo,
} from "../canvas/drawing";
import { pairs, sideOf } from "../view/geometry";
import { MarkerOutline_Kind as Kind, type MarkerShape } from "../generated/markers_pb";
import { cornersOf, middleOf, scaleAt, toScreen, type Box, type Point } from "../view/camera";
import { boxToDbu, pointToDbu } from "../view/units";
import type { Painting } from "../workbench";

/** A marker in database units, ready to draw. */
export interface Figure {
  readonly shape: MarkerShape;
  readonly box: Box;
  readonly outlines: readonly { readonly kind: Kind; readonly points: readonly Point[] }[];
}

/** A marker smaller than this is drawn as a diamond. */
const LEGIBLE_PX = 8;
const DIAMOND_PX = 6;
/** A larger marker is only its outline, to the eye and to a tap, which leaves the layout within it to be inspected. */
const SOLID_PX = 160;

function twiceArea(points: readonly Point[]): number {
  const [origin = { x: 0, y: 0 }] = points;
  return points.reduce((sum, a, index) => {
    const b = points[index + 1] ?? origin;
    return sum + (a.x - origin.x) * (b.y - origin.y) - (b.x - origin.x) * (a.y - origin.y);
  }, 0);
}

/** Nothing if the marker has no place. */
export function figuresOf(shape: MarkerShape | undefined, dbuUm: number): Figure[] {
  if (!shape?.box) return [];
  const box = boxToDbu(shape.box, dbuUm);
  const outlines = shape.outlines.map(({ kind, xyUm }) => {
    const points = pairs(xyUm).map((point) => pointToDbu(point, dbuUm));
    // All markers share one path, so only holes may wind the other way.
    if (twiceArea(points) < 0 !== (kind === Kind.HOLE)) points.reverse();
    return { kind, points };
  });
  return [{ shape, box, outlines: outlines.length ? outlines : [{ kind: Kind.AREA, points: cornersOf(box) }] }];
}

export function drawFigures(painting: Painting, all: readonly Figure[], color: string, widthPx: number): void {
  const figures = all.filter(({ box }) => !isCutAway(painting, box));
  const [areas, lines, diamonds] = [new Path2D(), new Path2D(), new Path2D()];
  const isSmall = (box: Box) => sideOf(box) < LEGIBLE_PX * scaleAt(painting.camera, middleOf(box));
  // A marker is on no one layer, so in 3D it goes down through them all.
  const footOf = ({ box, outlines }: Figure) =>
    isSmall(box) ? [[middleOf(box)]] : outlines.map(({ points }) => points);
  if (painting.heights) drawDepth(painting, figures.flatMap(footOf), color);
  for (const { box, outlines } of figures) {
    if (isSmall(box)) {
      const { x, y } = toScreen(painting.camera, middleOf(box));
      if (!onScreen(painting, { x, y }, DIAMOND_PX)) continue;
      diamonds.moveTo(x - DIAMOND_PX, y);
      diamonds.lineTo(x, y - DIAMOND_PX);
      diamonds.lineTo(x + DIAMOND_PX, y);
      diamonds.lineTo(x, y + DIAMOND_PX);
      diamonds.closePath();
      continue;
    }
    const solid = Math.min(box.x1 - box.x0, box.y1 - box.y0) < SOLID_PX * painting.camera.dbuPerPx;
    for (const { kind, points } of outlines) {
      if (solid && kind !== Kind.LINE) polygonPath(painting, points, areas);
      // A value of no size, in a marker that has others, still leaves a dot.
      const [first] = points;
      if (first && points.every(({ x, y }) => x === first.x && y === first.y)) {
        boxPath(painting, { x0: first.x, y0: first.y, x1: first.x, y1: first.y }, 2, lines);
      } else if (kind !== Kind.GAP) (kind === Kind.LINE ? linePath : polygonPath)(painting, points, lines);
    }
  }
  fillTinted(painting, areas, color, 0.22);
  strokeWithHalo(painting, lines, color, widthPx);
  strokeWithHalo(painting, diamonds, color, 1);
  fillTinted(painting, diamonds, color, 1);
}

function distanceToSide({ x, y }: Point, a: Point, b: Point): number {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const along = Math.min(Math.max(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy || 1), 0), 1);
  return Math.hypot(x - a.x - along * dx, y - a.y - along * dy);
}

/** Those that a tap may mean, smallest first. */
export function figuresAt(figures: readonly Figure[], at: Point, reachDbu: number, dbuPerPx: number): Figure[] {
  const reach = Math.max(reachDbu, DIAMOND_PX * dbuPerPx);
  const isHit = ({ box, outlines }: Figure) => {
    if (at.x < box.x0 - reach || at.x > box.x1 + reach || at.y < box.y0 - reach || at.y > box.y1 + reach) return false;
    if (sideOf(box) < SOLID_PX * dbuPerPx) return true;
    return outlines.some(({ points }) =>
      points.some((point, index) => distanceToSide(at, point, points.at(index - 1) ?? point) <= reach),
    );
  };
  return figures.filter(isHit).sort((a, b) => sideOf(a.box) - sideOf(b.box));
}
