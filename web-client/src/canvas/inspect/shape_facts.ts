import {
  PickedShape_Ends,
  PickedShape_Kind,
  type ArrayCopy,
  type InstanceStep,
  type PickedShape,
} from "../../generated/query_pb";
import { formatCoordinate } from "../../format";
import type { Box, Point } from "../../view/camera";
import { pairs } from "../../view/geometry";

/** `value` is what gets copied. */
export interface Fact {
  readonly name: string;
  readonly value: string;
  readonly unit?: string;
}

const KINDS: Partial<Record<PickedShape_Kind, string>> = {
  [PickedShape_Kind.BOX]: "Box",
  [PickedShape_Kind.POLYGON]: "Polygon",
  [PickedShape_Kind.PATH]: "Path",
  [PickedShape_Kind.CIRCLE]: "Circle",
  [PickedShape_Kind.LABEL]: "Label",
};
const ENDS: Partial<Record<PickedShape_Ends, string>> = {
  [PickedShape_Ends.FLUSH]: "Flush",
  [PickedShape_Ends.SQUARE]: "Square",
  [PickedShape_Ends.ROUND]: "Round",
  [PickedShape_Ends.EXTENDED]: "Extended",
};
const UM = " µm";

export const kindName = (shape: PickedShape): string => KINDS[shape.kind] ?? "Shape";

export const outlineOf = (shape: PickedShape): Point[] => pairs(shape.outlineDbu);

export const formatPoint = ({ x, y }: Point, dbuUm: number): string =>
  `${formatCoordinate(x, dbuUm)}, ${formatCoordinate(y, dbuUm)}`;

/** In the spelling that "Go to" reads. */
export const formatBox = ({ x0, y0, x1, y1 }: Box, dbuUm: number): string =>
  `${formatPoint({ x: x0, y: y0 }, dbuUm)}; ${formatPoint({ x: x1, y: y1 }, dbuUm)}`;

export const formatSize = ({ x0, y0, x1, y1 }: Box, dbuUm: number): string =>
  `${formatCoordinate(x1 - x0, dbuUm)} × ${formatCoordinate(y1 - y0, dbuUm)}`;

/** In square micrometres, to the half square unit that a polygon on the grid can have. */
export function formatArea(areaDbu2: number, dbuUm: number): string {
  const um2 = (Math.round(2 * areaDbu2) / 2) * dbuUm * dbuUm;
  return um2.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 14 });
}

const copyIndex = (array: ArrayCopy | undefined) => (array ? `[${array.column},${array.row}]` : "");

/** The instance's name where it has one, and otherwise its cell's. */
export const stepName = (step: InstanceStep): string => (step.instanceName || step.cellName) + copyIndex(step.array);

export const pathText = (shape: PickedShape, topName: string): string =>
  [topName, ...shape.path.map(stepName)].join("/");

/** As KLayout spells a transformation, such as "m0 *2 1.000, 2.000". */
export function placementText({ mirrored, angleDeg, magnification, originDbu }: InstanceStep, dbuUm: number): string {
  const short = (value: number) => Number(value.toPrecision(10));
  const turn = mirrored ? `m${short(angleDeg / 2)}` : `r${short(angleDeg)}`;
  const scale = magnification === 1 ? "" : ` *${short(magnification)}`;
  return `${turn}${scale} at ${formatPoint(originDbu ?? { x: 0, y: 0 }, dbuUm)}`;
}

/** What there is to say of a shape's geometry, in the top cell's coordinates. */
export function factsOf(shape: PickedShape, dbuUm: number): Fact[] {
  const { kind, boundsDbu, localBoundsDbu, array } = shape;
  const facts: Fact[] = [];
  const add = (name: string, value: string, unit = UM) => facts.push({ name, value, unit });
  const addLength = (name: string, dbu: number) => add(name, formatCoordinate(dbu, dbuUm));
  if (!boundsDbu) return facts;
  const lowerLeft = ({ x0, y0 }: Box) => formatPoint({ x: x0, y: y0 }, dbuUm);

  if (kind === PickedShape_Kind.LABEL) {
    add("Text", shape.text, "");
    add("Position", lowerLeft(boundsDbu));
    if (shape.path.length && localBoundsDbu) add("In its cell", lowerLeft(localBoundsDbu));
  } else {
    add("Size", formatSize(boundsDbu, dbuUm));
    add("Lower left", lowerLeft(boundsDbu));
    add("Upper right", formatPoint({ x: boundsDbu.x1, y: boundsDbu.y1 }, dbuUm));
    if (kind === PickedShape_Kind.PATH) {
      addLength("Width", shape.widthDbu);
      addLength("Length", shape.lengthDbu);
      add("Ends", ENDS[shape.ends] ?? "Flush", "");
    } else if (kind === PickedShape_Kind.CIRCLE) {
      for (const centre of pairs(shape.spineDbu)) add("Centre", formatPoint(centre, dbuUm));
      addLength("Diameter", shape.widthDbu);
    }
    add("Area", formatArea(shape.areaDbu2, dbuUm), " µm²");
    addLength("Perimeter", shape.perimeterDbu);
    if (shape.path.length && localBoundsDbu) add("In its cell", formatBox(localBoundsDbu, dbuUm));
  }
  if (array) add("Copy", `${copyIndex(array)} of ${array.columns} × ${array.rows}`, "");
  return facts;
}

/** The points that define a polygon or a path. */
export function definingPoints(shape: PickedShape): Point[] {
  if (shape.kind === PickedShape_Kind.PATH) return pairs(shape.spineDbu);
  return shape.kind === PickedShape_Kind.POLYGON ? outlineOf(shape) : [];
}
