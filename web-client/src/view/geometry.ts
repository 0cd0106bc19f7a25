import type { Box, Point } from "./camera";

export const plus = (a: Point, b: Point, times = 1): Point => ({ x: a.x + b.x * times, y: a.y + b.y * times });
export const minus = (a: Point, b: Point): Point => plus(a, b, -1);
export const dot = (a: Point, b: Point): number => a.x * b.x + a.y * b.y;
export const cross = (a: Point, b: Point): number => a.x * b.y - a.y * b.x;
export const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
export const midpoint = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
export const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) });

export const grown = ({ x0, y0, x1, y1 }: Box, by: number): Box => ({
  x0: x0 - by,
  y0: y0 - by,
  x1: x1 + by,
  y1: y1 + by,
});

/** The longer one. */
export const sideOf = ({ x0, y0, x1, y1 }: Box): number => Math.max(x1 - x0, y1 - y0);

/** Of length 1, and along x if the points are one. */
export function heading(from: Point, to: Point): Point {
  const length = distance(from, to);
  return length ? { x: (to.x - from.x) / length, y: (to.y - from.y) / length } : { x: 1, y: 0 };
}

/** From x, y, x, y... */
export function pairs(numbers: readonly number[]): Point[] {
  return Array.from({ length: numbers.length >> 1 }, (_, at) => ({
    x: numbers[2 * at] ?? 0,
    y: numbers[2 * at + 1] ?? 0,
  }));
}

/** Each point with the next. */
export function segmentsOf(points: readonly Point[]): [Point, Point][] {
  return points.slice(1).map((point, at) => [points[at] ?? point, point]);
}

/** Nothing if the points lie on one line. */
export function circleThrough(a: Point, b: Point, c: Point): { centre: Point; radius: number } | undefined {
  const [u, v] = [minus(b, a), minus(c, a)];
  const twice = 2 * cross(u, v);
  if (Math.abs(twice) <= 1e-9 * distance(a, b) * distance(a, c)) return undefined;
  const offset = { x: (v.y * dot(u, u) - u.y * dot(v, v)) / twice, y: (u.x * dot(v, v) - v.x * dot(u, u)) / twice };
  return { centre: plus(a, offset), radius: Math.hypot(offset.x, offset.y) };
}

/** In radians from -π to π, from the arm through `a` to the arm through `b`. */
export function sweepAt(corner: Point, a: Point, b: Point): number {
  const [u, v] = [minus(a, corner), minus(b, corner)];
  return Math.atan2(cross(u, v), dot(u, v));
}

/** Where the perpendicular from `point` meets the edge, if it does. Exact on horizontal and vertical edges. */
export function footOn(from: Point, to: Point, point: Point): Point | undefined {
  const along = heading(from, to);
  const reach = dot(minus(point, from), along);
  return reach >= 0 && reach <= distance(from, to) ? plus(from, along, reach) : undefined;
}
