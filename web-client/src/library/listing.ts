import { batch, signal } from "@preact/signals";
import type { LayoutList } from "../generated/library_pb";
import { Access } from "../net/access";
import { reloadOnce } from "../net/location";
import { standingAfter, waitsForUser, type Line, type Standing } from "../net/standing";
import { ListReader } from "./list_reader";

const POLL_MS = 3000;
const NOT_MODIFIED = 304;

const thisMinute = () => Math.floor(Date.now() / 60_000) * 60;

/** The layouts that this browser may open, kept up to date while the page is visible. */
export class Listing implements Line {
  readonly access = new Access();
  readonly state = signal<Standing>({ kind: "connecting" });
  /** It stays while the server is away. */
  readonly list = signal<LayoutList | undefined>(undefined);
  /** Unix seconds, by the minute. */
  readonly now = signal(thisMinute());

  private readonly reader = new ListReader();
  private etag = "";
  private attempt = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    this.access.inLibrary.value = true;
    const wake = () => {
      if (!document.hidden) this.connect();
    };
    addEventListener("online", wake);
    document.addEventListener("visibilitychange", wake);
  }

  connect(code?: string): void {
    if (code !== undefined) this.access.offer(code);
    void this.refresh();
  }

  async refresh(): Promise<void> {
    clearTimeout(this.timer);
    const attempt = ++this.attempt;
    try {
      const headers = this.etag ? { "If-None-Match": this.etag } : undefined;
      const response = await this.access.list([NOT_MODIFIED], { headers });
      const bytes = new Uint8Array(await response.arrayBuffer());
      if (attempt !== this.attempt) return;
      if (response.status !== NOT_MODIFIED) this.take(this.reader.read(bytes), response.headers.get("ETag") ?? "");
      else if (this.state.value.kind !== "online") this.state.value = { kind: "online" };
    } catch (error) {
      if (attempt !== this.attempt) return;
      const state = (this.state.value = standingAfter(error));
      if (state.kind === "locked") [this.list.value, this.etag] = [undefined, ""];
    }
    this.now.value = thisMinute();
    if (!waitsForUser(this.state.value) && !document.hidden) this.timer = setTimeout(() => this.connect(), POLL_MS);
  }

  private take(list: LayoutList, etag: string): void {
    if (!list.library) reloadOnce(); // The server has been started again, with one file.
    this.etag = etag;
    batch(() => {
      this.list.value = list;
      this.state.value = { kind: "online" };
    });
  }
}
