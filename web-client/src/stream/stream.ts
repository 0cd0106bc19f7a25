import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Complete, Frame, Piece } from "../generated/diecast_pb";
import type { ShowSchema } from "../generated/show_pb";
import type { Incoming, Socket } from "../net/socket";
import type { DecodedImage } from "../picture/compositor";
import type { PictureStack } from "../picture/picture_stack";
import { sameCamera, snapped, type Camera, type Size } from "../view/camera";
import { cameraMessage } from "./camera_matrices";
import type { DecoderChoice } from "./decoder_choice";
import { decodeImage } from "./images";
import type { Statistics } from "./statistics";
import { Video } from "./video";

/** What outlives a connection. */
export interface StreamParts {
  readonly pictures: PictureStack;
  readonly choice: DecoderChoice;
  readonly statistics: Statistics;
  /** `exact` may have become true. */
  readonly onComplete: () => void;
  /** An image could not be decoded, and the server will not send it again on this connection. */
  readonly onBroken: () => void;
}

/** The pictures of one connection: says what to draw, and decodes and acknowledges what comes back. */
export class Stream {
  private readonly video: Video;
  /** Images decode side by side and are applied in order. Patches have their own line, not to wait behind pieces. */
  private readonly lines = { pieces: Promise.resolve(), patches: Promise.resolve() };
  private sent: { camera: Camera; size: Size; moving: boolean } | undefined;
  /** The camera has moved on since. */
  private behind = false;
  private sequence = 0;
  private generation = 0;
  private complete: Complete | undefined;
  private acknowledged = 0;
  private closed = false;

  constructor(
    private readonly socket: Socket,
    private readonly parts: StreamParts,
  ) {
    this.video = new Video(parts.choice, {
      onPicture: (frame, image) => parts.pictures.setVideoFrame(frame, image),
      onNeedKeyFrame: () => this.askForKeyFrame(),
    });
  }

  /** Whether lossless pieces cover the last camera, with the last layers. */
  get exact(): boolean {
    const { complete } = this;
    return !this.behind && complete?.cameraSequence === this.sequence && complete.generation === this.generation;
  }

  show(value: MessageInitShape<typeof ShowSchema> & { generation: number }): void {
    this.generation = value.generation;
    this.socket.send({ case: "show", value });
    this.socket.expectAnswer();
  }

  /**
   * Sends nothing if nothing has changed, or before the first `show`. A follower's frames are those of the leader's
   * camera, so of a move that is `steered` by one, only the start and the end are sent.
   */
  look(exactCamera: Camera, size: Size, moving: boolean, steered = false): void {
    const camera = snapped(exactCamera);
    const { sent } = this;
    const alike = sent?.size === size && sent.moving === moving;
    if (!this.generation || (alike && sameCamera(sent.camera, camera))) return;
    this.behind = alike && moving && steered;
    if (this.behind) return;
    this.sent = { camera, size, moving };
    const value = { sequence: ++this.sequence, ...cameraMessage(camera, size), moving };
    this.socket.send({ case: "camera", value });
    this.socket.expectAnswer();
  }

  setHidden(hidden: boolean): void {
    this.socket.send({ case: "visibility", value: { hidden } });
    if (hidden) this.video.close();
  }

  askForKeyFrame(): void {
    this.socket.send({ case: "decoder", value: this.parts.choice.offer });
  }

  ping(): void {
    this.socket.ping();
    this.socket.expectAnswer();
  }

  receive(message: Incoming): void {
    if (message.case === "frame") this.receiveFrame(message.value);
    else if (message.case === "piece") this.receivePiece(message.value);
    else if (message.case === "complete") this.receiveComplete(message.value);
    else if (message.case === "pong") this.parts.statistics.ponged(performance.now() - message.value.clientTimeMs);
  }

  close(): void {
    this.closed = true;
    this.video.close();
  }

  private receiveFrame(frame: Frame): void {
    const arrivedMs = performance.now();
    const decoder = !frame.h264.length ? "Images" : this.parts.choice.software ? "H.264, software" : "H.264";
    const done = (shown: boolean) => {
      if (shown) this.parts.statistics.shown(frame, decoder, performance.now() - arrivedMs);
      this.acknowledge(frame.id, arrivedMs);
    };
    if (frame.h264.length) {
      this.video.decode(frame, done);
      return;
    }
    this.video.close();
    const decoding = frame.patches.map(async ({ x, y, jpeg }) => ({
      x,
      y,
      image: await decodeImage(jpeg, "image/jpeg"),
    }));
    this.inTurn("patches", decoding, (patches) => {
      this.parts.pictures.patchFrame(frame, patches);
      done(true);
    });
  }

  private receivePiece(piece: Piece): void {
    const arrivedMs = performance.now();
    const decoding = decodeImage(piece.image, piece.mediaType).then((image) => ({ image }));
    this.inTurn("pieces", [decoding], (decoded) => {
      for (const { image } of decoded) this.parts.pictures.addPiece(piece, image);
      this.acknowledge(piece.id, arrivedMs);
    });
  }

  private receiveComplete(complete: Complete): void {
    this.inTurn("pieces", [], () => {
      this.complete = complete;
      this.parts.onComplete();
    });
  }

  private inTurn<T extends { image: DecodedImage }>(
    line: keyof Stream["lines"],
    decoding: Promise<T>[],
    apply: (decoded: T[]) => void,
  ): void {
    this.lines[line] = Promise.all([Promise.all(decoding), this.lines[line]])
      .then(([decoded]) => {
        if (!this.closed) apply(decoded);
        for (const { image } of decoded) image.close();
      })
      .catch((error: unknown) => {
        reportError(error);
        if (!this.closed) this.parts.onBroken();
      });
  }

  private acknowledge(id: number, arrivedMs: number): void {
    if (id <= this.acknowledged) return;
    this.acknowledged = id;
    this.socket.send({ case: "ack", value: { id, heldMs: performance.now() - arrivedMs } });
  }
}
