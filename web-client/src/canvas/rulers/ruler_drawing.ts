import { Ruler_Kind } from "../../generated/ruler_pb";
import { formatCoordinate } from "../../format";
import { centreOf, clamp, toLayout, toScreen, type Point, type Rect } from "../../view/camera";
import type { Painting } from "../../workbench";
import { clipSegment } from "../../view/clipping";
import { canvasBox, INKS, linePath, onScreen, strokeWithHalo } from "../drawing";
import { circleThrough, distance, heading, midpoint, minus, plus, segmentsOf, sweepAt } from "../../view/geometry";
import { Occupancy } from "../occupancy";
import { drawTag, drawText, tagSize } from "../tags";
import { pointsOf, rulerText, type RulerShape } from "./ruler";

export interface RulerLook {
  readonly color?: string;
  /** Leaves out the reading, dx and dy. */
  readonly bare?: boolean;
}

const TICK_PX = 6;
const TAG_GAP_PX = 10;
const ARC_RADIUS_PX = 30;
/** Lines shorter than this have no room for figures beside the main one. */
const ROOMY_PX = 70;
const CIRCLE_STEPS = 180;

/** Where a reading goes: beside `atPx`, in the direction `away`. */
interface Place {
  readonly atPx: Point;
  readonly away: Point;
}

/** Returns where its reading went, if that is on the screen. */
export function drawRuler(painting: Painting, ruler: RulerShape, look: RulerLook = {}): Rect | undefined {
  return drawRulers(painting, [ruler], look)[0]?.rect;
}

/** Readings lie over all lines, and clear of each other where there is room. Returns where they went. */
export function drawRulers<Ruler extends RulerShape>(
  painting: Painting,
  rulers: readonly Ruler[],
  { color = INKS[painting.theme].ruler, bare = false }: RulerLook = {},
): { ruler: Ruler; rect: Rect }[] {
  const drawn = rulers.map((ruler) => ({ ruler, place: drawLines(painting, ruler, color, !bare) }));
  const taken = new Occupancy();
  return drawn.flatMap(({ ruler, place }) =>
    place && !bare
      ? [{ ruler, rect: drawReading(painting, rulerText(ruler, painting.dbuUm), place, color, taken) }]
      : [],
  );
}

function drawLines(painting: Painting, ruler: RulerShape, color: string, legs: boolean): Place | undefined {
  const points = pointsOf(ruler, painting.dbuUm);
  const [a, b, c] = points;
  if (ruler.kind === Ruler_Kind.LINE || !a || !b || !c) return drawSegments(painting, points, color, legs);
  if (ruler.kind === Ruler_Kind.ANGLE) return drawAngle(painting, [a, b, c], color);
  const place = drawCircle(painting, [a, b, c], color);
  drawHandles(painting, points, color);
  return place;
}

function drawReading(painting: Painting, text: string, { atPx, away }: Place, color: string, taken: Occupancy): Rect {
  const { width, height } = tagSize(painting.context, text);
  const within = (at: number, side: number, room: number) => clamp(at - side / 2, 2, room - side - 2);
  const depthPx = Math.abs(away.x) * width + Math.abs(away.y) * height;
  /** Rows count outwards from the line, from 1 on one side and from -1 on the other. */
  const inRow = (row: number): Rect => {
    const { x, y } = plus(atPx, away, row * (depthPx + 2) + Math.sign(row) * (TAG_GAP_PX - 2 - depthPx / 2));
    return { x: within(x, width, painting.size.width), y: within(y, height, painting.size.height), width, height };
  };
  const rect = inRow([1, -1, 2, -2].find((row) => taken.claim(inRow(row))) ?? 1);
  return drawTag(painting, text, rect, { color, anchor: { x: 0, y: 0 } });
}

export function drawHandles(painting: Painting, pointsDbu: readonly Point[], color: string): void {
  const path = new Path2D();
  for (const { x, y } of pointsDbu.map((point) => toScreen(painting.camera, point))) {
    if (!onScreen(painting, { x, y }, TICK_PX)) continue;
    path.moveTo(x + 4, y);
    path.arc(x, y, 4, 0, 2 * Math.PI);
  }
  strokeWithHalo(painting, path, color);
}

/** The middle of what is seen of a line, and its upper side. */
function beside(painting: Painting, fromDbu: Point, toDbu: Point): (Place & { lengthPx: number }) | undefined {
  const [from, to] = [toScreen(painting.camera, fromDbu), toScreen(painting.camera, toDbu)];
  const seen = clipSegment(from, to, canvasBox(painting, 0));
  if (!seen) return undefined;
  const { x, y } = heading(from, to);
  const flip = x > 0 || (x === 0 && y > 0) ? 1 : -1;
  return { atPx: midpoint(...seen), away: { x: y * flip, y: -x * flip }, lengthPx: distance(...seen) };
}

function drawFigure(painting: Painting, text: string, { atPx, away }: Place, color: string): void {
  const anchor = { x: 0.5 - Math.round(away.x) / 2, y: 0.5 - Math.round(away.y) / 2 };
  drawText(painting, text, plus(atPx, away, 5), { color, anchor });
}

function strokeDashed(painting: Painting, path: Path2D, color: string): void {
  painting.context.setLineDash([5, 4]);
  strokeWithHalo(painting, path, color, 1.25);
  painting.context.setLineDash([]);
}

function drawSegments(painting: Painting, points: readonly Point[], color: string, legs = false): Place | undefined {
  const { camera, dbuUm } = painting;
  const segments = segmentsOf(points);
  const [first, last] = [segments[0], segments.at(-1)];
  if (!first || !last) return undefined;

  const path = linePath(painting, points);
  for (const [end, next] of [first, last.toReversed()]) {
    if (!end || !next || !onScreen(painting, toScreen(camera, end), TICK_PX)) continue;
    const at = toScreen(camera, end);
    const { x, y } = heading(at, toScreen(camera, next));
    path.moveTo(at.x - y * TICK_PX, at.y + x * TICK_PX);
    path.lineTo(at.x + y * TICK_PX, at.y - x * TICK_PX);
  }
  const awayFromLegs = legs && segments.length === 1 ? drawLegs(painting, ...first, color) : undefined;
  strokeWithHalo(painting, path, color);

  const places = segments.map(([from, to]) => beside(painting, from, to));
  if (segments.length === 1) return places[0] && { ...places[0], away: awayFromLegs ?? places[0].away };
  for (const [at, [from, to]] of segments.entries()) {
    const place = places[at];
    if (!place || place.lengthPx < ROOMY_PX) continue;
    const below = { atPx: place.atPx, away: { x: -place.away.x, y: -place.away.y } };
    drawFigure(painting, formatCoordinate(distance(from, to), dbuUm), below, color);
  }
  const endPx = toScreen(camera, last[1]);
  if (!onScreen(painting, endPx)) return places.findLast((place) => place);
  return { atPx: endPx, away: heading(toScreen(camera, last[0]), endPx) };
}

/** Shows dx and dy of a slanted line that has room for them, and returns the side of the line that they leave free. */
function drawLegs(painting: Painting, from: Point, to: Point, color: string): Point | undefined {
  const { camera, dbuUm } = painting;
  const { x, y } = minus(to, from);
  const line = beside(painting, from, to);
  if (!line || line.lengthPx < ROOMY_PX || Math.round(x) === 0 || Math.round(y) === 0) return undefined;
  const corner = { x: to.x, y: from.y };
  strokeDashed(painting, linePath(painting, [from, corner, to]), color);

  const facing = ({ atPx, away }: Place, otherDbu: Point): Place => {
    const toOther = minus(toScreen(camera, otherDbu), atPx);
    const sign = toOther.x * away.x + toOther.y * away.y > 0 ? -1 : 1;
    return { atPx, away: { x: away.x * sign, y: away.y * sign } };
  };
  const [along, across] = [beside(painting, from, corner), beside(painting, corner, to)];
  if (along) drawFigure(painting, `dx ${formatCoordinate(x, dbuUm)}`, facing(along, to), color);
  if (across) drawFigure(painting, `dy ${formatCoordinate(y, dbuUm)}`, facing(across, from), color);
  return facing(line, corner).away;
}

function drawCircle(painting: Painting, [a, b, c]: [Point, Point, Point], color: string): Place | undefined {
  const circle = circleThrough(a, b, c);
  if (!circle) return drawSegments(painting, [a, c], color);
  const { centre, radius } = circle;
  const { camera, size } = painting;
  // All of the steps go to the arc that can be seen, so that it is smooth at any zoom.
  const eye = toLayout(camera, centreOf(size));
  const sight = (Math.hypot(size.width, size.height) / 2) * camera.dbuPerPx;
  const half = distance(eye, centre) > sight ? Math.asin(sight / distance(eye, centre)) : Math.PI;
  const start = Math.atan2(eye.y - centre.y, eye.x - centre.x) - half;
  const arc = Array.from({ length: CIRCLE_STEPS + 1 }, (_, step) => {
    const angle = start + (2 * half * step) / CIRCLE_STEPS;
    return plus(centre, { x: Math.cos(angle), y: Math.sin(angle) }, radius);
  });
  strokeDashed(painting, linePath(painting, arc), color);
  return drawSegments(painting, [centre, b], color);
}

function drawAngle(painting: Painting, points: [Point, Point, Point], color: string): Place | undefined {
  const path = linePath(painting, points);
  const onGlass = (point: Point) => toScreen(painting.camera, point);
  const [a, corner, b] = [onGlass(points[0]), onGlass(points[1]), onGlass(points[2])];
  const radius = Math.min(ARC_RADIUS_PX, distance(a, corner), distance(b, corner));
  const start = Math.atan2(a.y - corner.y, a.x - corner.x);
  const sweep = sweepAt(corner, a, b);
  const seen = onScreen(painting, corner, radius);
  if (seen) {
    path.moveTo(corner.x + radius * Math.cos(start), corner.y + radius * Math.sin(start));
    path.arc(corner.x, corner.y, radius, start, start + sweep, sweep < 0);
  }
  strokeWithHalo(painting, path, color);
  const away = { x: Math.cos(start + sweep / 2), y: Math.sin(start + sweep / 2) };
  return seen ? { atPx: plus(corner, away, radius - 4), away } : undefined;
}
