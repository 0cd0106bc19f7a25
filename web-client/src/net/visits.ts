// What the library's page and the layouts' pages remember of each other.

import { browserStore, tabStore } from "../storage";

const OPENED_KEY = "opened.1";
const PLACE_KEY = "library.1";
const MAX_OPENED = 24;

/** The ids of the layouts that this browser has opened, latest first. */
export const openedLayouts = (): string[] => browserStore.get(OPENED_KEY)?.split(" ") ?? [];

export function noteOpened(id: string): void {
  const ids = new Set([id, ...openedLayouts()]);
  browserStore.set(OPENED_KEY, [...ids].slice(0, MAX_OPENED).join(" "));
}

/** Where this tab last was in the library. */
export interface Place {
  readonly fragment: string;
  /** How many cards were scrolled past, so that it holds in a window of another width. */
  readonly passed: number;
}

export function keepPlace({ fragment, passed }: Place): void {
  tabStore.set(PLACE_KEY, `${passed}#${fragment}`);
}

export function keptPlace(): Place {
  const [passed = "", fragment = ""] = tabStore.get(PLACE_KEY)?.split("#") ?? [];
  return { fragment, passed: Number(passed) || 0 };
}

export function libraryAddress(): string {
  const { fragment } = keptPlace();
  return fragment ? `./#${fragment}` : "./";
}
