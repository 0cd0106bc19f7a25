// Shows a picture under another 3D camera than it was drawn for. Pictures have no depth, so each is taken to lie on one
// plane. That is exact for what is on the plane, and a chip is never far from it.

import { clipToSide } from "../view/clipping";
import { cornersOf, mix, onGrid, toLayout, type Camera, type Point, type Size } from "../view/camera";
import { axesOf, dot3, plus3, sameSight, viewed, type Eye, type Xyz } from "../view/eye";
import { anglesOf } from "../view/stance";
import { place, SEAM_MARGIN_PX, type Footprint } from "./placement";

/** A corner of the part of the canvas that a picture covers. Its texture coordinates are `u / w` and `v / w`. */
export interface Vertex extends Point {
  readonly u: number;
  readonly v: number;
  readonly w: number;
}

export interface Patchwork {
  /** Of a convex polygon, clockwise. */
  readonly vertices: readonly Vertex[];
  /** Each image pixel falls on exactly one of the canvas. */
  readonly aligned: boolean;
  readonly fillsCanvas: boolean;
}

/** A rectangle that has been cut five times. */
export const MAX_VERTICES = 9;
/** A picture whose line of sight is flatter than this, as a sine, shows more walls than floor. */
const LEAST_STEEPNESS = 0.34;
const UP: Xyz = { x: 0, y: 0, z: 1 };

/** The same grid with an eye, which for a 2D one looks straight at height `z`. */
function withEye(grid: Camera, z: number): Camera & { readonly eye: Eye } {
  if (grid.eye) return { ...grid, eye: grid.eye };
  const { x, y } = toLayout(grid, { x: 0, y: 0 });
  return { ...grid, left: 0, top: 0, eye: { x, y, z, ...anglesOf(grid.orientation), nearness: 0 } };
}

/** Clips in doubles, as `place` does. */
function warp(picture: Footprint, camera: Camera, canvas: Size): Patchwork | undefined {
  const { seam, width, height } = picture;
  const z = (camera.eye ?? picture.grid.eye)?.z ?? 0;
  const [from, to] = [withEye(picture.grid, z), withEye(camera, z)];
  const facing = axesOf(from.eye).back;
  const normal = Math.abs(facing.z) < LEAST_STEEPNESS ? facing : UP;
  const { right, up, back } = axesOf(to.eye);
  const [source, nearness] = [axesOf(from.eye), to.eye.nearness];
  const target = viewed(from.eye, to.eye);
  // The plane passes through the camera's target. A point of it is `offset / weight` from there.
  const side = dot3(back, normal) < 0 ? -1 : 1;
  const vertexAt = (pointPx: Point): Vertex & { weight: number } => {
    const seen = onGrid(to, pointPx);
    const aside = plus3(plus3({ x: 0, y: 0, z: 0 }, right, seen.x), up, seen.y);
    const weight = side * (dot3(back, normal) - nearness * dot3(aside, normal));
    const offset = plus3(
      plus3({ x: 0, y: 0, z: 0 }, aside, side * dot3(back, normal)),
      back,
      -side * dot3(aside, normal),
    );
    const w = weight - from.eye.nearness * (target.z * weight + dot3(offset, source.back));
    const u = (target.x * weight + dot3(offset, source.right)) / from.dbuPerPx - from.left * w;
    const v = -(target.y * weight + dot3(offset, source.up)) / from.dbuPerPx - from.top * w;
    return { ...pointPx, u, v, w, weight };
  };

  const margin = seam ? SEAM_MARGIN_PX : 0;
  const corners = cornersOf({ x0: 0, y0: 0, x1: canvas.width, y1: canvas.height }).map(vertexAt);
  const sides: ((vertex: (typeof corners)[number]) => number)[] = [
    ({ weight }) => weight - 1e-3,
    ({ u, w }) => u - margin * w,
    ({ u, w }) => (width - margin) * w - u,
    ({ v, w }) => v - margin * w,
    ({ v, w }) => (height - margin) * w - v,
  ];
  const kept = sides.reduce<readonly (typeof corners)[number][]>(
    (polygon, inside) =>
      clipToSide(polygon, inside, (a, b, part) => vertexAt({ x: mix(a.x, b.x, part), y: mix(a.y, b.y, part) })),
    corners,
  );
  if (kept.length < 3) return undefined;
  const vertices = kept.map(({ x, y, u, v, w }) => ({
    x,
    y,
    u: (u + (seam?.x ?? 0) * w) / width,
    v: (v + (seam?.y ?? 0) * w) / height,
    w,
  }));
  return { vertices, aligned: false, fillsCanvas: kept === corners };
}

/** Where any picture goes under any camera. */
export function patchworkOf(picture: Footprint, camera: Camera, canvas: Size): Patchwork | undefined {
  if (!sameSight(picture.grid.eye, camera.eye, camera.dbuPerPx)) return warp(picture, camera, canvas);
  const placement = place(picture, camera, canvas);
  if (!placement) return undefined;
  const [x0, y0, x1, y1] = placement.edgesPx;
  const [first, across, down] = placement.corners;
  const sources = [first, across, { x: across.x + down.x - first.x, y: across.y + down.y - first.y }, down];
  const vertices = cornersOf({ x0, y0, x1, y1 }).map((corner, index) => {
    const { x: u, y: v } = sources[index] ?? first;
    return { ...corner, u, v, w: 1 };
  });
  return { ...placement, vertices };
}
