// The editor's changes, each from one technology to another.

import { create } from "@bufbuild/protobuf";
import {
  LayerConnectionSchema,
  LayerSymbolSchema,
  SlabSchema,
  type Slab,
  type Technology,
} from "../generated/technology_pb";
import { tidy } from "../view/units";

const NEW_THICKNESS_UM = 0.4;

export const topOf = (slab: Slab): number => tidy(slab.bottomUm + slab.thicknessUm);

/** The number of the layer that an expression belongs to, such as "68/20" or "68/*". */
export const leadingLayer = (layers: string): string | undefined => /^[( ]*(\d+\/(?:\d+|\*))/.exec(layers)?.[1];

export function replaced<Item>(items: readonly Item[], index: number, change: Partial<Item>): Item[] {
  return items.map((item, at) => (at === index ? { ...item, ...change } : item));
}

export const without = <Item>(items: readonly Item[], index: number): Item[] => items.filter((_, at) => at !== index);

/** Each with its index, the highest first. */
export function fromTheTop({ slabs }: Technology): [number, Slab][] {
  return [...slabs.entries()].sort(([i, a], [j, b]) => topOf(b) - topOf(a) || b.bottomUm - a.bottomUm || j - i);
}

/** As if the film had been laid that thick: those above rise with it, and those that reach past it grow. */
export function thickened(technology: Technology, index: number, thicknessUm: number): Technology {
  const edited = technology.slabs[index];
  if (!edited) return technology;
  const [levelUm, riseUm] = [topOf(edited), thicknessUm - edited.thicknessUm];
  const slabs = technology.slabs.map((slab) => {
    if (slab.bottomUm >= levelUm) return { ...slab, bottomUm: tidy(slab.bottomUm + riseUm) };
    const isTwin = slab.bottomUm === edited.bottomUm && topOf(slab) === levelUm;
    const grows = isTwin || (topOf(slab) > levelUm && slab.thicknessUm + riseUm > 0);
    return grows ? { ...slab, thicknessUm: tidy(slab.thicknessUm + riseUm) } : slab;
  });
  return { ...technology, slabs };
}

/** The index of the nearest slab that lies wholly above or below. */
export function neighbourOf(technology: Technology, index: number, way: "up" | "down"): number | undefined {
  const slab = technology.slabs[index];
  if (!slab) return undefined;
  const others = fromTheTop(technology);
  if (way === "down") return others.find(([, other]) => topOf(other) <= slab.bottomUm)?.[0];
  return others.findLast(([, other]) => other.bottomUm >= topOf(slab))?.[0];
}

/** Changes places with its neighbour, within the heights that the two had. */
export function moved(technology: Technology, index: number, way: "up" | "down"): Technology {
  const other = neighbourOf(technology, index, way) ?? -1;
  const [low, high] = way === "up" ? [index, other] : [other, index];
  const [lower, upper] = [technology.slabs[low], technology.slabs[high]];
  if (!lower || !upper) return technology;
  const sunk = replaced(technology.slabs, high, { bottomUm: lower.bottomUm });
  return { ...technology, slabs: replaced(sunk, low, { bottomUm: tidy(topOf(upper) - lower.thicknessUm) }) };
}

/** On top of all. */
export function withSlab(technology: Technology, name: string, layers: string): Technology {
  const bottomUm = Math.max(0, ...technology.slabs.map(topOf));
  const slab = create(SlabSchema, { name, layers, bottomUm, thicknessUm: NEW_THICKNESS_UM, roughness: 0.5 });
  return { ...technology, slabs: [...technology.slabs, slab] };
}

/** The layer that a connection's part belongs to. */
export function layerOfPart({ symbols }: Technology, part: string): string | undefined {
  return leadingLayer(symbols.find(({ name }) => name === part)?.layers ?? part);
}

/** Goes on from the last connection, through the next two of `layers`, which are numbers from the bottom up. */
export function withConnection(technology: Technology, layers: readonly string[]): Technology {
  const lower = technology.connections.at(-1)?.upper ?? layers[0] ?? "1/0";
  const above = layers.slice(layers.indexOf(layerOfPart(technology, lower) ?? "") + 1);
  const [via, upper] = above.length > 1 ? above : ["", above[0] ?? lower];
  const connection = create(LayerConnectionSchema, { lower, via, upper });
  return { ...technology, connections: [...technology.connections, connection] };
}

export function withSymbol(technology: Technology, layers: string): Technology {
  let number = 1;
  while (technology.symbols.some(({ name }) => name === `name${number}`)) number++;
  const symbol = create(LayerSymbolSchema, { name: `name${number}`, layers });
  return { ...technology, symbols: [...technology.symbols, symbol] };
}

const WORD = /[\p{L}\p{N}_.$]+/gu;

const substituted = (text: string, from: string, to: string) =>
  text === from ? to : text.replace(WORD, (word) => (word === from ? to : word));

export function isUsed({ symbols, connections }: Technology, name: string): boolean {
  const texts = [...symbols.map(({ layers }) => layers), ...connections.flatMap((c) => [c.lower, c.via, c.upper])];
  return texts.some((text) => substituted(text, name, "") !== text);
}

/** Wherever it is used, too. Throws if `to` cannot be its name. */
export function renamed(technology: Technology, from: string, to: string): Technology {
  if (!/^[\p{L}_][\p{L}\p{N}_.]*$/u.test(to)) throw new Error("A name is a letter, then letters, digits or _.");
  if (technology.symbols.some(({ name }) => name !== from && name.toLowerCase() === to.toLowerCase()))
    throw new Error("That name is taken.");
  const anew = (text: string) => substituted(text, from, to);
  return {
    ...technology,
    symbols: technology.symbols.map((symbol) => ({ ...symbol, name: anew(symbol.name), layers: anew(symbol.layers) })),
    connections: technology.connections.map((c) => ({
      ...c,
      lower: anew(c.lower),
      via: anew(c.via),
      upper: anew(c.upper),
    })),
  };
}
