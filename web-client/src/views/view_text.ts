// A view as the text of a link's fragment: v=1&top=soc&box=10,20,30,40&layers=68/20,69/20&hide=a,b&glob=*fill*&depth=2
// People keep links and bookmarks, so a key never changes its meaning.

import { create } from "@bufbuild/protobuf";
import { comparisonParts, comparisonReaders } from "./compare_text";
import { BoxUmSchema, LayerSetSchema, ViewSchema, type BoxUm, type View } from "../generated/view_pb";
import { layerNumber } from "../model/entries";
import { netsToText, readNets } from "./net_text";
import { spaceParts, spaceReaders } from "./space_text";
import { readTechnologyText, technologyText } from "./technology_text";
import { shortened } from "../format";
import { clamp } from "../view/camera";
import { escaped, partsOf, unescaped } from "../net/fragment";

const VERSION = 1;
const MAX_UINT32 = 2 ** 32 - 1;
/** A box is rounded to this many digits of its shorter side, which is finer than a pixel. */
const BOX_DIGITS = 4;
const MAX_PROBLEMS = 4;

export interface Layer {
  readonly layer: number;
  readonly datatype: number;
}

export interface Link {
  /** Absent if the text has no key of a view. */
  readonly view: View | undefined;
  /** The keys that are not a view's, in lower case, and their values. */
  readonly others: ReadonlyMap<string, string>;
  /** A sentence for each part that could not be read. */
  readonly problems: readonly string[];
}

function except(layers: readonly Layer[], left: readonly Layer[]): Layer[] {
  const leftOut = new Set(left.map(layerNumber));
  return layers.filter((layer) => !leftOut.has(layerNumber(layer)));
}

function boxText({ x0, y0, x1, y1 }: BoxUm, exact: boolean): string {
  const decimals = clamp(BOX_DIGITS - Math.floor(Math.log10(Math.min(x1 - x0, y1 - y0))), 0, 12) || 0;
  return [x0, y0, x1, y1].map((um) => (exact ? um : Number(um.toFixed(decimals)))).join(",");
}

/**
 * With `allLayers`, the text is for people: rounded, and naming the layers that are off if those are fewer. Without,
 * it gives back exactly the same view.
 */
export function viewToText(view: View, allLayers?: readonly Layer[]): string {
  const { topCell, box, orientation, visible, hiddenCells, hiddenGlobs, maxDepth } = view;
  const off = visible && allLayers && except(allLayers, visible.layers);
  const layers =
    visible &&
    (off && off.length < visible.layers.length ? { key: "off", of: off } : { key: "layers", of: visible.layers });
  const parts = [
    `v=${VERSION}`,
    topCell && `top=${escaped(topCell)}`,
    box && `box=${boxText(box, !allLayers)}`,
    orientation && `orientation=${orientation}`,
    ...spaceParts(view, !allLayers),
    maxDepth !== undefined && `depth=${maxDepth}`,
    view.nets && `nets=${netsToText(view.nets)}`,
    hiddenGlobs.length && `glob=${hiddenGlobs.map(escaped).join(",")}`,
    hiddenCells.length && `hide=${hiddenCells.map(escaped).join(",")}`,
    layers && `${layers.key}=${[...new Set(layers.of.map(layerNumber))].join(",") || "none"}`,
    view.technology && `tech=${technologyText(view.technology)}`,
    ...comparisonParts(view, SPELLING),
  ];
  return parts.filter((part) => typeof part === "string" && part).join("&");
}

/** Numbers have no use for the blanks of a wrapped line, or for the punctuation of the sentence around a link. */
const bare = (value: string) =>
  unescaped(value)
    .replace(/\s/g, "")
    .replace(/[.,;)>\]"']+$/, "");

function whole(text: string, most: number): number | undefined {
  return /^\d+$/.test(text) && Number(text) <= most ? Number(text) : undefined;
}

function readNumbers(text: string, count: number): number[] | undefined {
  const numbers = text.split(",").map((part) => (part ? Number(part) : NaN));
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}

function readBox(text: string): BoxUm | undefined {
  const numbers = readNumbers(text, 4);
  if (!numbers) return undefined;
  const [a = 0, b = 0, c = 0, d = 0] = numbers;
  return create(BoxUmSchema, { x0: Math.min(a, c), y0: Math.min(b, d), x1: Math.max(a, c), y1: Math.max(b, d) });
}

function readLayers(text: string): { layers: Layer[]; complete: boolean } {
  const items = text === "none" ? [] : text.split(",");
  const layers = items.flatMap((item) => {
    const [layer, datatype, ...more] = item.split("/").map((number) => whole(number, MAX_UINT32));
    return layer === undefined || datatype === undefined || more.length ? [] : [{ layer, datatype }];
  });
  return { layers, complete: layers.length === items.length };
}

const SPELLING = { escaped, unescaped, bare, readNumbers, readBox, readLayers };

/** Reads all that it can. */
export function readLink(fragment: string, allLayers: readonly Layer[] = []): Link {
  const view = create(ViewSchema);
  const others = new Map<string, string>();
  const problems = new Set<string>();
  const names = (value: string) => [...new Set(value.split(",").filter(Boolean).map(unescaped))];
  const setLayers = (value: string, shown: (listed: Layer[]) => Layer[]) => {
    const { layers, complete } = readLayers(bare(value));
    if (complete || layers.length) view.visible = create(LayerSetSchema, { layers: shown(layers) });
    return complete;
  };
  /** Each returns something falsy if it could not read its value. */
  const readers = new Map<string, (value: string) => unknown>([
    ["top", (value) => (view.topCell = unescaped(value))],
    ["box", (value) => (view.box = readBox(bare(value)))],
    ["orientation", (value) => String((view.orientation = whole(bare(value), 7) ?? 0)) === bare(value)],
    ...spaceReaders(view, (value, count) => readNumbers(bare(value), count)),
    ["depth", (value) => (view.maxDepth = whole(bare(value), MAX_UINT32)) !== undefined],
    ["nets", (value) => (view.nets = readNets(bare(value)))],
    ["glob", (value) => (view.hiddenGlobs = names(value))],
    ["hide", (value) => (view.hiddenCells = names(value))],
    ["tech", (value) => (view.technology = readTechnologyText(bare(value)))],
    ["layers", (value) => setLayers(value, (listed) => listed)],
    ["off", (value) => setLayers(value, (listed) => except(allLayers, listed))],
    ...comparisonReaders(view, SPELLING),
  ]);

  let isView = false;
  for (const part of partsOf(fragment)) {
    const [written = "", ...rest] = part.split("=");
    const [key, value] = [written.toLowerCase(), rest.join("=")];
    const read = readers.get(key);
    isView ||= read !== undefined;
    if (key === "v") {
      if (Number(bare(value)) > VERSION) problems.add("It was made by a later version of diecast.");
    } else if (!read) others.set(key, unescaped(value));
    else if (!read(value)) problems.add(`“${shortened(unescaped(part))}” could not be read.`);
  }
  return { view: isView ? view : undefined, others, problems: [...problems].slice(0, MAX_PROBLEMS) };
}
