// The settings of a comparison as people type them. Each throws an error whose message is a sentence for them.

import { readCoordinates } from "../search/coordinates";
import { shortened } from "../format";
import type { Point } from "../view/camera";
import type { Layer as LayerId } from "../views/view_text";
import { readLength } from "../view/units";

const MAX_UINT32 = 2 ** 32 - 1;

export function readOffset(text: string, dbuUm: number): Point | undefined {
  if (!text.trim()) return undefined;
  const reading = readCoordinates(text, dbuUm);
  if ("problem" in reading) throw new Error(`The origin cannot be read. ${reading.problem}`);
  const { x0, y0, x1, y1 } = reading.boxUm;
  if (x0 !== x1 || y0 !== y1) throw new Error("The origin is one point, such as 120, 45.5.");
  return { x: x0, y: y0 };
}

/** In micrometres, unless it says nm. */
export function readTolerance(text: string): number {
  const um = text.trim() ? readLength(text) : 0;
  if (um < 0) throw new Error("The slivers’ width is a length, such as 0.005 or 5 nm.");
  return um;
}

/** Numbers, which the layout on show need not have, and the names of its layers. */
export function readLayers(text: string, known: readonly { label: string; paint: LayerId }[]): LayerId[] {
  const named = (name: string) => known.filter(({ label }) => label.toLowerCase() === name.toLowerCase());
  const items = text
    .replace(/\s*\/\s*/g, "/")
    .split(/[,;\n]/)
    .map((item) => item.trim());
  const words = items.flatMap((item) => (named(item).length ? [item] : item.split(/\s+/))).filter(Boolean);
  return words.flatMap((word) => {
    const [layer = NaN, datatype = NaN] = /^(\d+)\/(\d+)$/.exec(word)?.slice(1).map(Number) ?? [];
    if (Math.max(layer, datatype) <= MAX_UINT32) return [{ layer, datatype }];
    if (!named(word).length)
      throw new Error(`“${shortened(word)}” is neither a layer’s name nor a number such as 68/20.`);
    return named(word).map(({ paint }) => ({ layer: paint.layer, datatype: paint.datatype }));
  });
}
