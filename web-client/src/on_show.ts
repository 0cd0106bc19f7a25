import type { LayerId } from "./generated/view_pb";
import { layerNumber } from "./model/entries";
import type { Viewer } from "./viewer";

export const dbuUmOf = (viewer: Viewer): number => viewer.layout.value?.info.dbuUm ?? 1;

/** Names the geometry on show. Answers and ids hold only while it stays the same. */
export function subjectOf(viewer: Viewer): string {
  const layout = viewer.layout.value;
  return layout?.top ? `${layout.id} ${layout.serial} ${layout.top.name}` : "";
}

/** Names a top cell of the open layout, whatever its revision: the one on show, or that of the last revision. */
export function placeOf(viewer: Viewer, which: "top" | "formerTop" = "top"): string {
  const layout = viewer.layout.value;
  const name = which === "top" ? layout?.top?.name : layout?.formerTop;
  return layout && name !== undefined ? `${layout.id}.${name}` : "";
}

/** Such as "met1 68/20". */
export function layerName(viewer: Viewer, id: LayerId | undefined): string {
  if (!id) return "";
  const number = layerNumber(id);
  const label = viewer.layout.value?.layers.byNumber(id.layer, id.datatype)?.label ?? number;
  return label.includes(number) ? label : `${label} ${number}`;
}

export const sameLayer = (a: LayerId | undefined, b: LayerId | undefined): boolean =>
  a?.layer === b?.layer && a?.datatype === b?.datatype;
