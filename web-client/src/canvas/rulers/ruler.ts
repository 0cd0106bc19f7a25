import { create } from "@bufbuild/protobuf";
import { Ruler_Kind, RulerSchema, type Ruler } from "../../generated/ruler_pb";
import type { LayerId } from "../../generated/view_pb";
import { formatCoordinate } from "../../format";
import type { Point } from "../../view/camera";
import { pointToDbu } from "../../view/units";
import { circleThrough, distance, minus, pairs, segmentsOf, sweepAt } from "../../view/geometry";

/** All that a ruler's reading and drawing depend on. */
export type RulerShape = Pick<Ruler, "kind" | "xyUm">;

/** `value` is what gets copied. */
export interface Reading {
  readonly name: string;
  readonly value: string;
  readonly unit: " µm" | "°" | "";
}

export const MAX_RULER_POINTS = 64;
const MAX_COORDINATE_UM = 1e12;

const NAMES: Record<Ruler_Kind, string> = {
  [Ruler_Kind.LINE]: "Length",
  [Ruler_Kind.WIDTH]: "Width",
  [Ruler_Kind.GAP]: "Gap",
  [Ruler_Kind.DISTANCE]: "Distance",
  [Ruler_Kind.RADIUS]: "Radius",
  [Ruler_Kind.ANGLE]: "Angle",
};

export const takesThreePoints = (kind: Ruler_Kind): boolean => kind === Ruler_Kind.RADIUS || kind === Ruler_Kind.ANGLE;

export function makeRuler(kind: Ruler_Kind, pointsDbu: readonly Point[], dbuUm: number, layer?: LayerId): Ruler {
  return create(RulerSchema, { kind, layer, xyUm: pointsDbu.flatMap(({ x, y }) => [x * dbuUm, y * dbuUm]) });
}

export const pointsOf = ({ xyUm }: RulerShape, dbuUm: number): Point[] =>
  pairs(xyUm).map((point) => pointToDbu(point, dbuUm));

/** For rulers that come from storage or from other people. */
export function isRuler({ kind, xyUm }: RulerShape): boolean {
  const count = xyUm.length / 2;
  const fits =
    kind === Ruler_Kind.LINE ? count >= 2 && count <= MAX_RULER_POINTS : count === (takesThreePoints(kind) ? 3 : 2);
  return kind in NAMES && Number.isInteger(count) && fits && xyUm.every((um) => Math.abs(um) <= MAX_COORDINATE_UM);
}

const degrees = (radians: number) => String(Number(((radians * 180) / Math.PI).toFixed(3)));

/** The main reading first. Lengths are rounded to the database unit. */
export function readingsOf(ruler: RulerShape, dbuUm: number): [Reading, ...Reading[]] {
  const length = (name: string, dbu: number): Reading => ({ name, value: formatCoordinate(dbu, dbuUm), unit: " µm" });
  const points = pointsOf(ruler, dbuUm);
  const [a = { x: 0, y: 0 }, b = a, c = b] = points;
  const name = NAMES[ruler.kind];

  if (ruler.kind === Ruler_Kind.ANGLE) {
    const angle: Reading = { name, value: degrees(Math.abs(sweepAt(b, a, c))), unit: "°" };
    return [angle, length("First arm", distance(a, b)), length("Second arm", distance(b, c))];
  }
  if (ruler.kind === Ruler_Kind.RADIUS) {
    const circle = circleThrough(a, b, c);
    if (!circle) return [{ name, value: "straight", unit: "" }];
    const { centre, radius } = circle;
    return [
      length(name, radius),
      length("Diameter", 2 * radius),
      length("Centre x", centre.x),
      length("Centre y", centre.y),
    ];
  }

  const lengths = segmentsOf(points).map(([from, to]) => distance(from, to));
  const total = lengths.reduce((sum, part) => sum + part, 0);
  const { x, y } = minus(points.at(-1) ?? a, a);
  const more: Reading[] =
    lengths.length > 1
      ? lengths.map((part, at) => length(`Segment ${at + 1}`, part))
      : [{ name: "Angle", value: degrees(Math.atan2(y, x)), unit: "°" }];
  return [length(name, total), length("dx", x), length("dy", y), ...more];
}

/** The main reading, such as "0.140 µm" or "R 5.000 µm". */
export function rulerText(ruler: RulerShape, dbuUm: number): string {
  const [{ value, unit }] = readingsOf(ruler, dbuUm);
  const prefix = ruler.kind === Ruler_Kind.RADIUS && unit ? "R " : ruler.xyUm.length > 4 && unit === " µm" ? "Σ " : "";
  return prefix + value + unit;
}
