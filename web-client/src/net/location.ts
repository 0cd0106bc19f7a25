// What the page's address says besides a view: which layout, and a link's code.

import { tabStore } from "../storage";
import { partsOf } from "./fragment";

/** Safari throws once a page has changed its address 100 times in 30 s. */
export const ADDRESS_DELAY_MS = 400;
const MIN_MS_BETWEEN_RELOADS = 30_000;
const SIGN_IN_KEY = "sign-in.1";

/** Finds the code in a link or on its own, however it was wrapped, quoted or capitalised on the way. */
export function findCode(text: string): string | undefined {
  return /(?:^|code(?:=|%3d))([0-9a-f]{32})/.exec(text.replace(/\s/g, "").toLowerCase())?.[1];
}

/** The layout that a query names, without any punctuation of the sentence around the link. Empty for none. */
export function layoutIn(search: string): string {
  const written = new URLSearchParams(search).get("layout")?.toLowerCase() ?? "";
  return /^[0-9a-f]{32}/.exec(written)?.[0] ?? written;
}

const hashOf = (fragment: string) => fragment && `#${fragment}`;

/** A layout's page in a library, relative to any page of the server. */
export const layoutAddress = (id: string, fragment = ""): string =>
  `./?layout=${encodeURIComponent(id)}${hashOf(fragment)}`;

export const withFragment = (fragment: string): string =>
  `${location.origin}${location.pathname}${location.search}${hashOf(fragment)}`;

const isCode = (part: string) => /code=/i.test(part) && !/^(top|hide|glob)=/.test(part);
const withoutCode = (fragment: string) =>
  partsOf(fragment)
    .filter((part) => !isCode(part))
    .join("&");
const withCode = (fragment: string, code?: string) => [code && `code=${code}`, fragment].filter(Boolean).join("&");

/** Takes the link's code out of the address, so that it reaches no bookmark, history entry or shared screen. */
export function takeCode(): string | undefined {
  const codes = partsOf(location.hash).filter(isCode);
  if (!codes.length) return undefined;
  history.replaceState(null, "", withFragment(withoutCode(location.hash)));
  return findCode(codes.join("&"));
}

/** A link as it was pasted. A page on a home screen has no address bar to paste it into. */
export interface PastedLink {
  /** It names another layout than this page's. */
  readonly elsewhere: boolean;
  readonly open: (code?: string) => void;
}

/** Nothing unless the text holds a link that names a view or a layout. */
export function pastedLink(text: string): PastedLink | undefined {
  const [, search = "", hash = ""] = /https?:\/\/[^\s#?]*(\?[^\s#]*)?(?:#(\S+))?/i.exec(text) ?? [];
  const [id, fragment] = [layoutIn(search), withoutCode(hash)];
  if (id && id !== layoutIn(location.search)) {
    return { elsewhere: true, open: (code) => location.assign(layoutAddress(id, withCode(fragment, code))) };
  }
  return fragment ? { elsewhere: false, open: () => location.replace(withFragment(fragment)) } : undefined;
}

/** Lets the proxy send the user to its sign-in page and back. `code` is one that could not be traded. */
export function signInAgain(code?: string): void {
  tabStore.set(SIGN_IN_KEY, `${layoutIn(location.search)}#${withCode(location.hash.slice(1), code)}`);
  location.reload();
}

/** Puts back the fragment, which a sign-in's forms drop. Call it before anything reads the address. */
export function resumeAfterSignIn(): void {
  const kept = tabStore.get(SIGN_IN_KEY);
  tabStore.remove(SIGN_IN_KEY);
  const start = `${layoutIn(location.search)}#`;
  if (!kept?.startsWith(start)) return;
  const fragment = kept.slice(start.length);
  if (!location.hash || withoutCode(location.hash) === withoutCode(fragment))
    history.replaceState(null, "", withFragment(fragment));
}

/** A cache that keeps serving the old page must not make it reload for ever. */
export function reloadOnce(): void {
  if (Date.now() - Number(tabStore.get("reloaded") ?? 0) < MIN_MS_BETWEEN_RELOADS) return;
  tabStore.set("reloaded", String(Date.now()));
  location.reload();
}
