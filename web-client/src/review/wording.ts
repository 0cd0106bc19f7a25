import { formatBox, formatPoint } from "../canvas/inspect/shape_facts";
import {
  AreaChange_Kind,
  NoteEntry_Kind,
  NoteFigure_Kind,
  type Note,
  type NoteEntry,
  type NoteFigure,
} from "../generated/review_pb";
import { layerNumber } from "../model/entries";
import type { LayerTree } from "../model/layer_tree";
import { shortened } from "../format";
import { boxToDbu, pointToDbu } from "../view/units";
import { boundsUmOf, pinUmOf } from "./figures";

/** The time of day if that is today, and else the date. */
export function briefTime(unixS: number): string {
  const [then, now] = [new Date(unixS * 1000), new Date()];
  if (then.toDateString() === now.toDateString()) return then.toLocaleTimeString([], { timeStyle: "short" });
  const year = then.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return then.toLocaleDateString([], { year, month: "short", day: "numeric" });
}

/** What an entry without text did. */
export function deedOf({ kind, text }: NoteEntry): string {
  if (kind === NoteEntry_Kind.ASSIGNED) return text ? `assigned this to ${text}` : "removed the assignee";
  if (kind === NoteEntry_Kind.REMOVED) return "wrote something that has been deleted";
  return kind === NoteEntry_Kind.RESOLVED ? "resolved this" : "reopened this";
}

/** What has become of the area of a comment from another revision. */
export function areaText({ areaChange }: Note, tree: LayerTree | undefined): string {
  const names = areaChange?.layers.map((id) => tree?.byNumber(id.layer, id.datatype)?.label ?? layerNumber(id));
  switch (areaChange?.kind) {
    case AreaChange_Kind.SAME:
      return "What is drawn here is the same.";
    case AreaChange_Kind.CHANGED:
      return names?.length ? `This area has changed: ${shortened(names.join(", "))}.` : "This area has changed.";
    case AreaChange_Kind.REBUILT:
      return "The shapes or placements here have changed. They are too many to tell whether they draw the same.";
    case AreaChange_Kind.GONE:
      return "Its cell is gone.";
    default:
      return "The layout may differ here.";
  }
}

export function placeText(figure: NoteFigure, topCell: string, dbuUm: number): string {
  const at =
    figure.kind === NoteFigure_Kind.BOX
      ? formatBox(boxToDbu(boundsUmOf(figure), dbuUm), dbuUm)
      : formatPoint(pointToDbu(pinUmOf(figure), dbuUm), dbuUm);
  const shape = figure.layer ? `Shape on ${layerNumber(figure.layer)} at ` : "";
  return `${shape}${at} µm in ${figure.path || topCell}`;
}
