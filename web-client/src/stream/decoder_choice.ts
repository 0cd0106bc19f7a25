/** What Android promises to decode in hardware: 8,192 macroblocks. Then 720p, which any decoder takes. */
const SAFE_FRAME_PX = 8192 * 256;
const SMALL_FRAME_PX = 1280 * 720;
/** A decoder that has worked this long since a failure starts with a clean record. */
const FORGIVE_MS = 60_000;
const PATIENCE_MS = 2_000;

/**
 * How moving pictures are decoded. Browsers promise codecs that they cannot decode, so the trial is the stream's own
 * first key frame, at its real size. Each failure takes one step: a new decoder, a smaller frame, a software decoder,
 * a smaller frame again, and last images.
 */
export class DecoderChoice {
  h264 = "VideoDecoder" in globalThis;
  software = false;
  /** 0 leaves the size to the server. */
  maxFramePx = 0;

  private failures = 0;
  private lastFailureMs = -Infinity;

  /** What the server is told. */
  get offer(): { h264: boolean; maxFramePx: number } {
    return { h264: this.h264, maxFramePx: this.maxFramePx };
  }

  /** How long a frame may take to decode. It grows, so that a busy machine is not taken for a broken one. */
  get patienceMs(): number {
    return PATIENCE_MS * (1 + this.failures);
  }

  failed(framePx: number): void {
    const nowMs = performance.now();
    if (nowMs - this.lastFailureMs > FORGIVE_MS) this.failures = 0;
    this.lastFailureMs = nowMs;
    if (++this.failures === 1) return;
    const smallerPx = this.software ? SMALL_FRAME_PX : SAFE_FRAME_PX;
    if (framePx > smallerPx && this.maxFramePx !== smallerPx) this.maxFramePx = smallerPx;
    else if (!this.software) this.software = true;
    else {
      this.h264 = false;
      this.maxFramePx = 0;
    }
  }
}
