import { batch, computed, effect, signal } from "@preact/signals";
import type { LayoutList_Entry as Entry } from "../generated/library_pb";
import { ADDRESS_DELAY_MS, layoutAddress, takeCode, withFragment } from "../net/location";
import type { Notice } from "../notice";
import type { OpenDialog } from "../workbench";
import { EVERYTHING, find, ORDERS, wordsOf, type Query } from "./finding";
import { folderTree } from "./folders";
import { Listing } from "./listing";
import { queryToText, readQuery } from "./query_text";
import { Uploads } from "./uploads";
import { keepPlace, keptPlace, openedLayouts } from "../net/visits";

/** What the parts of the library's page have in common. The address holds the search. */
export class Library {
  readonly listing = new Listing();
  readonly uploads = new Uploads(this.listing);
  readonly dialog = signal<OpenDialog | undefined>(undefined);
  readonly notice = signal<Notice | undefined>(undefined);

  readonly query = signal(EVERYTHING);
  /** A link's view, which goes with whichever layout is opened. */
  readonly carried = signal("");
  readonly opened = signal(openedLayouts());
  /** Setting it gives the search field the keyboard. */
  readonly focusSearch = signal(false);

  readonly layouts = computed(() => this.listing.list.value?.layouts ?? []);
  readonly folders = computed(() => folderTree(this.layouts.value));
  readonly words = computed(() => wordsOf(this.query.value.text));
  private readonly order = computed(() => this.query.value.order);
  private readonly ordered = computed(() => [...this.layouts.value].sort(ORDERS[this.order.value].compare));
  readonly found = computed(() => find(this.ordered.value, this.query.value, this.opened.value));

  private addressTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    this.listing.connect(takeCode());
    this.readAddress();
    addEventListener("hashchange", () => {
      const code = takeCode();
      if (code !== undefined) this.listing.connect(code);
      this.readAddress();
    });
    // Back must find the search that a card was chosen from, however quickly.
    addEventListener("click", () => this.writeAddress(), { capture: true });
    for (const type of ["pageshow", "storage"]) addEventListener(type, () => (this.opened.value = openedLayouts()));

    effect(() => this.openWhatTheLinkMeans());
    effect(() => {
      const text = this.listing.access.bypassed.value;
      if (text) this.notice.value = { text, tone: "warning" };
    });
  }

  /** A change of folder or shelf is a step that Back undoes. */
  ask(change: Partial<Query>): void {
    const before = this.query.value;
    const query = { ...before, ...change };
    const isStep = query.folder !== before.folder || query.shelf !== before.shelf;
    if (isStep) this.writeAddress();
    this.query.value = query;
    if (isStep) history.pushState(null, "", this.address);
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
  }

  addressOf({ id }: Pick<Entry, "id">): string {
    return layoutAddress(id, this.carried.value);
  }

  open(entry: Entry): void {
    this.writeAddress();
    open(this.addressOf(entry), this.uploads.busy.value ? "_blank" : "_self");
  }

  /** How many cards this tab had scrolled past, if it was last at this same search. */
  get passed(): number {
    const { fragment, passed } = keptPlace();
    return fragment === queryToText(this.query.peek()) ? passed : 0;
  }

  set passed(passed: number) {
    keepPlace({ fragment: queryToText(this.query.peek()), passed });
  }

  dropCarried(): void {
    this.carried.value = "";
    this.writeAddress();
  }

  private get address(): string {
    return withFragment([queryToText(this.query.value), this.carried.value].filter(Boolean).join("&"));
  }

  private readAddress(): void {
    clearTimeout(this.addressTimer);
    const { query, rest } = readQuery(location.hash);
    batch(() => {
      this.query.value = query;
      this.carried.value = rest;
    });
  }

  private writeAddress(): void {
    if (this.address !== location.href) history.replaceState(null, "", this.address);
  }

  /** A link that was made while the server showed one file names no layout, but it may leave no doubt. */
  private openWhatTheLinkMeans(): void {
    const [only, another] = this.layouts.value;
    if (this.carried.value && only && !another) location.replace(this.addressOf(only));
  }
}
