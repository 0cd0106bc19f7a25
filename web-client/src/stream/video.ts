import type { Frame } from "../generated/diecast_pb";
import type { DecoderChoice } from "./decoder_choice";

export interface VideoEvents {
  /** `image` is closed afterwards. */
  onPicture(frame: Frame, image: VideoFrame): void;
  /** Nothing more can be shown until the server sends a key frame, in the way that the choice now says. */
  onNeedKeyFrame(): void;
}

/** Timestamps only tell frames apart; this spaces them as platform decoders expect. */
const FRAME_US = 16_000;

/** A WebCodecs H.264 decoder with a watchdog. The server's flow control bounds its queue. */
export class Video {
  private decoder: VideoDecoder | undefined;
  private configured = "";
  private pending: { frame: Frame; done: (shown: boolean) => void }[] = [];
  private watchdog: ReturnType<typeof setTimeout> | undefined;
  private keyFrameDue = true;

  constructor(
    private readonly choice: DecoderChoice,
    private readonly events: VideoEvents,
  ) {}

  /** Calls `done` once the frame is decoded or discarded. */
  decode(frame: Frame, done: (shown: boolean) => void): void {
    if (!this.choice.h264 || (!frame.key && !this.decoder)) {
      done(false);
      if (!this.keyFrameDue) this.askForKeyFrame();
      return;
    }
    this.pending.push({ frame, done });
    this.watchdog ??= setTimeout(() => this.fail(), this.choice.patienceMs);
    try {
      if (frame.key) this.configure(frame);
      const type = frame.key ? "key" : "delta";
      this.decoder?.decode(new EncodedVideoChunk({ type, timestamp: frame.id * FRAME_US, data: frame.h264 }));
    } catch {
      this.fail();
    }
  }

  /** Frees the decoder. The next key frame makes another. */
  close(): void {
    if (this.decoder?.state !== "closed") this.decoder?.close();
    this.decoder = undefined;
    this.configured = "";
    this.finish(this.pending.length);
  }

  private configure({ codec, window }: Frame): void {
    this.keyFrameDue = false;
    const config: VideoDecoderConfig = {
      codec,
      codedWidth: window?.width,
      codedHeight: window?.height,
      optimizeForLatency: true, // Else Chromium holds back a gesture's last frame.
      hardwareAcceleration: this.choice.software ? "prefer-software" : "no-preference",
    };
    if (JSON.stringify(config) === this.configured) return;
    this.configured = JSON.stringify(config);
    const decoder: VideoDecoder = (this.decoder ??= new VideoDecoder({
      output: (image) => {
        if (decoder === this.decoder) this.show(image);
        image.close();
      },
      error: () => {
        if (decoder === this.decoder) this.fail();
      },
    }));
    decoder.configure(config);
  }

  private show(image: VideoFrame): void {
    const index = this.pending.findIndex(({ frame }) => frame.id === Math.round(image.timestamp / FRAME_US));
    const decoded = this.pending[index];
    if (!decoded) return;
    try {
      this.events.onPicture(decoded.frame, image);
      this.finish(index + 1, decoded.frame);
    } catch {
      this.fail(); // A picture that the compositor will not take is as good as none.
    }
  }

  private finish(count: number, shown?: Frame): void {
    for (const { frame, done } of this.pending.splice(0, count)) done(frame === shown);
    clearTimeout(this.watchdog);
    this.watchdog = this.pending.length ? setTimeout(() => this.fail(), this.choice.patienceMs) : undefined;
  }

  private fail(): void {
    const window = this.pending[0]?.frame.window;
    this.close();
    // Browsers take back idle decoders. That is no fault, and a view at rest needs no other.
    if (!window) return;
    this.choice.failed(window.width * window.height);
    this.askForKeyFrame();
  }

  private askForKeyFrame(): void {
    this.keyFrameDue = true;
    this.events.onNeedKeyFrame();
  }
}
