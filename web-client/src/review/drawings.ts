import { linePath, strokeWithHalo } from "../canvas/drawing";
import { distance, footOn, heading, plus, segmentsOf } from "../view/geometry";
import { isRuler } from "../canvas/rulers/ruler";
import { drawRuler } from "../canvas/rulers/ruler_drawing";
import { NoteFigure_Kind, type NoteFigure } from "../generated/review_pb";
import { colourOf } from "../presence/looks";
import { overlaps, screenRect, type Point } from "../view/camera";
import { boxToDbu } from "../view/units";
import type { Painting } from "../workbench";
import { boundsUmOf, pointsDbuOf } from "./figures";
import { darkHaloed } from "./pin_drawing";

const STROKE_PX = 2.5;
const HEAD_PX = 14;
/** From afar, a drawing would be a speck that hides the layout. A ruler also has a reading to find room for. */
const LEAST_PX = { drawing: 3, ruler: 12 };
const MARGIN_PX = 32;

export function drawFigure(painting: Painting, figure: NoteFigure): void {
  const { camera, size, dbuUm } = painting;
  const rect = screenRect(camera, boxToDbu(boundsUmOf(figure), dbuUm));
  const canvas = {
    x: -MARGIN_PX,
    y: -MARGIN_PX,
    width: size.width + 2 * MARGIN_PX,
    height: size.height + 2 * MARGIN_PX,
  };
  const leastPx = figure.kind === NoteFigure_Kind.RULER ? LEAST_PX.ruler : LEAST_PX.drawing;
  if (Math.max(rect.width, rect.height) < leastPx || !overlaps(rect, canvas)) return;

  const color = colourOf({ colour: figure.color });
  if (figure.kind === NoteFigure_Kind.RULER) {
    const ruler = { kind: figure.rulerKind, xyUm: figure.xyUm };
    if (isRuler(ruler)) drawRuler(darkHaloed(painting), ruler, { color });
    return;
  }
  const points = pointsDbuOf(figure, dbuUm);
  const path = linePath(painting, points);
  const [tail, head] = points;
  if (figure.kind === NoteFigure_Kind.ARROW && tail && head) {
    const lengthDbu = Math.min(HEAD_PX * camera.dbuPerPx, distance(tail, head) / 2);
    const back = heading(head, tail);
    const barb = (side: number) => plus(plus(head, back, lengthDbu), { x: -back.y, y: back.x }, side * lengthDbu);
    linePath(painting, [barb(0.5), head, barb(-0.5)], path);
  }
  strokeWithHalo(darkHaloed(painting), path, color, STROKE_PX);
}

export function passesNear(figure: NoteFigure, atDbu: Point, reachDbu: number, dbuUm: number): boolean {
  const { x0, y0, x1, y1 } = boxToDbu(boundsUmOf(figure), dbuUm);
  if (Math.max(x0 - atDbu.x, atDbu.x - x1, y0 - atDbu.y, atDbu.y - y1) > reachDbu) return false;
  const points = pointsDbuOf(figure, dbuUm);
  const feet = segmentsOf(points).flatMap(([from, to]) => footOn(from, to, atDbu) ?? []);
  return [...points, ...feet].some((point) => distance(point, atDbu) <= reachDbu);
}
