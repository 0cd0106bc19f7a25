import { effect, untracked } from "@preact/signals";
import { Space as SpaceService } from "../generated/space_pb";
import { Latest } from "../ui/kit";
import { centreOf, clamp, isMirrored } from "../view/camera";
import { FIT_MS, STEP_MS } from "../view/camera_rig";
import { PLAIN_STAGING, type Angles, type Staging } from "../view/eye";
import { anchored, anglesOf, cameraOf, PERSPECTIVE, stanceOf, type Pose } from "../view/stance";
import type { Workbench } from "../workbench";
import { usableStaging } from "../views/portable_pose";
import { probeOf } from "../canvas/probe";

/** The angles that 3D starts at, from those of the 2D view. */
const LEAN: Angles = { tiltDeg: 55, turnDeg: 25 };
const CHANGE_MS = 650;

/** Going into 3D and back, and all that the controls change there. */
export class Space {
  /** As 3D was last left, but for its cuts, which were of some other place. */
  private last = { perspective: PERSPECTIVE, staging: PLAIN_STAGING };
  private steerings = 0;

  constructor(private readonly bench: Workbench) {
    const { calls, shown, viewport } = bench.viewer;
    const { rig, inSpace, stack } = viewport;
    rig.onSteer(() => ++this.steerings);
    const heights = new Latest(calls, (signal) =>
      inSpace.value && shown.value ? calls.call(SpaceService.method.heights, {}, { signal }) : undefined,
    );
    let known = false;
    effect(() => {
      const answer = heights.answer.value;
      untracked(() => {
        if (answer) stack.value = answer;
        if (answer && !known && rig.isFit)
          rig.restore(undefined, rig.destination.orientation, FIT_MS, rig.destinationPose);
        known = answer !== undefined;
        viewport.redraw();
      });
    });
    effect(() => {
      if (heights.failure.value) bench.warn(heights.failure.value);
    });
  }

  get pose(): Pose | undefined {
    return this.bench.viewer.viewport.pose.value;
  }

  toggle(): void {
    if (this.pose) this.leave();
    else this.enter();
  }

  /** Keeps the target. */
  look(change: Partial<Pick<Pose, "tiltDeg" | "turnDeg" | "perspective">>, durationMs = FIT_MS): void {
    const { pose } = this;
    if (pose)
      this.rig.setPose({ ...pose, ...change, tiltDeg: clamp(change.tiltDeg ?? pose.tiltDeg, 0, 180) }, durationMs);
  }

  orbitBy({ tiltDeg, turnDeg }: Angles): void {
    const { pose } = this;
    if (pose) this.look({ tiltDeg: pose.tiltDeg + tiltDeg, turnDeg: pose.turnDeg + turnDeg }, STEP_MS);
  }

  /** The target keeps its place in a stack that grows or shrinks. */
  restage(change: Partial<Staging>, durationMs = STEP_MS): void {
    const { pose, rig } = this;
    if (!pose) return;
    const staging = usableStaging({ ...pose.staging, ...change });
    const [was, will] = [rig.spanOf(pose.staging), rig.spanOf(staging)];
    const inside = clamp(pose.z, was.bottom, was.top);
    const part = (inside - was.bottom) / (was.top - was.bottom || 1);
    rig.setPose({ ...pose, staging, z: pose.z - inside + will.bottom + part * (will.top - will.bottom) }, durationMs);
  }

  private get rig() {
    return this.bench.viewer.viewport.rig;
  }

  private enter(): void {
    const { rig } = this;
    const { destination, size } = rig;
    const { bottom, top } = rig.spanOf(this.last.staging);
    const flat = { ...this.last, ...anglesOf(destination.orientation), z: (bottom + top) / 2 };
    const tiltDeg = isMirrored(destination.orientation) ? 180 - LEAN.tiltDeg : LEAN.tiltDeg;
    const pose = { ...flat, tiltDeg, turnDeg: flat.turnDeg + LEAN.turnDeg };
    rig.setPose(pose, CHANGE_MS);
    if (rig.isFit) return;

    // Whatever was in the middle of the screen stays there, however high it turns out to lie.
    const { steerings } = this;
    const straight = cameraOf(stanceOf(destination, { ...flat, perspective: 0 }, size), size);
    probeOf(this.bench.viewer)
      .ask(straight, centreOf(size))
      .then((hit) => {
        if (hit && steerings === this.steerings) rig.setPose({ ...pose, z: hit.z }, CHANGE_MS);
      }, this.bench.report);
  }

  private leave(): void {
    const { rig } = this;
    const { stance } = rig;
    if (!stance) return;
    const { perspective, staging } = stance;
    this.last = {
      perspective: perspective && PERSPECTIVE,
      staging: { ...staging, clip: undefined, cutBottom: 0, cutTop: 0 },
    };
    const { bottom, top } = rig.spanOf(staging);
    const z = clamp(stance.z, bottom, top);
    if (z !== stance.z && !rig.isFit) rig.fly(anchored(stance, rig.size, { ...stance, z }), 0);
    rig.setPose(undefined, CHANGE_MS);
  }
}
