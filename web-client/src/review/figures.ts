import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { pairs } from "../view/geometry";
import { NoteFigure_Kind, NoteFigureSchema, type NoteFigure } from "../generated/review_pb";
import { boxAround, type Box, type Point } from "../view/camera";
import { pointToDbu } from "../view/units";

type Details = Omit<MessageInitShape<typeof NoteFigureSchema>, "$typeName">;

export function makeFigure(kind: NoteFigure_Kind, pointsDbu: readonly Point[], dbuUm: number, details: Details = {}) {
  return create(NoteFigureSchema, { ...details, kind, xyUm: pointsDbu.flatMap(({ x, y }) => [x * dbuUm, y * dbuUm]) });
}

export const pointsDbuOf = ({ xyUm }: NoteFigure, dbuUm: number): Point[] =>
  pairs(xyUm).map((point) => pointToDbu(point, dbuUm));

const bounds = new WeakMap<NoteFigure, Box>();

export function boundsUmOf(figure: NoteFigure): Box {
  let box = bounds.get(figure);
  if (!box) bounds.set(figure, (box = boxAround(pairs(figure.xyUm))));
  return box;
}

/** Where a comment's pin stands. A box has it at its upper right corner. */
export function pinUmOf(figure: NoteFigure): Point {
  if (figure.kind === NoteFigure_Kind.SHAPE && figure.pin) return figure.pin;
  const [x0 = 0, y0 = 0, x1 = x0, y1 = y0] = figure.xyUm;
  return { x: Math.max(x0, x1), y: Math.max(y0, y1) };
}
