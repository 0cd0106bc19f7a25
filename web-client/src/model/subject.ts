import type { LayoutInfo, TopCell } from "../generated/diecast_pb";
import { Hierarchy } from "../generated/query_pb";
import type { Calls } from "../net/calls";
import { counted, shortened } from "../format";

/** Which cells are drawn, by name, so that it outlasts a new version of the file. */
export interface Subject {
  /** Empty for the layout's own choice. */
  readonly topCell: string;
  readonly hiddenCells: readonly string[];
  readonly hiddenGlobs: readonly string[];
  /** Levels of placements that are opened. Absent for all. */
  readonly maxDepth?: number | undefined;
}

export const WHOLE_LAYOUT: Subject = { topCell: "", hiddenCells: [], hiddenGlobs: [], maxDepth: undefined };

/** The hidden cells of one revision. */
export interface HiddenCells {
  /** As in `Show`. */
  readonly bits: Uint8Array;
  readonly total: number;
  readonly globCounts: readonly number[];
  /** Names that this revision lacks. They stay in the subject, for one that has them. */
  readonly unknown: readonly string[];
}

/** A subject as one revision has it. Its top cell is the one that was found. */
export interface FoundSubject extends Subject {
  readonly top: Omit<TopCell, "$typeName"> | undefined;
  readonly hidden: HiddenCells;
}

const NONE_HIDDEN: HiddenCells = { bits: new Uint8Array(), total: 0, globCounts: [], unknown: [] };
/** Well inside what one message to the server may hold. */
const MAX_NAMES_BYTES = 200_000;

const sameNames = (a: readonly string[], b: readonly string[]) =>
  a.length === b.length && a.every((name, index) => name === b[index]);

const hideTheSame = (a: Subject, b: Subject) =>
  sameNames(a.hiddenCells, b.hiddenCells) && sameNames(a.hiddenGlobs, b.hiddenGlobs);

export const sameSubject = (a: Subject, b: Subject): boolean =>
  a.topCell === b.topCell && a.maxDepth === b.maxDepth && hideTheSame(a, b);

export const defaultTop = (info: LayoutInfo): TopCell | undefined =>
  info.topCells.find(({ cell }) => cell === info.topCell);

export function wholeLayout(info?: LayoutInfo): FoundSubject {
  const top = info && defaultTop(info);
  return { ...WHOLE_LAYOUT, topCell: top?.name ?? "", top, hidden: NONE_HIDDEN };
}

export const isHidden = ({ bits }: HiddenCells, cell: number): boolean =>
  ((bits[cell >> 3] ?? 0) & (1 << (cell & 7))) !== 0;

/**
 * Asks the server only for what neither `info` nor `now`, of the same revision, can tell. If the top cell is not
 * found, that of `now` stays.
 */
export async function findSubject(
  calls: Calls,
  info: LayoutInfo,
  wanted: Subject,
  now: FoundSubject,
): Promise<FoundSubject> {
  const resolve = async (names: readonly string[], globs: readonly string[] = []) => {
    if (new Blob([[...names, ...globs].join("    ")]).size > MAX_NAMES_BYTES) {
      throw new Error(`Cell names may take ${MAX_NAMES_BYTES / 1000} kB in all. Hide cells by a pattern instead.`);
    }
    return calls.call(Hierarchy.method.resolve, { names: [...names], globs: [...globs] });
  };
  const findTop = async () => {
    if (!wanted.topCell) return defaultTop(info);
    const known = [now.top, ...info.topCells].find((top) => top?.name === wanted.topCell);
    return known ?? (await resolve([wanted.topCell])).cells[0] ?? now.top;
  };
  const findHidden = () => {
    if (hideTheSame(wanted, now)) return now.hidden;
    return hideTheSame(wanted, WHOLE_LAYOUT) ? NONE_HIDDEN : resolve(wanted.hiddenCells, wanted.hiddenGlobs);
  };
  const [top, hidden] = await Promise.all([findTop(), findHidden()]);
  const { hiddenCells, hiddenGlobs, maxDepth } = wanted;
  return { topCell: top?.name ?? "", hiddenCells, hiddenGlobs, maxDepth, top, hidden };
}

/** A sentence for each part of `wanted` that `found` lacks. */
export function notFound(wanted: Subject, found: FoundSubject): string[] {
  const sentences: string[] = [];
  if (wanted.topCell && wanted.topCell !== found.topCell) {
    sentences.push(`The layout has no cell “${shortened(wanted.topCell)}”.`);
  }
  const [first, ...others] = found.hidden.unknown;
  if (first !== undefined) {
    const more = others.length ? `, nor ${counted(others.length, "other")}` : "";
    sentences.push(`There is no cell “${shortened(first)}” to hide${more}.`);
  }
  return sentences;
}
