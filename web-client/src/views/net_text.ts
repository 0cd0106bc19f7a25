// Traced nets in a link: nets=12.5,30,68/20,cffd54a;1,2,68/20,3,4,69/20,c4fd8ff,off;alone
// Each is a point in micrometres with its layer, a second one for a path, a colour, and "off" if it is hidden.

import { create } from "@bufbuild/protobuf";
import { NetMarksSchema, type NetMarks, type NetSpot } from "../generated/view_pb";
import { layerNumber } from "../model/entries";

const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e[-+]?\d{1,2})?`;
const SPOT = String.raw`${NUMBER},${NUMBER}(?:,\d{1,9}/\d{1,9})?`;
const MARK = new RegExp(`^(${SPOT})(?:,(${SPOT}))?(?:,c([0-9a-f]{6}))?(,off)?$`);
const ALONE = "alone";

function spotText({ at, layer }: NetSpot): string {
  const point = [at?.x ?? 0, at?.y ?? 0].map((um) => Number(um.toPrecision(13)));
  return [...point, ...(layer ? [layerNumber(layer)] : [])].join(",");
}

export function netsToText({ marks, alone }: NetMarks): string {
  const items = marks.map(({ from, to, color, hidden }) =>
    [from && spotText(from), to && spotText(to), `c${color.toString(16).padStart(6, "0")}`, hidden && "off"]
      .filter(Boolean)
      .join(","),
  );
  return [...items, ...(alone ? [ALONE] : [])].join(";");
}

function readSpot(text: string) {
  const [x = 0, y = 0, layer, datatype] = text.split(/[,/]/).map(Number);
  return { at: { x, y }, layer: layer === undefined ? undefined : { layer, datatype } };
}

/** Nothing if any part cannot be read. */
export function readNets(text: string): NetMarks | undefined {
  const items = text.toLowerCase().split(";");
  const marks = [];
  for (const item of items.filter((one) => one !== ALONE)) {
    const [, from, to, color = "0", off] = MARK.exec(item) ?? [];
    if (!from) return undefined;
    marks.push({ from: readSpot(from), to: to ? readSpot(to) : undefined, color: parseInt(color, 16), hidden: !!off });
  }
  return create(NetMarksSchema, { marks, alone: items.includes(ALONE) });
}
