import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import type { PickedShape } from "../../generated/query_pb";
import { SelectionEchoSchema, type SelectionEcho } from "../../generated/ruler_pb";
import type { Point } from "../../view/camera";
import type { Pointing } from "../../workbench";
import { distance } from "../../view/geometry";

export type Spot = Pick<Pointing, "dbu" | "reachDbu" | "layer">;

/** All that one tap found, and which of it is selected. */
export interface Selection {
  readonly at: Spot;
  readonly shapes: readonly PickedShape[];
  readonly index: number;
  /** Others may lie there too. */
  readonly more: boolean;
}

export const selection = signal<Selection | undefined>(undefined);

export const selectedShape = computed(() => selection.value?.shapes[selection.value.index]);

export const sameShape = (a: Pick<PickedShape, "id">, b: Pick<PickedShape, "id">): boolean =>
  a.id.length === b.id.length && a.id.every((byte, at) => byte === b.id[at]);

/** Whether `later` is meant as `earlier` again: near it, and at much the same zoom. */
export const isSameSpot = (earlier: Spot, later: Spot): boolean =>
  distance(earlier.dbu, later.dbu) <= later.reachDbu / 2 &&
  Math.abs(Math.log2(earlier.reachDbu / later.reachDbu)) < 0.5;

/** The place of the shape after `current`, going round. 0 if `current` is not among them. */
export function nextAfter(shapes: readonly PickedShape[], current: PickedShape | undefined): number {
  return current && shapes.length ? (shapes.findIndex((shape) => sameShape(shape, current)) + 1) % shapes.length : 0;
}

export function cycleSelection(by: number): void {
  const now = selection.value;
  if (now) selection.value = { ...now, index: (now.index + by + now.shapes.length) % now.shapes.length };
}

export function encodeEcho({ x, y }: Point, reachDbu: number, { id }: PickedShape): Uint8Array {
  return toBinary(SelectionEchoSchema, create(SelectionEchoSchema, { xDbu: x, yDbu: y, reachDbu, id }));
}

export function decodeEcho(bytes: Uint8Array): SelectionEcho | undefined {
  try {
    return bytes.length ? fromBinary(SelectionEchoSchema, bytes) : undefined;
  } catch {
    return undefined;
  }
}
