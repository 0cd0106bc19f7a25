import { fromBinary } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { LayoutListSchema } from "../generated/library_pb";
import { tabStore } from "../storage";
import { Refused, request, serverOf, storeCredential, storedCredential, withQuery, type RequestOptions } from "./http";
import { layoutAddress, layoutIn, reloadOnce, signInAgain } from "./location";

/** The server answered, and will show this browser nothing. The message is empty if no link was tried. */
export class AccessDenied extends Error {
  /**
   * "closed": the same link may open the layout again, if its owner wishes. "gone": the layout is not served, or not to
   * this browser, though others are.
   */
  constructor(
    message: string,
    readonly why: "unknown" | "closed" | "gone" = "unknown",
  ) {
    super(message);
  }
}

/** Of a server that takes its users from a proxy. */
export interface SignIn {
  /** Empty if the request did not come through the proxy. */
  readonly user: string;
  readonly name: string;
  /** How often a socket's lease must be renewed. */
  readonly renew_s: number;
  /** The address that ends the proxy's session, or empty. */
  readonly sign_out: string;
}

/** What opens a socket. */
export interface Entry {
  readonly credential: string;
  readonly layoutId: string;
  /** As from `serverOf`. */
  readonly server: string;
}

/** A single file's page has no layout in its address. */
const linkKey = (layoutId: string) => (layoutId ? `link.${layoutId}` : "link");

/**
 * This browser's right to see the server's layouts. It may hold several links to one, and a role of its own too. Each
 * tab keeps to the link that it opened, so an owner can try one out beside their own view.
 */
export class Access {
  /** Why the last link was refused, when the browser got in without it. */
  readonly bypassed = signal("");
  /** Absent on a server without sign-in, and until the server has said. */
  readonly signIn = signal<SignIn | undefined>(undefined);
  /** Absent until the server has said. */
  readonly signsIn = signal<boolean | undefined>(undefined);
  /** The layout that the address names. Empty on the library's page, and for a single file. */
  readonly named = layoutIn(location.search);
  readonly inLibrary = signal(this.named !== "");

  private code: string | undefined;
  private session: Promise<void> | undefined;
  private lastEntered = "";

  /** Empty for whatever gives most. */
  get linkId(): string {
    return tabStore.get(linkKey(this.named)) ?? "";
  }

  set linkId(id: string) {
    tabStore.set(linkKey(this.named), id);
  }

  /** Takes a link's code, to be traded before the next request. */
  offer(code: string): void {
    this.code = code;
  }

  readonly signInAgain = (): void => signInAgain(this.code);

  /** Throws as `list` does. */
  async enter(options: RequestOptions): Promise<Entry> {
    this.session = undefined;
    const response = await this.list([], options);
    const { layouts, library } = fromBinary(LayoutListSchema, new Uint8Array(await response.arrayBuffer()));
    if (library && !this.named) {
      // The server has been started again, as a library.
      if (this.lastEntered) location.replace(layoutAddress(this.lastEntered, location.hash.slice(1)));
      else reloadOnce();
      throw new Refused("The server now shows a library.");
    }
    this.inLibrary.value = library;
    const [layout] = layouts;
    if (!layout) throw new AccessDenied(this.bypassed.value);
    this.lastEntered = layout.id;
    return { credential: storedCredential(), layoutId: layout.id, server: serverOf(response) };
  }

  /** Asks for a `LayoutList`. Throws `AccessDenied`, or as `request` does. */
  async list(expected: readonly number[], options: RequestOptions): Promise<Response> {
    const session = (this.session ??= this.askSession().catch(() => (this.session = undefined)));
    const refusal = await this.trade();
    // An old link is no obstacle to a browser that has been here before.
    const path = withQuery("api/layouts", { layout: this.named, link: this.linkId });
    const response = await request(path, [401, 403, 404, ...expected], options);
    const { status } = response;
    if (status < 400) {
      this.bypassed.value = refusal;
      return response;
    }
    await session;
    this.session = undefined;
    const isStranger = status === 401 && !storedCredential() && !this.signIn.value;
    const message = refusal || (isStranger ? "" : await response.text());
    throw new AccessDenied(message, status === 403 ? "closed" : status === 404 ? "gone" : "unknown");
  }

  private async askSession(): Promise<undefined> {
    const session = (await (await request("api/session")).json()) as SignIn & { sign_in: boolean };
    this.signIn.value = session.sign_in ? session : undefined;
    this.signsIn.value = session.sign_in;
  }

  /** Returns why the code was refused, if it was. */
  private async trade(): Promise<string> {
    const code = this.code;
    if (code === undefined) return "";
    const response = await request("api/credential", [401], { method: "POST", body: code });
    const text = await response.text();
    if (this.code === code) this.code = undefined;
    if (!response.ok) return text;
    if (text) storeCredential(text); // With sign-in it is the user who holds the link.
    const layoutId = (this.inLibrary.value ? response.headers.get("Diecast-Layout") : null) ?? this.named;
    tabStore.set(linkKey(layoutId), response.headers.get("Diecast-Link") ?? "");
    if (layoutId !== this.named) location.replace(layoutAddress(layoutId, location.hash.slice(1)));
    return "";
  }
}
