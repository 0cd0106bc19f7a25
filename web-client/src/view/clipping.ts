import type { Box, Point } from "./camera";

/** The four half-planes of a box: which coordinate, its limit, and the side that is kept. */
const sidesOf = ({ x0, y0, x1, y1 }: Box) =>
  [
    ["x", x0, 1],
    ["x", x1, -1],
    ["y", y0, 1],
    ["y", y1, -1],
  ] as const;

function crossing(a: Point, b: Point, axis: "x" | "y", limit: number): Point {
  const part = (limit - a[axis]) / (b[axis] - a[axis]);
  return axis === "x" ? { x: limit, y: a.y + (b.y - a.y) * part } : { x: a.x + (b.x - a.x) * part, y: limit };
}

/**
 * Sutherland and Hodgman's clipping, to where `inside` is not negative. That must be linear. `cross` gives the point
 * `part` of the way from one to another. A polygon that is wholly inside comes back as the same object.
 */
export function clipToSide<Vertex>(
  points: readonly Vertex[],
  inside: (point: Vertex) => number,
  cross: (a: Vertex, b: Vertex, part: number) => Vertex,
): readonly Vertex[] {
  if (points.every((point) => inside(point) >= 0)) return points;
  const kept: Vertex[] = [];
  let previous = points.at(-1);
  for (const point of points) {
    const [before, now] = [inside(previous ?? point), inside(point)];
    if (previous && before >= 0 !== now >= 0) kept.push(cross(previous, point, before / (before - now)));
    if (now >= 0) kept.push(point);
    previous = point;
  }
  return kept;
}

/** The edges that it adds lie on the border of `box`. */
export function clipPolygon(points: readonly Point[], box: Box): readonly Point[] {
  let kept = points;
  for (const [axis, limit, sign] of sidesOf(box)) {
    kept = clipToSide(
      kept,
      (point) => (point[axis] - limit) * sign,
      (a, b) => crossing(a, b, axis, limit),
    );
  }
  return kept;
}

/** An end that is inside comes back as the same object. */
export function clipSegment(from: Point, to: Point, box: Box): [Point, Point] | undefined {
  let [a, b] = [from, to];
  for (const [axis, limit, sign] of sidesOf(box)) {
    const aOutside = (a[axis] - limit) * sign < 0;
    const bOutside = (b[axis] - limit) * sign < 0;
    if (aOutside && bOutside) return undefined;
    if (aOutside) a = crossing(b, a, axis, limit);
    else if (bOutside) b = crossing(a, b, axis, limit);
  }
  return [a, b];
}
