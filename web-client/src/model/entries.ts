import type { Paint, Row } from "../generated/show_pb";
import type { Styling_Place } from "../generated/style_pb";

// The layer list as a flat array in draw order, bottom first, in which a group holds the deeper entries that follow it.

interface Common {
  /** Outlasts a reload of the file: a layer's number, or a group's path. */
  readonly key: string;
  /** As the style or the file gives it. May be empty. */
  readonly name: string;
  /** For people: the name, or else the number. */
  readonly label: string;
  readonly depth: number;
}

export interface Group extends Common {
  readonly paint?: undefined;
}

export interface Layer extends Common, Pick<Row, "stackLevel" | "background"> {
  /** Such as "68/20". */
  readonly number: string;
  /** Its place in `LayoutInfo.rows`. */
  readonly row: number;
  readonly paint: Paint;
  readonly onByDefault: boolean;
}

export type Entry = Group | Layer;

export const isLayer = (entry: Entry): entry is Layer => entry.paint !== undefined;

export const layerNumber = ({ layer, datatype }: { layer: number; datatype: number }): string => `${layer}/${datatype}`;

/** Style files often end a name with the number, which is shown beside it here. */
function labelOf(name: string, number: string): string {
  const bare = name.endsWith("@1") ? name.slice(0, -2) : name;
  if (!bare.endsWith(number)) return name || number;
  let end = bare.length - number.length;
  if (end > 0 && !" -".includes(bare.charAt(end - 1))) return name;
  while (end > 0 && " -".includes(bare.charAt(end - 1))) end--;
  return bare.slice(0, end) || number;
}

export function entriesOf(rows: readonly Row[]): Entry[] {
  const path: string[] = [];
  const uses = new Map<string, number>();
  return rows.map(({ name, depth, paint, visible, stackLevel, background }, row) => {
    if (paint) {
      const number = layerNumber(paint);
      const label = labelOf(name, number);
      return { key: number, number, name, label, depth, row, paint, onByDefault: visible, stackLevel, background };
    }
    path.splice(depth, Infinity, name.slice(0, 40));
    const key = `>${path.join(">")}`;
    uses.set(key, (uses.get(key) ?? 0) + 1);
    return { key: `${key}#${uses.get(key)}`, name, label: name, depth };
  });
}

/** Mends depths, so that only a group is followed by a deeper entry, and only by one level. */
function nested(entries: readonly Entry[]): Entry[] {
  let deepest = 0;
  return entries.map((entry) => {
    const depth = Math.min(entry.depth, deepest);
    deepest = entry.paint ? depth : depth + 1;
    return depth === entry.depth ? entry : { ...entry, depth };
  });
}

/** The layers of `served` as the rows of a .lyp have them. Those that it does not know come last, as they were. */
export function restyledBy(rows: readonly Row[], served: readonly Entry[]): Entry[] {
  const left = new Map(served.filter(isLayer).map((layer) => [layer.key, layer]));
  const known = entriesOf(rows).flatMap((entry): Entry[] => {
    if (!entry.paint) return [entry];
    const own = left.get(entry.key);
    left.delete(entry.key);
    return own ? [{ ...entry, row: own.row }] : [];
  });
  return nested([...known, ...[...left.values()].map((layer) => ({ ...layer, depth: 0 }))]);
}

/** A layer that `order` lacks stays with the entry before it if they belong together, and otherwise comes last. */
export function arranged(entries: readonly Entry[], order: readonly Styling_Place[]): readonly Entry[] {
  if (!order.length) return entries;
  const depths = new Map(order.map(({ key, depth }) => [key, depth]));
  const teams = new Map<string, Entry[]>();
  const last: Entry[] = [];
  let lead: { team: Entry[]; joinsAt: number; joinsTo: number } | undefined;
  for (const entry of entries) {
    const depth = depths.get(entry.key);
    const inside = entry.paint ? 0 : 1;
    if (depth !== undefined) {
      lead = { team: [{ ...entry, depth }], joinsAt: entry.depth + inside, joinsTo: depth + inside };
      teams.set(entry.key, lead.team);
    } else if (entry.paint && entry.depth === lead?.joinsAt) {
      lead.team.push({ ...entry, depth: lead.joinsTo });
    } else {
      lead = undefined;
      last.push(entry);
    }
  }
  return nested([...[...depths.keys()].flatMap((key) => teams.get(key) ?? []), ...last]);
}

/** By entry: its group or -1, and the entry after its last descendant. */
export function outlineOf(entries: readonly Entry[]): { parents: number[]; ends: number[] } {
  const ends = entries.map(() => entries.length);
  const open: number[] = [];
  const parents = entries.map(({ depth }, index) => {
    for (const closed of open.splice(depth)) ends[closed] = index;
    const parent = open.at(-1) ?? -1;
    open.push(index);
    return parent;
  });
  return { parents, ends };
}

/** A place in the list: before the entry of that index, or at the end. */
export interface Gap {
  readonly before: number;
  readonly depth: number;
}

/** Moves an entry with its descendants. A gap among those leaves all as it is. */
export function moved(entries: readonly Entry[], first: number, { before, depth }: Gap): readonly Entry[] {
  const end = outlineOf(entries).ends[first] ?? first;
  const rise = depth - (entries[first]?.depth ?? 0);
  if (before > first && before < end) return entries;
  const block = entries.slice(first, end).map((entry) => ({ ...entry, depth: entry.depth + rise }));
  const rest = [...entries.slice(0, first), ...entries.slice(end)];
  const at = before > first ? before - block.length : before;
  return nested([...rest.slice(0, at), ...block, ...rest.slice(at)]);
}
