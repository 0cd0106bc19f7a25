import { Hierarchy, type SearchAnswer_Result, type SearchKind } from "../generated/query_pb";
import { Pages } from "../ui/kit";
import type { Viewer } from "../viewer";

/** Small, so that the first page comes quickly. */
const PAGE_RESULTS = 50;

export interface Found {
  readonly text: string;
  readonly results: Pages<SearchAnswer_Result>;
}

/** For a `Latest`, which it makes ask again under another top cell. */
export function searchFor(
  { calls, shownTop }: Viewer,
  typed: string,
  kinds: SearchKind[],
  signal: AbortSignal,
): Promise<Found> | undefined {
  const text = typed.trim();
  if (!text || shownTop.value === undefined) return undefined;
  const ask = (offset: number, limit: number) =>
    calls.call(Hierarchy.method.search, { text, kinds, offset, limit }, { signal });
  return ask(0, PAGE_RESULTS).then(({ total, results }) => ({
    text,
    results: new Pages(total, async (...range) => (await ask(...range)).results, results, PAGE_RESULTS),
  }));
}
