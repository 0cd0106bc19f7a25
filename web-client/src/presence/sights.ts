import { signal } from "@preact/signals";
import { RoomNewsSchema, type RoomNews, type Sight } from "../generated/presence_pb";
import type { Calls } from "../net/calls";
import { usableStaging } from "../views/portable_pose";
import { clamp, visibleBox, type Box, type Camera, type Size } from "../view/camera";
import { PLAIN_STAGING } from "../view/eye";
import { planOf, poseOf, type Pose } from "../view/stance";

/** Inside the server's limits, which a leader's camera may pass once it is fitted to another screen. */
const MIN_DBU_PER_PX = 1 / 1000;
const MAX_DBU_PER_PX = 5e11;
const MAX_WORLD_PX = 2 ** 42;

/** Where the others who show this top cell are looking. */
export class Sights {
  readonly bySeat = signal<ReadonlyMap<number, Sight>>(new Map());
  private readonly places = new Places();

  constructor(calls: Calls) {
    calls.on(RoomNewsSchema, (news) => {
      const voided = this.places.voidedBy(news);
      if (!voided.length && !news.sights.length) return;
      const next = new Map(this.bySeat.value);
      for (const seat of voided) next.delete(seat);
      for (const sight of news.sights) next.set(sight.seat, sight);
      this.bySeat.value = next;
    });
  }
}

/** Tells whose coordinates have lost their meaning. */
export class Places {
  private readonly topCells = new Map<number, string>();

  voidedBy({ afresh, left, members }: RoomNews): number[] {
    const voided = afresh ? [...this.topCells.keys()] : [...left];
    for (const seat of voided) this.topCells.delete(seat);
    for (const { seat, topCell } of members) {
      if (this.topCells.get(seat) !== topCell) voided.push(seat);
      this.topCells.set(seat, topCell);
    }
    return voided;
  }
}

/** Of a sight in 3D, its plan. */
function viewOf({ grid, viewport }: Sight): { camera: Camera; size: Size } {
  const { x: left = 0, y: top = 0, width = 1, height = 1 } = viewport ?? {};
  const { dbuPerPx = 1, orientation = 0, eye } = grid ?? {};
  const size = { width, height };
  return { camera: eye ? planOf({ ...eye, dbuPerPx }, size, 0) : { dbuPerPx, orientation, left, top }, size };
}

export function boxOf(sight: Sight): Box {
  const { camera, size } = viewOf(sight);
  return visibleBox(camera, size);
}

/** The camera that shows all of `sight` on a screen of `size`. Its scale is steady through a pan. */
export function fittedTo(sight: Sight, size: Size): Camera {
  const { camera, size: theirs } = viewOf(sight);
  const wanted = camera.dbuPerPx * Math.max(theirs.width / size.width, theirs.height / size.height);
  const dbuPerPx = Math.fround(clamp(wanted, MIN_DBU_PER_PX, MAX_DBU_PER_PX));
  const corner = (startPx: number, theirPx: number, ownPx: number) =>
    clamp((startPx + theirPx / 2) * (camera.dbuPerPx / dbuPerPx) - ownPx / 2, -MAX_WORLD_PX, MAX_WORLD_PX);
  return {
    dbuPerPx,
    orientation: camera.orientation,
    left: corner(camera.left, theirs.width, size.width),
    top: corner(camera.top, theirs.height, size.height),
  };
}

/** With the plan that is `fittedTo` the sight, it puts the eye where the other's is. Nothing in 2D. */
export function poseIn({ grid }: Sight, plan: Camera, size: Size): Pose | undefined {
  return grid?.eye && poseOf(grid.eye, usableStaging(grid.eye.staging ?? PLAIN_STAGING), plan.dbuPerPx, size);
}
