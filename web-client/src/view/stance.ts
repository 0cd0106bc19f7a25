// The ways in which a 3D camera moves.

import {
  centreOf,
  clamp,
  cornersOf,
  isMirrored,
  middleOf,
  mix,
  onGrid,
  pinned,
  toLayout,
  toScreen,
  travelled,
  USUAL_FILL,
  type Box,
  type Camera,
  type Point,
  type Size,
} from "./camera";
import {
  axesOf,
  depthAtHeight,
  plus3,
  remoteness,
  unprojected,
  unviewed,
  viewed,
  wrappedDeg,
  type Angles,
  type Eye,
  type Span,
  type Staging,
  type Xyz,
} from "./eye";

/** What 3D adds to a 2D camera, the plan, whose middle is the target and whose scale is that at the target. */
export interface Pose extends Angles {
  /** Of the target. */
  readonly z: number;
  /** Half the screen's diagonal at the target, over the distance to it. 0 is orthographic. */
  readonly perspective: number;
  readonly staging: Staging;
}

/** A plan and a pose in one. */
export interface Stance extends Pose, Xyz {
  readonly dbuPerPx: number;
}

/** A diagonal of 48 degrees, as of a normal lens. */
export const PERSPECTIVE = 0.45;
/** A line of sight that is flatter than this, as a sine, meets a level too far away to be of use. */
const LEAST_STEEPNESS = 0.17;

const halfDiagonal = ({ width, height }: Size) => Math.hypot(width, height) / 2;

export function stanceOf(plan: Camera, pose: Pose, size: Size): Stance {
  const { x, y } = toLayout(plan, centreOf(size));
  return { ...pose, x, y, dbuPerPx: plan.dbuPerPx };
}

export const planOf = (stance: Point & Pick<Stance, "dbuPerPx">, size: Size, orientation: number): Camera =>
  pinned(stance, centreOf(size), stance.dbuPerPx, orientation);

/** The pose of `eye` on a screen of this size and scale. */
export function poseOf({ z, tiltDeg, turnDeg, nearness }: Eye, staging: Staging, dbuPerPx: number, size: Size): Pose {
  return { z, tiltDeg, turnDeg, staging, perspective: nearness * dbuPerPx * halfDiagonal(size) };
}

/** On the grid that the server gives such a camera. */
export function cameraOf(stance: Stance, size: Size, level = stance.z): Camera & { readonly eye: Eye } {
  const { x, y, z, tiltDeg, turnDeg, perspective, staging, dbuPerPx } = stance;
  const eye = { x, y, z, tiltDeg, turnDeg, staging, nearness: perspective / (halfDiagonal(size) * dbuPerPx) };
  return { dbuPerPx, orientation: 0, left: -Math.floor(size.width / 2), top: -Math.floor(size.height / 2), eye, level };
}

/** The angles that show what a 2D camera does. A mirrored one looks up from below. */
export function anglesOf(orientation: number): Angles {
  const turnDeg = 90 * (orientation & 3);
  return isMirrored(orientation) ? { tiltDeg: 180, turnDeg: -turnDeg } : { tiltDeg: 0, turnDeg };
}

/** The same picture, with the target moved along the line of sight to the height of `pivot`, or else to its depth. */
export function anchored(stance: Stance, size: Size, pivot: Xyz): Stance {
  const { back } = axesOf(stance);
  const { nearness } = cameraOf(stance, size).eye;
  const toHeight = (stance.z - pivot.z) / back.z;
  const usable = Math.abs(back.z) > LEAST_STEEPNESS && Math.abs(Math.log2(1 + nearness * toHeight)) < 2;
  const depth = usable ? toHeight : -viewed(stance, pivot).z;
  const ratio = 1 + nearness * depth;
  return ratio > 0 ? { ...stance, ...plus3(stance, back, -depth), dbuPerPx: stance.dbuPerPx * ratio } : stance;
}

/** Turns and tilts by these angles, leaving `pivot` where it is on the screen. */
export function orbited(stance: Stance, pivot: Xyz, by: Angles): Stance {
  const angles = { tiltDeg: clamp(stance.tiltDeg + by.tiltDeg, 0, 180), turnDeg: stance.turnDeg + by.turnDeg };
  const { x, y, z } = viewed(stance, pivot);
  return { ...stance, ...angles, ...unviewed({ ...pivot, ...angles }, { x: -x, y: -y, z: -z }) };
}

/** Comes `factor` times as near to `pivot`, leaving it where it is on the screen. */
export function dollied(stance: Stance, pivot: Xyz, factor: number): Stance {
  return { ...stance, ...plus3(pivot, plus3(stance, pivot, -1), 1 / factor), dbuPerPx: stance.dbuPerPx / factor };
}

/** Moves `pivot` by `byPx` on the screen: at a steady height, as over a map, unless the view there is too flat. */
export function slid(stance: Stance, size: Size, pivot: Xyz, byPx: Point): Stance {
  const camera = cameraOf(stance, size);
  const { eye } = camera;
  if (remoteness(eye, pivot) <= 0) return stance;
  const fromPx = toScreen(camera, pivot);
  const seen = onGrid(camera, { x: fromPx.x + byPx.x, y: fromPx.y + byPx.y });
  const { up, back } = axesOf(eye);
  const steep = Math.abs(eye.nearness * seen.y * up.z - back.z) > LEAST_STEEPNESS;
  const depth = (steep ? depthAtHeight(eye, seen, pivot.z) : undefined) ?? -viewed(eye, pivot).z;
  return { ...stance, ...plus3(stance, plus3(pivot, unprojected(eye, seen, depth), -1)) };
}

/** Looks at the middle of a block, from so far that it takes `fill` of the width or the height. */
export function framing(pose: Pose, boxDbu: Box, { bottom, top }: Span, size: Size, fill = USUAL_FILL): Stance {
  const target = { ...pose, ...middleOf(boxDbu), z: (bottom + top) / 2 };
  const needs = cornersOf(boxDbu).flatMap((corner) =>
    [bottom, top].map((height) => {
      const { x, y, z } = viewed(target, { ...corner, z: height });
      const across = (2 * Math.max(Math.abs(x) / size.width, Math.abs(y) / size.height)) / fill;
      return across + (z * pose.perspective) / halfDiagonal(size);
    }),
  );
  return { ...target, dbuPerPx: Math.max(...needs) };
}

/** The stance `part` of the way between two. It turns the shorter way round. */
export function stanceBetween(from: Stance, to: Stance, part: number): Stance {
  const evenly = (a: number, b: number) => a * (b / a) ** part;
  const turning = (a: number, b: number) => a + wrappedDeg(b - a) * part;
  const dbuPerPx = evenly(from.dbuPerPx, to.dbuPerPx);
  const [was, will] = [from.staging, to.staging];
  return {
    ...plus3(from, plus3(to, from, -1), travelled(from.dbuPerPx, to.dbuPerPx, dbuPerPx, part)),
    dbuPerPx,
    tiltDeg: mix(from.tiltDeg, to.tiltDeg, part),
    turnDeg: turning(from.turnDeg, to.turnDeg),
    perspective: mix(from.perspective, to.perspective, part),
    staging: {
      ...will,
      exaggeration: evenly(was.exaggeration, will.exaggeration),
      explode: mix(was.explode, will.explode, part),
      lightDeg: turning(was.lightDeg, will.lightDeg),
    },
  };
}
