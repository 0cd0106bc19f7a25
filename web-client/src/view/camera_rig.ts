import {
  between,
  centreOf,
  clamp,
  fitted,
  middleOf,
  mirrored,
  panned,
  pinned,
  rescaled,
  screenRect,
  snapped,
  toLayout,
  turnedBy,
  USUAL_FILL,
  visibleBox,
  type Box,
  type Camera,
  type Point,
  type Size,
} from "./camera";
import { axesOf, plus3, type Span, type Staging } from "./eye";
import { anglesOf, cameraOf, framing, planOf, stanceBetween, stanceOf, type Pose, type Stance } from "./stance";

export const STEP_MS = 180;
export const FIT_MS = 320;
export const COAST_MS = 900;
const REFRESH_MS = 16;

/** Inside the server's limits, with room for a viewport beside the layout. */
const MIN_DBU_PER_PX = 1 / 256;
const MAX_DBU_PER_PX = 1e11;
const MAX_WORLD_PX = 2 ** 41;
const MAX_ZOOM_OUT_FROM_FIT = 16;
/** On a small screen the controls may cover some of the layout, rather than leave it tiny. */
const LEAST_FILL = 0.8;
/** The layout's edge stays this part of the viewport away from leaving it. */
const KEEP_IN_VIEW = 0.05;
/** In 3D, how many viewports the target may stray from the layout, and from its stack. */
const STRAY_IN_SPACE = 2;

/** Without a pose it is in 2D. */
interface Place {
  readonly plan: Camera;
  readonly pose?: Pose | undefined;
}

interface Glide {
  readonly to: Place;
  /** Takes 0 to 1. */
  readonly at: (part: number) => Place;
  readonly durationMs: number;
  startMs?: number;
}

/**
 * The one camera of a page, and all the ways it moves. Lengths are device pixels. Fingers move it directly; steps,
 * fits and inertia are glides, which `advance` plays. `open`, `lookAt`, `resize`, `restore` and `follow` are the
 * page's own moves; all others are steering, done for the user.
 *
 * In 3D it still has a 2D camera, the plan, to which a pose is added. So whatever moves the plan works in both modes.
 */
export class CameraRig {
  /** False makes every glide a jump, and turns inertia off. */
  animated = true;
  /** How much of each edge the page's controls cover. The whole layout is fitted inside that. */
  coveredPx = 0;
  /** The heights of the layers on show, and the box that they are cut to. */
  spanOf: (staging: Staging) => Span & { readonly clip?: Box | undefined } = () => ({ bottom: 0, top: 0 });

  private bounds: Box = { x0: 0, y0: 0, x1: 1, y1: 1 };
  private sizePx: Size = { width: 1, height: 1 };
  private exact = fitted(this.bounds, this.sizePx, 0);
  private pose: Pose | undefined;
  private restingDbuPerPx = this.exact.dbuPerPx;
  private glide: Glide | undefined;
  private held = false;
  /** Somebody who is being followed is moving. */
  private led = false;
  private fit = true;
  /** Whether the user asked for the latest move. */
  private steered = false;
  private readonly steerListeners = new Set<() => void>();

  constructor(private readonly onChange: () => void) {}

  get size(): Size {
    return this.sizePx;
  }

  get moving(): boolean {
    return this.held || this.led || this.glide !== undefined;
  }

  /** Whether the view is the whole layout, untouched since. It then stays whole through a resize or a turn. */
  get isFit(): boolean {
    return this.fit;
  }

  get camera(): Camera {
    const { pose, sizePx } = this;
    return pose ? cameraOf(stanceOf(this.exact, pose, sizePx), sizePx, this.spanOf(pose.staging).top) : this.plan;
  }

  /** On whole pixels, except in the course of a zoom, which rounding would make shiver. */
  get plan(): Camera {
    return this.moving && this.exact.dbuPerPx !== this.restingDbuPerPx ? this.exact : snapped(this.exact);
  }

  /** Where a gesture in 3D starts from: here, but with the lens and the staging that a glide is on its way to. */
  get stance(): Stance | undefined {
    const coming = this.destinationPose;
    if (!coming) return undefined;
    const { perspective, staging } = coming;
    return stanceOf(this.exact, { ...(this.pose ?? coming), perspective, staging }, this.sizePx);
  }

  /** What the view will show once it rests. In 3D, what it would from straight above. */
  get boxDbu(): Box {
    return visibleBox(snapped(this.destination), this.sizePx);
  }

  /** Whether the picture is still sliding after a throw. */
  get coasting(): boolean {
    return this.glide?.durationMs === COAST_MS;
  }

  /** `listener` is called just before each move that the user asks for. Returns what stops the listening. */
  onSteer(listener: () => void): () => void {
    this.steerListeners.add(listener);
    return () => this.steerListeners.delete(listener);
  }

  /** Starts on the whole of a layout. */
  open(bounds: Box, orientation: number): void {
    const pose = this.destinationPose;
    const clip = JSON.stringify(bounds) === JSON.stringify(this.bounds) ? pose?.staging.clip : undefined;
    this.bounds = bounds;
    this.restore(undefined, orientation, 0, pose && { ...pose, staging: { ...pose.staging, clip } });
  }

  /** Fits `boxDbu` without a margin, so that the `boxDbu` of a view brings it back. Nothing means the whole layout. */
  restore(boxDbu: Box | undefined, orientation: number, durationMs = 0, pose?: Pose): void {
    const known = orientation & 7;
    this.steered = false;
    const to = boxDbu ? { plan: this.fitting(boxDbu, known, 1), pose } : this.whole(known, pose);
    this.goTo(to, known === this.exact.orientation ? durationMs : 0, !boxDbu);
  }

  /** Shows exactly somebody else's camera. `moving` holds until the next move of any kind. */
  follow(plan: Camera, moving: boolean, pose?: Pose): void {
    this.arrive({ plan, pose });
    this.led = moving;
    this.glide = undefined;
    this.fit = this.steered = false;
    this.onChange();
  }

  lookAt(centreDbu: Point, dbuPerPx: number): void {
    this.moveTo(pinned(centreDbu, centreOf(this.sizePx), this.allowed(dbuPerPx), this.exact.orientation), 0);
  }

  /** Keeps the centre. `densityChange` is the new pixel ratio over the old: things keep their size on the glass. */
  resize(sizePx: Size, densityChange = 1): void {
    const { dbuPerPx, orientation } = this.destination;
    const centreDbu = toLayout(this.destination, centreOf(this.sizePx));
    this.sizePx = sizePx;
    if (this.fit) this.open(this.bounds, orientation);
    else this.lookAt(centreDbu, dbuPerPx / densityChange);
  }

  showWhole(): void {
    this.steer();
    this.goTo(this.whole(this.exact.orientation, this.destinationPose), FIT_MS, true);
  }

  /** Glides until `boxDbu` fills the view. */
  showBox(boxDbu: Box, durationMs = FIT_MS): void {
    this.steer();
    const pose = this.destinationPose;
    // What is pointed out in 3D may be on any layer, so the whole stack comes into view there.
    if (pose) this.goTo(this.framed(boxDbu, this.exact.orientation, pose), durationMs);
    else this.moveTo(this.fitting(boxDbu, this.exact.orientation), durationMs);
  }

  centreOn(pointDbu: Point, durationMs = STEP_MS): void {
    this.steer();
    const { dbuPerPx, orientation } = this.destination;
    this.moveTo(pinned(pointDbu, centreOf(this.sizePx), dbuPerPx, orientation), durationMs);
  }

  /** Changes the pose, keeping the plan. Nothing goes back to 2D. A view of the whole layout stays whole. */
  setPose(pose: Pose | undefined, durationMs = FIT_MS): void {
    this.steer();
    const to = this.fit ? this.whole(this.exact.orientation, pose) : { plan: this.destination, pose };
    this.goTo(to, durationMs, this.fit);
  }

  /** Glides to a stance, by way of `path` if there is one, which takes 0 to 1. */
  fly(to: Stance, durationMs: number, path?: (part: number) => Stance): void {
    this.steer();
    this.goTo(this.placeOf(to), durationMs, false, path && ((part) => this.keptInView(this.placeOf(path(part)))));
  }

  /** Moves to a stance at once, and counts as moving until `release`. */
  hold(stance: Stance): void {
    this.steer();
    this.held = true;
    this.goTo(this.placeOf(stance), 0);
  }

  /** Turns anticlockwise about the centre. */
  turnBy(quarters: number): void {
    const pose = this.destinationPose;
    if (pose) this.setPose({ ...pose, turnDeg: pose.turnDeg + 90 * quarters });
    else this.reorient(turnedBy(this.exact.orientation, quarters));
  }

  /** Swaps left and right, as the chip looks from its back. */
  mirror(): void {
    this.reorient(mirrored(this.exact.orientation));
  }

  /** Steps add up: each starts from where the last will end. */
  stepPan(byPx: Point, durationMs = STEP_MS): void {
    const pose = this.destinationPose;
    if (pose) {
      const from = stanceOf(this.destination, pose, this.sizePx);
      const { right, ahead, back } = axesOf(pose);
      const aside = plus3(from, right, -byPx.x * from.dbuPerPx);
      this.centreOn(plus3(aside, ahead, (back.z < 0 ? -byPx.y : byPx.y) * from.dbuPerPx), durationMs);
      return;
    }
    this.steer();
    this.moveTo(panned(this.destination, byPx), durationMs);
  }

  stepZoom(factor: number, aboutPx = centreOf(this.sizePx), durationMs = STEP_MS): void {
    this.steer();
    const { dbuPerPx } = this.destination;
    // A pan in progress stops here, or what is under the pointer would slide away from it.
    this.moveTo(rescaled(this.exact, this.allowed(dbuPerPx / factor), aboutPx), durationMs);
  }

  /** A finger lands: what the user set gliding stops under it. */
  grab(): void {
    if (this.glide && this.steered) this.goTo({ plan: this.exact, pose: this.stance }, 0);
  }

  /** Pans by `byPx`, then enlarges by `factor` about `aboutPx`. */
  drag(byPx: Point, factor: number, aboutPx: Point): void {
    this.steer();
    this.held = true;
    const moved = panned(this.exact, byPx);
    this.moveTo(factor === 1 ? moved : rescaled(moved, this.allowed(moved.dbuPerPx / factor), aboutPx), 0);
  }

  release(velocityPxPerMs: Point): void {
    if (!this.held) return;
    this.held = false;
    this.restingDbuPerPx = this.exact.dbuPerPx;
    const coasts = this.animated && (velocityPxPerMs.x !== 0 || velocityPxPerMs.y !== 0);
    // The easing starts at three times its mean speed, so this leaves at the speed of the finger.
    if (coasts)
      this.stepPan({ x: (velocityPxPerMs.x * COAST_MS) / 3, y: (velocityPxPerMs.y * COAST_MS) / 3 }, COAST_MS);
    else this.onChange();
  }

  /** Call once a display refresh. Asks for another through `onChange` while a glide lasts. */
  advance(nowMs: number): void {
    const glide = this.glide;
    if (glide) {
      // A trackpad starts a new glide on every refresh, so each must already move in its first.
      glide.startMs ??= nowMs - REFRESH_MS;
      const elapsed = (nowMs - glide.startMs) / glide.durationMs;
      if (elapsed < 1) {
        this.arrive(glide.at(1 - (1 - elapsed) ** 3));
        this.onChange();
      } else {
        this.arrive(glide.to);
        this.glide = undefined;
      }
    }
    if (!this.moving) this.restingDbuPerPx = this.exact.dbuPerPx;
  }

  /** Where the glide in progress ends. */
  get destination(): Camera {
    return this.glide?.to.plan ?? this.exact;
  }

  /** Absent if the view is in 2D, or on its way there. */
  get destinationPose(): Pose | undefined {
    return this.glide ? this.glide.to.pose : this.pose;
  }

  /** The nearest scale that the camera may have. */
  allowed(dbuPerPx: number): number {
    const { x0, y0, x1, y1 } = this.bounds;
    const finest = Math.max(MIN_DBU_PER_PX, Math.max(-x0, -y0, x1, y1) / MAX_WORLD_PX);
    const { bottom, top } = this.pose ? this.spanOf(this.pose.staging) : { bottom: 0, top: 0 };
    const whole = Math.max(fitted(this.bounds, this.sizePx, 0).dbuPerPx, (top - bottom) / this.sizePx.height);
    return clamp(dbuPerPx, finest, Math.max(Math.min(whole * MAX_ZOOM_OUT_FROM_FIT, MAX_DBU_PER_PX), finest));
  }

  private arrive({ plan, pose }: Place): void {
    this.exact = plan;
    this.pose = pose;
  }

  private moveTo(plan: Camera, durationMs: number): void {
    this.goTo({ plan, pose: this.destinationPose }, durationMs);
  }

  private goTo(wanted: Place, durationMs: number, fit = false, path?: Glide["at"]): void {
    const to = this.keptInView(wanted);
    this.fit = fit;
    this.led = false;
    this.glide = durationMs > 0 && this.animated ? { to, at: path ?? this.wayTo(to), durationMs } : undefined;
    if (!this.glide) this.arrive(to);
    this.onChange();
  }

  private wayTo(to: Place): Glide["at"] {
    const from = { plan: this.exact, pose: this.pose };
    const either = from.pose ?? to.pose;
    if (!either) return (part) => ({ plan: between(from.plan, to.plan, part) });
    const flat = { ...either, ...anglesOf(to.plan.orientation), perspective: 0 };
    const stance = ({ plan, pose = flat }: Place) => stanceOf(plan, pose, this.sizePx);
    const [start, end] = [stance(from), stance(to)];
    return (part) => this.placeOf(stanceBetween(start, end, part));
  }

  private placeOf(stance: Stance, orientation = this.exact.orientation): Place {
    return {
      plan: planOf({ ...stance, dbuPerPx: this.allowed(stance.dbuPerPx) }, this.sizePx, orientation),
      pose: stance,
    };
  }

  private whole(orientation: number, pose: Pose | undefined): Place {
    if (!pose) {
      const fill = (sidePx: number) => clamp(1 - (2 * this.coveredPx) / sidePx, LEAST_FILL, USUAL_FILL);
      const { width, height } = this.sizePx;
      const { dbuPerPx } = fitted(
        this.bounds,
        { width: width * fill(width), height: height * fill(height) },
        orientation,
        1,
      );
      return { plan: pinned(middleOf(this.bounds), centreOf(this.sizePx), this.allowed(dbuPerPx), orientation) };
    }
    return this.framed(this.spanOf(pose.staging).clip ?? this.bounds, orientation, pose);
  }

  private framed(boxDbu: Box, orientation: number, pose: Pose): Place {
    return this.placeOf(framing(pose, boxDbu, this.spanOf(pose.staging), this.sizePx), orientation);
  }

  /** Announces a move that the user asked for, such as the `restore` of a bookmark. */
  steer(): void {
    for (const listener of this.steerListeners) listener();
    this.steered = true;
  }

  private reorient(orientation: number): void {
    this.steer();
    const centrePx = centreOf(this.sizePx);
    if (this.fit) this.restore(undefined, orientation);
    else this.moveTo(pinned(toLayout(this.destination, centrePx), centrePx, this.destination.dbuPerPx, orientation), 0);
  }

  private fitting(boxDbu: Box, orientation: number, fill?: number): Camera {
    const camera = fitted(boxDbu, this.sizePx, orientation, fill);
    return rescaled(camera, this.allowed(camera.dbuPerPx), centreOf(this.sizePx));
  }

  private keptInView({ plan, pose }: Place): Place {
    const chip = screenRect(plan, this.bounds);
    const kept = pose ? -STRAY_IN_SPACE : KEEP_IN_VIEW;
    const back = (start: number, length: number, room: number) =>
      clamp(0, room * kept - (start + length), room * (1 - kept) - start);
    const { width, height } = this.sizePx;
    const moved = panned(plan, { x: back(chip.x, chip.width, width), y: back(chip.y, chip.height, height) });
    if (!pose) return { plan: moved };
    const { bottom, top } = this.spanOf(pose.staging);
    const strayDbu = STRAY_IN_SPACE * Math.max(width, height) * plan.dbuPerPx;
    // A stack that is not known yet has no height to hold the target to.
    const z = top > bottom ? clamp(pose.z, bottom - strayDbu, top + strayDbu) : pose.z;
    return { plan: moved, pose: { ...pose, z } };
  }
}
