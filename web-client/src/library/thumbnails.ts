import { useEffect, useState } from "preact/hooks";
import type { LayoutList_Entry as Entry } from "../generated/library_pb";
import { request, withQuery } from "../net/http";

/** Cards that are scrolled past more quickly ask for nothing. */
const SETTLE_MS = 60;
/** Most are drawn in a moment, so the waits between questions start short and then double. */
const FIRST_WAIT_MS = 150;
const LONGEST_WAIT_MS = 1500;
const RETRY_MS = 5000;
/** Many screens' worth, so that none that is in view is dropped. */
const MAX_KEPT = 600;
const STILL_DRAWING = 202;
const NO_PICTURE = 422;

export interface Thumbnail {
  readonly url?: string;
  /** Why there is none. With neither, it is on its way. */
  readonly why?: string;
}

/** By layout, least recently used first. */
const kept = new Map<string, Thumbnail & { readonly version: string }>();

function keep(id: string, thumbnail: Thumbnail & { readonly version: string }): void {
  const forget = (old: string) => {
    const { url } = kept.get(old) ?? {};
    if (url && url !== thumbnail.url) URL.revokeObjectURL(url);
    kept.delete(old);
  };
  forget(id);
  kept.set(id, thumbnail);
  const [oldest] = kept.keys();
  if (oldest && kept.size > MAX_KEPT) forget(oldest);
}

/** Asks until there is an answer, and returns what stops the asking. */
function fetchThumbnail(id: string, onAnswer: (thumbnail: Thumbnail) => void): () => void {
  const asking = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let waitMs = FIRST_WAIT_MS / 2;
  const askAfter = (ms: number) => {
    if (!asking.signal.aborted) timer = setTimeout(() => void ask().catch(() => askAfter(RETRY_MS)), ms);
  };
  const ask = async () => {
    const path = withQuery("api/thumbnail", { layout: id });
    const response = document.hidden ? undefined : await request(path, [NO_PICTURE], { signal: asking.signal });
    if (!response || response.status === STILL_DRAWING) askAfter((waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)));
    else onAnswer(response.ok ? { url: URL.createObjectURL(await response.blob()) } : { why: await response.text() });
  };
  askAfter(SETTLE_MS);
  return () => {
    clearTimeout(timer);
    asking.abort();
  };
}

/** It is fetched only while the component is on the page. An outdated one stays until the next has come. */
export function useThumbnail({ id, thumbnail: version }: Entry): Thumbnail {
  const [, setShown] = useState<Thumbnail | undefined>(kept.get(id));
  useEffect(() => {
    const known = kept.get(id);
    if (known) keep(id, known);
    setShown(known); // Another card may have fetched it since this one was drawn.
    if (!version || known?.version === version) return undefined;
    return fetchThumbnail(id, (thumbnail) => {
      // A layout may be on the page twice.
      if (kept.get(id)?.version !== version) keep(id, { ...thumbnail, version });
      else if (thumbnail.url) URL.revokeObjectURL(thumbnail.url);
      setShown(thumbnail);
    });
  }, [id, version]);
  return version ? (kept.get(id) ?? {}) : { why: "" };
}
