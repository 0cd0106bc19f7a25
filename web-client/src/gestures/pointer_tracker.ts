import { sweepAt } from "../view/geometry";
import type { Point } from "../view/camera";

export interface PointerSample extends Point {
  readonly id: number;
  /** "mouse", "touch" or "pen". */
  readonly kind: string;
  readonly timeMs: number;
  readonly shift?: boolean;
  /** The middle or the right button is down. */
  readonly aside?: boolean;
}

/** What only a 3D camera cares about. */
export interface Grip {
  /** Several fingers, Shift, or another button than the first. */
  readonly pans: boolean;
  /** How far two fingers have turned about each other since the last report, anticlockwise. */
  readonly twistRad: number;
}

/** What pointers move. Positions are device pixels. */
export interface Helm {
  /** The picture is still sliding after a throw. */
  readonly coasting: boolean;
  grab(): void;
  drag(byPx: Point, factor: number, aboutPx: Point, grip: Grip): void;
  release(velocityPxPerMs: Point): void;
  stepZoom(factor: number, aboutPx: Point, durationMs?: number): void;
}

/** Fingers that pan together never keep their distance exactly, and any change of scale makes a pan cost far more. */
const PINCH_THRESHOLD = 1.08;
const VELOCITY_WINDOW_MS = 100;
/** A pointer that rested this long before it lifted was put down, not thrown. */
const REST_MS = 50;
const MIN_THROW_CSS_PX_PER_MS = 0.25;
const MAX_THROW_CSS_PX_PER_MS = 4;
const STILL: Point = { x: 0, y: 0 };

/** Turns pressed pointers of any kind and number into pans, pinches and throws. Positions are device pixels. */
export class PointerTracker {
  private readonly pointers = new Map<number, PointerSample>();
  /** Recent places of the pointers' centre, since their number last changed. */
  private trail: (Point & { timeMs: number })[] = [];
  /** The spread that the scale is in step with. */
  private spreadPx = 0;
  private wasBeyond = false;
  private pinching = false;

  constructor(
    private readonly rig: Pick<Helm, "drag" | "release">,
    private readonly density: () => number,
  ) {}

  get pressed(): boolean {
    return this.pointers.size > 0;
  }

  down(sample: PointerSample): void {
    this.pointers.set(sample.id, sample);
    this.regroup(sample.timeMs);
  }

  move(sample: PointerSample): void {
    const last = this.pointers.get(sample.id);
    if (!last || (last.x === sample.x && last.y === sample.y)) return;
    const before = this.centre();
    this.pointers.set(sample.id, sample);
    const centre = this.centre();
    this.trail = this.trail.filter(({ timeMs }) => sample.timeMs - timeMs <= VELOCITY_WINDOW_MS);
    this.trail.push({ ...centre, timeMs: sample.timeMs });
    const pans = this.pointers.size > 1 || sample.shift === true || sample.aside === true;
    const [other, third] = [...this.pointers.values()].filter(({ id }) => id !== sample.id);
    const twistRad = other && !third ? -sweepAt(other, last, sample) : 0;
    this.rig.drag({ x: centre.x - before.x, y: centre.y - before.y }, this.pinchFactor(), centre, { pans, twistRad });
  }

  up(sample: PointerSample): void {
    this.lift(sample, this.throwVelocity(sample.timeMs));
  }

  cancel(sample: PointerSample): void {
    this.lift(sample, STILL);
  }

  cancelAll(): void {
    for (const sample of [...this.pointers.values()]) this.cancel(sample);
  }

  private lift(sample: PointerSample, velocity: Point): void {
    if (!this.pointers.delete(sample.id)) return;
    if (this.pressed) {
      this.regroup(sample.timeMs);
      return;
    }
    this.rig.release(this.pinching ? STILL : velocity);
    this.pinching = false;
  }

  private regroup(timeMs: number): void {
    this.trail = [{ ...this.centre(), timeMs }];
    this.spreadPx = this.spread();
    this.wasBeyond = false;
  }

  private centre(): Point {
    const all = [...this.pointers.values()];
    return { x: mean(all.map(({ x }) => x)), y: mean(all.map(({ y }) => y)) };
  }

  private spread(): number {
    const centre = this.centre();
    return mean([...this.pointers.values()].map(({ x, y }) => Math.hypot(x - centre.x, y - centre.y)));
  }

  private pinchFactor(): number {
    const spreadPx = this.spread();
    if (spreadPx < 1 || this.spreadPx < 1) {
      this.spreadPx = spreadPx;
      return 1;
    }
    const factor = spreadPx / this.spreadPx;
    if (!this.pinching) {
      // Fingers are reported one by one, so a quick pan seems to pinch at every other report. A real one lasts.
      const beyond = Math.max(factor, 1 / factor) > PINCH_THRESHOLD;
      this.pinching = beyond && this.wasBeyond;
      this.wasBeyond = beyond;
      if (!this.pinching) return 1;
    }
    this.spreadPx = spreadPx;
    return factor;
  }

  private throwVelocity(nowMs: number): Point {
    const first = this.trail[0];
    const last = this.trail.at(-1);
    if (!first || !last || last.timeMs === first.timeMs || nowMs - last.timeMs > REST_MS) return STILL;
    const velocity = { x: (last.x - first.x) / (nowMs - first.timeMs), y: (last.y - first.y) / (nowMs - first.timeMs) };
    const speed = Math.hypot(velocity.x, velocity.y) / this.density();
    if (speed < MIN_THROW_CSS_PX_PER_MS) return STILL;
    const brake = Math.min(1, MAX_THROW_CSS_PX_PER_MS / speed);
    return { x: velocity.x * brake, y: velocity.y * brake };
  }
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
