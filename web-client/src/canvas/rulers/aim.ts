import { SnapAnswer_Kind, type SnapAnswer } from "../../generated/query_pb";
import type { Point } from "../../view/camera";
import { distance, dot, footOn, minus, plus, rounded } from "../../view/geometry";

/** The step between the angles that a line may take, in degrees. 0 allows any. */
export type Constraint = 0 | 45 | 90;

/** A pointer that is about to set a ruler's point. */
export interface Sighting {
  readonly atDbu: Point;
  readonly reachDbu: number;
  /** The point before. */
  readonly anchorDbu?: Point | undefined;
  /** The line from the anchor that the point must lie on. Each coordinate is -1, 0 or 1. */
  readonly direction?: Point | undefined;
}

/** Where the point would go, and why there. */
export interface Aim {
  readonly dbu: Point;
  readonly snap: "none" | "vertex" | "edge" | "square";
  readonly edgeDbu?: readonly [Point, Point] | undefined;
}

export function allowedDirection(anchor: Point, at: Point, constraint: Constraint): Point | undefined {
  if (!constraint) return undefined;
  const step = (constraint * Math.PI) / 180;
  const angle = Math.round(Math.atan2(at.y - anchor.y, at.x - anchor.x) / step) * step;
  return rounded({ x: Math.cos(angle), y: Math.sin(angle) });
}

/** On the database's grid, or a whole number of units along the allowed line. */
export function freeAim({ atDbu, anchorDbu, direction }: Sighting): Aim {
  if (!anchorDbu || !direction) return { dbu: rounded(atDbu), snap: "none" };
  const steps = Math.round(dot(minus(atDbu, anchorDbu), direction) / dot(direction, direction));
  return { dbu: plus(anchorDbu, direction, steps), snap: "none" };
}

/** On an edge, the point that faces the anchor squarely wins if it is within reach: no hand would hit it. */
export function snappedAim(sighting: Sighting, { kind, atDbu, edgeFromDbu, edgeToDbu }: SnapAnswer): Aim {
  if (!atDbu) return freeAim(sighting);
  const dbu = { x: atDbu.x, y: atDbu.y };
  if (kind === SnapAnswer_Kind.VERTEX) return { dbu, snap: "vertex" };
  const edgeDbu = edgeFromDbu && edgeToDbu && ([edgeFromDbu, edgeToDbu] as const);
  const { anchorDbu, direction, reachDbu } = sighting;
  const foot = anchorDbu && !direction && edgeDbu && footOn(...edgeDbu, anchorDbu);
  const faces = anchorDbu && foot && distance(foot, dbu) <= reachDbu && distance(foot, anchorDbu) >= 0.5;
  return faces ? { dbu: foot, snap: "square", edgeDbu } : { dbu, snap: "edge", edgeDbu };
}

/** The best guess for `sighting` until its own answer comes, from the answer to an earlier one. */
export function carriedAim(sighting: Sighting, earlier: SnapAnswer): Aim {
  const free = freeAim(sighting);
  const { kind, edgeFromDbu, edgeToDbu } = earlier;
  const slides = kind === SnapAnswer_Kind.EDGE && !sighting.direction && edgeFromDbu && edgeToDbu;
  const at = slides ? footOn(edgeFromDbu, edgeToDbu, free.dbu) : earlier.atDbu;
  if (!earlier.atDbu || !at || distance(at, free.dbu) > sighting.reachDbu) return free;
  return snappedAim(sighting, { ...earlier, atDbu: { ...earlier.atDbu, x: at.x, y: at.y } });
}
