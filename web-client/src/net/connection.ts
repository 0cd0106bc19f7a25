import type { MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { CloseCode, Version, type DecoderSchema } from "../generated/diecast_pb";
import { clamp } from "../view/camera";
import { Access, type Entry } from "./access";
import { Refused, request, serverOf, withQuery } from "./http";
import { Lease } from "./lease";
import { reloadOnce } from "./location";
import { Socket, type Incoming, type SocketEvents } from "./socket";
import { standingAfter, waitsForUser, type Line, type Standing } from "./standing";

/** The life of one socket, from its opening. */
export interface Conversation {
  onMessage(message: Incoming, sizeBytes: number): void;
  onClose(): void;
}

type Begin = (socket: Socket, layoutId: string) => Conversation;

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4_000;
/** A connection that ends sooner does not end an outage. */
const STABLE_MS = 5_000;
const FIRST_TIMEOUT_MS = 2_000;
const LAST_TIMEOUT_MS = 15_000;

/** A proxy takes a second or two to find another server, so the waits grow only with the length of the outage. */
const retryWaitMs = (outageMs: number): number =>
  clamp(outageMs / 8, FIRST_RETRY_MS, LAST_RETRY_MS) * (0.75 + Math.random() / 2);

const SOCKET_BLOCKED =
  "The server answers, but its WebSocket does not open. A proxy in between must pass WebSocket upgrades" +
  (location.protocol === "https:"
    ? ", and an older iPad or iPhone must have the server's certificate installed."
    : ".");

/** Keeps a socket open to the server for as long as this browser is let in. */
export class Connection implements Line {
  readonly state = signal<Standing>({ kind: "connecting" });
  readonly access = new Access();

  private socket: Socket | undefined;
  private lease: Lease | undefined;
  private conversation: Conversation | undefined;
  private begin: Begin | undefined;
  /** What has happened before `attend`. */
  private readonly backlog: ((begin: Begin) => void)[] = [];
  private attempt = 0;
  private outageSinceMs: number | undefined;
  private retryTimer: ReturnType<typeof setTimeout> | undefined;
  private socketsRefused = 0;

  constructor(private readonly decoder: { readonly offer: MessageInitShape<typeof DecoderSchema> }) {
    addEventListener("online", () => this.wake());
    document.addEventListener("visibilitychange", () => this.wake());
    // A page that the browser keeps for its Back button would keep its seat, and its layout in memory.
    addEventListener("pagehide", ({ persisted }) => {
      if (!persisted) return;
      this.attempt++;
      this.hangUp();
    });
    addEventListener("pageshow", ({ persisted }) => {
      if (persisted) this.connect();
    });
  }

  /** `begin` is given each socket, with all that it has said, even one that opened or ended before this call. */
  attend(begin: Begin): void {
    this.begin = begin;
    for (const step of this.backlog.splice(0)) step(begin);
  }

  connect(code?: string): void {
    if (code !== undefined) this.access.offer(code);
    this.hangUp();
    if (this.state.value.kind === "failed") this.state.value = { kind: "connecting" };
    const attempt = ++this.attempt;
    // A proxy may hand the first requests of an outage to the dead server.
    const outageMs = performance.now() - (this.outageSinceMs ?? -Infinity);
    const signal = AbortSignal.timeout(Math.round(Math.min(FIRST_TIMEOUT_MS + outageMs, LAST_TIMEOUT_MS)));
    this.access.enter({ signal }).then(
      (entry) => {
        if (attempt === this.attempt) this.open(entry);
      },
      (error: unknown) => {
        if (attempt !== this.attempt) return;
        this.socketsRefused = 0;
        this.stand(standingAfter(error));
      },
    );
  }

  private open({ credential, layoutId, server }: Entry): void {
    let openedMs: number | undefined;
    const events: SocketEvents = {
      onOpen: () => {
        openedMs = performance.now();
        this.socketsRefused = 0;
        socket.send({ case: "hello", value: { version: Version.CURRENT, credential, decoder: this.decoder.offer } });
        this.onceAttended((begin) => (this.conversation = begin(socket, layoutId)));
      },
      onMessage: (message, sizeBytes) => {
        if (this.state.value.kind !== "online") this.state.value = { kind: "online" };
        this.onceAttended(() => this.conversation?.onMessage(message, sizeBytes));
      },
      onSilence: () => {
        void hasMoved(layoutId, server).then((moved) => {
          if (moved && this.socket === socket && socket.isSilent) socket.abandon("");
        });
      },
      onClose: (code, reason) => {
        if (openedMs === undefined) {
          this.stand({ kind: "offline", reason: ++this.socketsRefused > 1 ? SOCKET_BLOCKED : "" });
          return;
        }
        if (performance.now() - openedMs > STABLE_MS) this.outageSinceMs = undefined;
        if (code === (CloseCode.WRONG_VERSION as number)) reloadOnce();
        // A single file's server exits instead, and may be started again.
        const failed = code === (CloseCode.LOAD_FAILED as number) && this.access.inLibrary.value;
        // A withdrawn credential needs no case of its own: the next attempt finds that out.
        this.stand(failed ? { kind: "failed" } : { kind: "offline", reason });
      },
    };
    this.lease = new Lease(layoutId, this.access.signIn, (signedOut) =>
      signedOut ? this.stand({ kind: "signed-out" }) : socket.abandon(""),
    );
    const query = { layout: layoutId, link: this.access.linkId, lease: this.lease.id };
    const socket = new Socket(
      withQuery("socket", query),
      events,
      () => this.access.inLibrary.peek() && !document.hidden,
    );
    this.socket = socket;
  }

  /** Hangs up, and sees to the next attempt. */
  private stand(state: Standing): void {
    this.hangUp();
    this.state.value = state;
    if (waitsForUser(state) || document.hidden) return;
    const outageMs = performance.now() - (this.outageSinceMs ??= performance.now());
    const waitsForOwner = state.kind === "locked" && state.why === "closed";
    this.retryTimer = setTimeout(() => this.connect(), waitsForOwner ? LAST_RETRY_MS : retryWaitMs(outageMs));
  }

  private wake(): void {
    if (document.hidden) return;
    this.socket?.expectAnswer();
    if (this.conversation) void this.lease?.renew();
    if (!this.socket && !["connecting", "failed"].includes(this.state.value.kind)) this.connect();
  }

  private hangUp(): void {
    clearTimeout(this.retryTimer);
    this.socket?.close();
    this.lease?.end();
    this.onceAttended(() => {
      this.conversation?.onClose();
      this.conversation = undefined;
    });
    this.socket = this.lease = undefined;
  }

  private onceAttended(step: (begin: Begin) => void): void {
    if (this.begin) step(this.begin);
    else this.backlog.push(step);
  }
}

/** Whether a proxy now sends the layout to another server, or to none. Silence alone may be a slow link's. */
async function hasMoved(layoutId: string, server: string): Promise<boolean> {
  try {
    const signal = AbortSignal.timeout(FIRST_TIMEOUT_MS);
    return serverOf(await request(withQuery("healthz", { layout: layoutId }), [], { signal })) !== server;
  } catch (error) {
    return error instanceof Refused && !error.message;
  }
}
