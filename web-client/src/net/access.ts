import { fromBinary } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { LayoutListSchema } from "../generated/library_pb";
import { browserStore, tabStore } from "../storage";

const TIMEOUT_MS = 15_000;

/** The server answered, and will show this browser nothing. The message is empty if no link was tried. */
export class AccessDenied extends Error {
  /** `renewable`: the same link may open the layout again, if its owner wishes. */
  constructor(
    message: string,
    readonly renewable = false,
  ) {
    super(message);
  }
}

/** Finds the code in a link or on its own, however it was wrapped, quoted or capitalised on the way. */
export function findCode(text: string): string | undefined {
  return /(?:^|code(?:=|%3d))([0-9a-f]{32})/.exec(text.replace(/\s/g, "").toLowerCase())?.[1];
}

/** What opens a socket. */
export interface Entry {
  readonly credential: string;
  readonly layoutId: string;
}

/**
 * This browser's right to see the server's layout. It may hold several links, and own the layout too. Each tab keeps to
 * the link that it opened, so an owner can try one out beside their own view.
 */
export class Access {
  /** Why the last link was refused, when the browser got in without it. */
  readonly bypassed = signal("");

  private code: string | undefined;

  /** Empty for whatever gives most. */
  get linkId(): string {
    return tabStore.get("link") ?? "";
  }

  set linkId(id: string) {
    tabStore.set("link", id);
  }

  /** Takes a link's code, to be traded on the next `enter`. */
  offer(code: string): void {
    this.code = code;
  }

  /** Throws `AccessDenied`, or another error if the server cannot be reached. */
  async enter(): Promise<Entry> {
    const refusal = await this.trade();
    const credential = browserStore.get("credential");
    if (credential === undefined) throw new AccessDenied(refusal);
    // An old link is no obstacle to a browser that has been here before.
    const response = await request(`api/layouts?link=${encodeURIComponent(this.linkId)}`, [401, 403]);
    if (!response.ok) throw new AccessDenied(refusal || (await response.text()), response.status === 403);
    const [layout] = fromBinary(LayoutListSchema, new Uint8Array(await response.arrayBuffer())).layouts;
    if (!layout) throw new AccessDenied(refusal);
    this.bypassed.value = refusal;
    return { credential, layoutId: layout.id };
  }

  /** Returns why the code was refused, if it was. */
  private async trade(): Promise<string> {
    const code = this.code;
    if (code === undefined) return "";
    const response = await request("api/credential", [401], { method: "POST", body: code });
    const text = await response.text();
    if (this.code === code) this.code = undefined;
    if (!response.ok) return text;
    browserStore.set("credential", text);
    this.linkId = response.headers.get("Diecast-Link") ?? "";
    return "";
  }
}

/** The server, or a proxy before it, answered with an error. */
export class Refused extends Error {}

/** Returns a response that succeeded, or that is the server's own sentence with one of the `expected` statuses. */
async function request(path: string, expected: number[], init?: RequestInit): Promise<Response> {
  const credential = browserStore.get("credential");
  const headers: HeadersInit = credential === undefined ? {} : { Authorization: `Bearer ${credential}` };
  const response = await fetch(path, { ...init, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
  if (response.ok || (ours && expected.includes(response.status))) return response;
  throw new Refused(ours ? await response.text() : `The server answered with status ${response.status}.`);
}
