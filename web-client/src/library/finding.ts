import type { LayoutList_Entry as Entry } from "../generated/library_pb";

export const NAMES = new Intl.Collator("en", { numeric: true });

/** Ties keep the server's order, which is by folder and then by name. */
export const ORDERS = {
  changed: { label: "Newest first", compare: (a: Entry, b: Entry) => b.changed - a.changed },
  name: { label: "By name", compare: (a: Entry, b: Entry) => NAMES.compare(a.name, b.name) },
  folder: {
    label: "By folder",
    compare: (a: Entry, b: Entry) =>
      a.folder === b.folder ? NAMES.compare(a.name, b.name) : NAMES.compare(a.folder, b.folder),
  },
  size: { label: "Largest first", compare: (a: Entry, b: Entry) => b.bytes - a.bytes },
  comments: { label: "Most open comments", compare: (a: Entry, b: Entry) => b.openComments - a.openComments },
};
export type Order = keyof typeof ORDERS;

/** Parts of the library that are no folders. */
export const SHELVES = {
  recent: { label: "Recently opened", holds: (entry: Entry, opened: readonly string[]) => opened.includes(entry.id) },
  people: { label: "In use now", holds: (entry: Entry) => entry.visitorCount > 0 },
  comments: { label: "Open comments", holds: (entry: Entry) => entry.openComments > 0 },
  uploads: { label: "Uploads", holds: (entry: Entry) => entry.uploadFolder !== undefined },
};
export type Shelf = keyof typeof SHELVES;

export interface Query {
  readonly text: string;
  /** With all below it. Empty for every folder. */
  readonly folder: string;
  readonly shelf: Shelf | undefined;
  readonly order: Order;
}

export const EVERYTHING: Query = { text: "", folder: "", shelf: undefined, order: "changed" };

/** A Mac writes an accented name as letters and accents, and keyboards do not. */
const folded = (text: string) => text.normalize().toLowerCase();

export const wordsOf = (text: string): string[] => folded(text).split(/\s+/).filter(Boolean);

export const liesIn = (folder: string, above: string): boolean =>
  !above || folder === above || folder.startsWith(`${above}/`);

const spellings = new WeakMap<Entry, { name: string; path: string }>();

function spellingOf(entry: Entry) {
  let spelling = spellings.get(entry);
  if (!spelling) {
    const name = folded(entry.name);
    spellings.set(entry, (spelling = { name, path: `${folded(entry.folder)}/${name}` }));
  }
  return spelling;
}

/** Lower is better: the whole name, its start, anywhere in it, and then with the folder's help. */
function rankOf(entry: Entry, words: readonly string[]): number | undefined {
  const { name, path } = spellingOf(entry);
  if (!words.every((word) => path.includes(word))) return undefined;
  if (!words.every((word) => name.includes(word))) return 3;
  if (words.some((word) => name === word || name.startsWith(`${word}.`))) return 0;
  return words.some((word) => name.startsWith(word)) ? 1 : 2;
}

/** Those of `ordered` that `query` lets through: best matches first, and of those the ones that were `opened`. */
export function find(ordered: readonly Entry[], query: Query, opened: readonly string[]): Entry[] {
  const { folder, shelf } = query;
  const found = ordered.filter(
    (entry) => liesIn(entry.folder, folder) && (!shelf || SHELVES[shelf].holds(entry, opened)),
  );
  if (shelf === "recent") found.sort((a, b) => opened.indexOf(a.id) - opened.indexOf(b.id));
  const words = wordsOf(query.text);
  if (!words.length) return found;
  const known = new Set(opened);
  const ranks: Entry[][] = [];
  for (const entry of found) {
    const rank = rankOf(entry, words);
    if (rank !== undefined) (ranks[2 * rank + Number(!known.has(entry.id))] ??= []).push(entry);
  }
  return ranks.flat();
}
