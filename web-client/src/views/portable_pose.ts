// A pose as part of a `View`.

import { create } from "@bufbuild/protobuf";
import { SpaceViewSchema, type SpaceView } from "../generated/view_pb";
import { clamp } from "../view/camera";
import { PLAIN_STAGING, wrappedDeg, type Staging } from "../view/eye";
import { PERSPECTIVE, type Pose } from "../view/stance";

export const EXAGGERATION = { least: 1 / 16, most: 4096 };
const MAX_UM = 1e12;

export function spaceViewOf({ tiltDeg, turnDeg, z, perspective, staging }: Pose, dbuUm: number): SpaceView {
  const place = { tiltDeg, turnDeg: wrappedDeg(turnDeg), heightUm: z * dbuUm };
  return create(SpaceViewSchema, { ...place, orthographic: perspective === 0, staging });
}

const within = (value: number, low: number, high: number) => clamp(value || 0, low, high);
const angle = (deg: number) => wrappedDeg(within(deg, -1e6, 1e6));

/** One that the server takes, whatever the numbers were. */
export function usableStaging({ exaggeration, explode, lightDeg, clip, cutBottom, cutTop }: Staging): Staging {
  const { x0 = 0, y0 = 0, x1 = 0, y1 = 0 } = clip ?? {};
  const clips = x0 < x1 && y0 < y1 && Math.max(-x0, -y0, x1, y1) <= MAX_UM;
  return {
    exaggeration: within(exaggeration || 1, EXAGGERATION.least, EXAGGERATION.most),
    explode: within(explode, 0, 1),
    lightDeg: angle(lightDeg),
    clip: clips ? { x0, y0, x1, y1 } : undefined,
    cutBottom: within(cutBottom, 0, 1),
    cutTop: within(cutTop, 0, 1),
  };
}

/** Links and comments come from others, so any numbers give a pose that can be drawn. */
export function poseFrom({ tiltDeg, turnDeg, heightUm, orthographic, staging }: SpaceView, dbuUm: number): Pose {
  return {
    tiltDeg: within(tiltDeg, 0, 180),
    turnDeg: angle(turnDeg),
    z: within(heightUm / dbuUm, -MAX_UM, MAX_UM),
    perspective: orthographic ? 0 : PERSPECTIVE,
    staging: usableStaging(staging ?? PLAIN_STAGING),
  };
}
