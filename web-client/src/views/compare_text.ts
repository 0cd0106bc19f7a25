// A comparison's keys in the text of a view: compare=ID&compare-a=block&compare-offset=10,20&compare-mode=swipe

import { create } from "@bufbuild/protobuf";
import { Comparison_Mode as Mode, ComparisonSchema, type Comparison, type View } from "../generated/view_pb";
import { layerNumber } from "../model/entries";

/** How the rest of a view's text writes and reads its values. */
export interface Spelling {
  readonly escaped: (text: string) => string;
  readonly unescaped: (text: string) => string;
  readonly bare: (text: string) => string;
  readonly readNumbers: (text: string, count: number) => number[] | undefined;
  readonly readBox: (text: string) => View["box"];
  readonly readLayers: (text: string) => { layers: { layer: number; datatype: number }[]; complete: boolean };
}

export function comparisonParts({ comparison }: View, { escaped }: Spelling): string[] {
  if (!comparison?.other) return [];
  const { other, topA, topB, offset, layers, toleranceUm, mode, withinA, within } = comparison;
  const parts = {
    a: escaped(topA),
    b: escaped(topB),
    offset: offset && (offset.x || offset.y) && `${offset.x},${offset.y}`,
    layers: layers.map(layerNumber).join(","),
    tolerance: toleranceUm,
    within: within ? [within.x0, within.y0, within.x1, within.y1].join(",") : withinA && "a",
    mode: mode && mode in Mode && Mode[mode].toLowerCase(),
  };
  const given = Object.entries(parts).filter(([, value]) => value);
  return [`compare=${escaped(other)}`, ...given.map(([key, value]) => `compare-${key}=${value}`)];
}

/** Each returns something falsy if it could not read its value. */
export function comparisonReaders(view: View, spelling: Spelling): [string, (value: string) => unknown][] {
  const { unescaped, bare, readNumbers, readBox, readLayers } = spelling;
  const set = (fields: Partial<Record<keyof Comparison, unknown>>) =>
    (view.comparison = create(ComparisonSchema, { ...view.comparison, ...fields, $typeName: undefined } as object));
  const numbers = (value: string, count: number) => readNumbers(bare(value), count);
  const readers: Record<string, (value: string) => unknown> = {
    compare: (value) => bare(value) && set({ other: bare(value).toLowerCase() }),
    "compare-a": (value) => set({ topA: unescaped(value) }),
    "compare-b": (value) => set({ topB: unescaped(value) }),
    "compare-offset": (value) => {
      const xy = numbers(value, 2);
      return xy && set({ offset: { x: xy[0], y: xy[1] } });
    },
    "compare-layers": (value) => {
      const { layers, complete } = readLayers(bare(value));
      return complete && set({ layers });
    },
    "compare-tolerance": (value) => {
      const [toleranceUm = -1] = numbers(value, 1) ?? [];
      return toleranceUm >= 0 && set({ toleranceUm });
    },
    "compare-within": (value) => {
      const within = readBox(bare(value));
      return within ? set({ within }) : bare(value).toLowerCase() === "a" && set({ withinA: true });
    },
    "compare-mode": (value) => {
      const mode = [Mode.DIFFERENCES, Mode.SWIPE, Mode.BLINK].find((each) => Mode[each] === bare(value).toUpperCase());
      return mode !== undefined && set({ mode });
    },
  };
  return Object.entries(readers);
}
