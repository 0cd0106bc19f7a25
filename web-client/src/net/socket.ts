import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { ClientMessageSchema, ServerMessageSchema, type ServerMessage } from "../generated/diecast_pb";

export type Outgoing = NonNullable<MessageInitShape<typeof ClientMessageSchema>["body"]>;
export type Incoming = ServerMessage["body"];

export interface SocketEvents {
  onOpen(): void;
  onMessage(message: Incoming, sizeBytes: number): void;
  /** Each second for which a ping goes unanswered. */
  onSilence(): void;
  /** Once, and last. `code` is 0 if this side gave up. */
  onClose(code: number, reason: string): void;
}

const SILENCE_BEFORE_PING_MS = 2_000;
const SILENCE_AFTER_PING_S = 10;

/**
 * One WebSocket. After sleep or a change of network a browser may take minutes to notice that it is dead, so this
 * gives up on a server that owes an answer and ignores a ping. While nothing is owed no timer runs, unless `watchful`.
 */
export class Socket {
  private readonly socket: WebSocket;
  private deadline: ReturnType<typeof setTimeout> | undefined;
  private silentS = 0;

  /** `watchful`: a server that dies is to be noticed at rest too, since another will take over. */
  constructor(
    path: string,
    private readonly events: SocketEvents,
    watchful: () => boolean,
  ) {
    const url = new URL(path, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.socket = new WebSocket(url);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => events.onOpen();
    this.socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      this.stopWaiting();
      if (watchful()) this.expectAnswer();
      events.onMessage(fromBinary(ServerMessageSchema, new Uint8Array(data)).body, data.byteLength);
    };
    this.socket.onclose = ({ code, reason }) => this.end(code, reason);
    this.expectAnswer();
  }

  get isSilent(): boolean {
    return this.silentS > 0;
  }

  send(body: Outgoing): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    this.socket.send(toBinary(ClientMessageSchema, create(ClientMessageSchema, { body })));
  }

  ping(): void {
    this.send({ case: "ping", value: { clientTimeMs: performance.now() } });
  }

  expectAnswer(): void {
    this.deadline ??= setTimeout(() => {
      this.ping();
      this.deadline = setInterval(() => {
        if (++this.silentS < SILENCE_AFTER_PING_S) this.events.onSilence();
        else this.abandon("");
      }, 1000);
    }, SILENCE_BEFORE_PING_MS);
  }

  /** Ends the connection as if it had broken. */
  abandon(reason: string): void {
    this.end(0, reason);
  }

  /** No event follows. */
  close(): void {
    this.stopWaiting();
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private end(code: number, reason: string): void {
    this.close();
    this.events.onClose(code, reason);
  }

  private stopWaiting(): void {
    clearTimeout(this.deadline);
    this.deadline = undefined;
    this.silentS = 0;
  }
}
