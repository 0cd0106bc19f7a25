import { signal } from "@preact/signals";
import type { Grip, Helm } from "../gestures/pointer_tracker";
import { clamp, toLayout, type Point } from "../view/camera";
import { COAST_MS, STEP_MS } from "../view/camera_rig";
import { axesOf, plus3, RADIANS_PER_DEG, type Angles, type Xyz } from "../view/eye";
import { anchored, cameraOf, dollied, orbited, slid, type Stance } from "../view/stance";
import type { Viewer } from "../viewer";
import { probeOf } from "./probe";

const DEG_PER_CSS_PX = 0.3;
/** Fingers that pan or pinch always twist a little. */
const TWIST_THRESHOLD_DEG = 10;
/** A thrown orbit goes on for less than a pan, or the chip would spin away. */
const ORBIT_THROW = 0.35;

/** What the view turns about, while it does. */
export const shownPivot = signal<Xyz | undefined>(undefined);

/**
 * Steers the camera by pointers: in 2D as the rig does, and in 3D about the point under them. A gesture starts on a
 * guess at that point, and takes the server's when it comes. Each move builds on the last, so nothing jumps.
 */
export class Orbiter implements Helm {
  private pivot: { point: Xyz; onChip: boolean; shown: number } | undefined;
  private gesture: { pans: boolean; twistDeg: number } | undefined;

  constructor(private readonly viewer: Viewer) {}

  get coasting(): boolean {
    return this.rig.coasting;
  }

  grab(): void {
    this.rig.grab();
  }

  drag(byPx: Point, factor: number, aboutPx: Point, grip: Grip): void {
    const { rig } = this;
    let { stance } = rig;
    if (!stance) {
      rig.drag(byPx, factor, aboutPx);
      return;
    }
    if (!this.gesture || (grip.pans && !this.gesture.pans)) {
      this.choosePivot(stance, { x: aboutPx.x - byPx.x, y: aboutPx.y - byPx.y });
      this.gesture = { pans: grip.pans, twistDeg: 0 };
    }
    const { gesture } = this;
    const pivot = this.pivotFor(stance, gesture.pans);
    if (gesture.pans) {
      stance = this.nearer(slid(stance, rig.size, pivot, byPx), pivot, factor);
      const twistDeg = (grip.twistRad / RADIANS_PER_DEG) * Math.sign(axesOf(stance).back.z);
      if (Math.abs(gesture.twistDeg) < TWIST_THRESHOLD_DEG) gesture.twistDeg += twistDeg;
      else stance = orbited(stance, pivot, { tiltDeg: 0, turnDeg: twistDeg });
    } else stance = orbited(stance, pivot, this.anglesFor(byPx));
    shownPivot.value = gesture.pans ? undefined : pivot;
    rig.hold(anchored(stance, rig.size, pivot));
  }

  release(velocityPxPerMs: Point): void {
    const { rig, gesture } = this;
    const { stance, size } = rig;
    this.gesture = shownPivot.value = undefined;
    rig.release(stance ? { x: 0, y: 0 } : velocityPxPerMs);
    if (!stance || !gesture || !rig.animated || !(velocityPxPerMs.x || velocityPxPerMs.y)) return;
    const pivot = this.pivotFor(stance, gesture.pans);
    const path = (part: number) => {
      const throwMs = (part * (gesture.pans ? 1 : ORBIT_THROW) * COAST_MS) / 3;
      const turn = this.anglesFor({ x: velocityPxPerMs.x * throwMs, y: 0 });
      if (!gesture.pans) return anchored(orbited(stance, pivot, turn), size, pivot);
      // At its first speed over the chip: kept up with the screen, a throw towards the horizon would run away.
      const first = slid(stance, size, pivot, velocityPxPerMs);
      return { ...stance, ...plus3(stance, plus3(first, stance, -1), throwMs) };
    };
    rig.fly(path(1), COAST_MS, path);
  }

  stepZoom(factor: number, aboutPx: Point, durationMs = STEP_MS): void {
    const { rig } = this;
    const { stance } = rig;
    if (!stance) {
      rig.stepZoom(factor, aboutPx, durationMs);
      return;
    }
    this.choosePivot(stance, aboutPx);
    const pivot = this.pivotFor(stance, true);
    // Steps add up, as in 2D.
    const owed = stance.dbuPerPx / rig.destination.dbuPerPx;
    const from = anchored(stance, rig.size, pivot);
    const path = (part: number) => this.nearer(from, pivot, (owed * factor) ** part);
    rig.fly(path(1), durationMs, path);
  }

  private get rig() {
    return this.viewer.viewport.rig;
  }

  private nearer(stance: Stance, pivot: Xyz, factor: number): Stance {
    return dollied(stance, pivot, stance.dbuPerPx / this.rig.allowed(stance.dbuPerPx / factor));
  }

  private anglesFor({ x, y }: Point): Angles {
    const degPerPx = DEG_PER_CSS_PX / this.viewer.viewport.density.peek();
    return { turnDeg: x * degPerPx, tiltDeg: -y * degPerPx };
  }

  /** An orbit that starts beside the chip goes round the middle of the screen. */
  private pivotFor({ x, y, z }: Stance, underPointer: boolean): Xyz {
    return this.pivot && (underPointer || this.pivot.onChip) ? this.pivot.point : { x, y, z };
  }

  private choosePivot(stance: Stance, atPx: Point): void {
    const { viewer, rig } = this;
    const [probe, shown] = [probeOf(viewer), viewer.shown.peek()];
    const known = probe.known(atPx);
    if (known) this.pivot = { point: known, onChip: true, shown };
    if (this.pivot?.shown === shown && probe.isAt(this.pivot.point, atPx)) return;

    const { bottom, top } = rig.spanOf(stance.staging);
    const camera = cameraOf(stance, rig.size, clamp(stance.z, bottom, top));
    const { x, y, z = stance.z } = toLayout(camera, atPx);
    const chip = viewer.layout.peek()?.top?.boundsDbu;
    const onChip = chip !== undefined && x >= chip.x0 && x <= chip.x1 && y >= chip.y0 && y <= chip.y1;
    const guess = (this.pivot = { point: { x, y, z }, onChip, shown });
    probe.ask(camera, atPx).then(
      (hit) => {
        if (hit && this.pivot === guess) this.pivot = { point: hit, onChip: true, shown };
      },
      () => undefined, // The guess serves.
    );
  }
}
