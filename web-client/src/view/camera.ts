import { depthAtHeight, projected, remoteness, sameSight, sameStaging, unprojected, type Eye, type Xyz } from "./eye";

/** A point or a displacement. Its name says whether it is in screen pixels (y down) or database units (y up). */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Rect extends Point, Size {}

/** In database units. */
export interface Box {
  readonly x0: number;
  readonly y0: number;
  readonly x1: number;
  readonly y1: number;
}

/**
 * A grid of pixels laid over the layout: the canvas's device pixels, or those of a picture from the server.
 * `orient` takes a point of the layout to (x, y), which lies at (x / dbuPerPx - left, -y / dbuPerPx - top).
 * In 3D, `eye` does that in place of `orient`.
 */
export interface Camera {
  readonly dbuPerPx: number;
  /** 0 to 7. From 4 on, y is first mirrored; `orientation % 4` anticlockwise quarter turns follow. */
  readonly orientation: number;
  readonly left: number;
  readonly top: number;
  readonly eye?: Eye | undefined;
  /** In 3D, the height of points that have none of their own. */
  readonly level?: number | undefined;
}

/** A point of the layout, which may know its height. */
export interface Spot extends Point {
  readonly z?: number | undefined;
}

/** Where things are that lie behind the eye. */
const OFF_SCREEN: Point = { x: 0, y: 1e9 };
/** In 3D, how many of the screen's diagonals beyond the target the chip counts as in view. */
const SIGHT_DIAGONALS = 2;

export const centreOf = (size: Size): Point => ({ x: size.width / 2, y: size.height / 2 });

export const middleOf = (box: Box): Point => ({ x: (box.x0 + box.x1) / 2, y: (box.y0 + box.y1) / 2 });

export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

/** Turns anticlockwise by any whole number of quarters, exactly. */
export function turn(point: Point, turns: number): Point {
  const odd = turns & 1 ? { x: -point.y, y: point.x } : point;
  return turns & 2 ? { x: -odd.x, y: -odd.y } : odd;
}

export const isMirrored = (orientation: number): boolean => orientation >= 4;

const flipY = (point: Point, flips: boolean): Point => (flips ? { x: point.x, y: -point.y } : point);

export const orient = (point: Point, orientation: number): Point =>
  turn(flipY(point, isMirrored(orientation)), orientation);

const unorient = (point: Point, orientation: number): Point =>
  flipY(turn(point, -orientation), isMirrored(orientation));

/** The orientation after turning the picture anticlockwise. */
export const turnedBy = (orientation: number, quarters: number): number =>
  (orientation & 4) | ((orientation + quarters) & 3);

/** The orientation after swapping the picture's left and right. */
export const mirrored = (orientation: number): number => (~orientation & 4) | ((2 - orientation) & 3);

/** Anticlockwise quarters from upright, where a mirrored picture is upright if only left and right are swapped. */
export const turnsOf = (orientation: number): number => (orientation + (isMirrored(orientation) ? 2 : 0)) & 3;

export const raised = ({ level = 0 }: Camera, { x, y, z = level }: Spot): Xyz => ({ x, y, z });

export function toScreen(camera: Camera, pointDbu: Spot): Point {
  const seen = camera.eye ? projected(camera.eye, raised(camera, pointDbu)) : orient(pointDbu, camera.orientation);
  return seen ? { x: seen.x / camera.dbuPerPx - camera.left, y: -seen.y / camera.dbuPerPx - camera.top } : OFF_SCREEN;
}

/** A pixel as a point of the plane that the grid lies on. */
export const onGrid = ({ dbuPerPx, left, top }: Camera, { x, y }: Point): Point => ({
  x: (x + left) * dbuPerPx,
  y: -(y + top) * dbuPerPx,
});

/** In 3D, the point at the camera's level. Near the horizon and above it, a distant point of the pixel's ray. */
export function toLayout(camera: Camera, pointPx: Point): Spot {
  const { eye, dbuPerPx, left, top, orientation, level = 0 } = camera;
  const seen = onGrid(camera, pointPx);
  if (!eye) return unorient(seen, orientation);
  const farDbu = SIGHT_DIAGONALS * 2 * Math.hypot(left, top) * dbuPerPx;
  const depth = depthAtHeight(eye, seen, level) ?? farDbu;
  return unprojected(eye, seen, clamp(depth, -farDbu, farDbu));
}

/** The database units in a pixel at `pointDbu`, which in perspective differ from the camera's own. */
export const scaleAt = (camera: Camera, pointDbu: Spot): number =>
  camera.dbuPerPx * (camera.eye ? Math.abs(remoteness(camera.eye, raised(camera, pointDbu))) : 1);

/** Where a point of one grid lies on another with the same eye. Exact between grids of one scale. */
export function reproject(from: Camera, to: Camera, pointPx: Point): Point {
  const ratio = from.dbuPerPx / to.dbuPerPx;
  const scaled = { x: (pointPx.x + from.left) * ratio, y: -(pointPx.y + from.top) * ratio };
  const { x, y } = orient(unorient(scaled, from.orientation), to.orientation);
  return { x: x - to.left, y: -y - to.top };
}

/** The camera that shows `pointDbu` at `pointPx`. Its scale is a float32, which the server returns unchanged. */
export function pinned(pointDbu: Point, pointPx: Point, scaleDbuPerPx: number, orientation: number): Camera {
  const dbuPerPx = Math.fround(scaleDbuPerPx);
  const { x, y } = orient(pointDbu, orientation);
  return { dbuPerPx, orientation, left: x / dbuPerPx - pointPx.x, top: -y / dbuPerPx - pointPx.y };
}

/** Moves the picture by `byPx`. */
export function panned(camera: Camera, byPx: Point): Camera {
  return { ...camera, left: camera.left - byPx.x, top: camera.top - byPx.y };
}

/** Changes the scale, leaving what is at `aboutPx` in place. */
export function rescaled(camera: Camera, dbuPerPx: number, aboutPx: Point): Camera {
  if (Math.fround(dbuPerPx) === camera.dbuPerPx) return camera;
  return pinned(toLayout(camera, aboutPx), aboutPx, dbuPerPx, camera.orientation);
}

/** Aligns the canvas with the world's pixel grid, so that pictures drawn on that grid need no filtering. */
export function snapped(camera: Camera): Camera {
  return { ...camera, left: Math.round(camera.left), top: Math.round(camera.top) };
}

export const USUAL_FILL = 0.94;

/** The camera that centres `box`, so large that it takes `fill` of the width or the height. */
export function fitted(box: Box, sizePx: Size, orientation: number, fill = USUAL_FILL): Camera {
  const extent = turn({ x: Math.max(box.x1 - box.x0, 1), y: Math.max(box.y1 - box.y0, 1) }, orientation);
  const dbuPerPx = Math.max(Math.abs(extent.x) / sizePx.width, Math.abs(extent.y) / sizePx.height) / fill;
  return pinned(middleOf(box), centreOf(sizePx), dbuPerPx, orientation);
}

export const mix = (a: number, b: number, weight: number): number => a + (b - a) * weight;

/** How much of its way a zoom's place has come, in step with its scale. Scales too near to divide by move it evenly. */
export const travelled = (from: number, to: number, now: number, part: number): number =>
  Math.abs(to - from) > 1e-4 * now ? (now - from) / (to - from) : part;

/** The camera `part` of the way between two of equal orientation. It zooms evenly, about the one point that they share. */
export function between(from: Camera, to: Camera, part: number): Camera {
  if (from.dbuPerPx === to.dbuPerPx) {
    return { ...to, left: mix(from.left, to.left, part), top: mix(from.top, to.top, part) };
  }
  const dbuPerPx = Math.fround(from.dbuPerPx * (to.dbuPerPx / from.dbuPerPx) ** part);
  const weight = travelled(from.dbuPerPx, to.dbuPerPx, dbuPerPx, part);
  return {
    dbuPerPx,
    orientation: to.orientation,
    left: mix(from.left * from.dbuPerPx, to.left * to.dbuPerPx, weight) / dbuPerPx,
    top: mix(from.top * from.dbuPerPx, to.top * to.dbuPerPx, weight) / dbuPerPx,
  };
}

export function sameGrid(a: Camera, b: Camera): boolean {
  const sameEye = sameSight(a.eye, b.eye, a.dbuPerPx) && sameStaging(a.eye?.staging, b.eye?.staging);
  return a.dbuPerPx === b.dbuPerPx && a.orientation === b.orientation && sameEye;
}

export function sameCamera(a: Camera, b: Camera): boolean {
  return sameGrid(a, b) && a.left === b.left && a.top === b.top;
}

/** The rectangle with these opposite corners. */
export function spanning(a: Point, b: Point): Rect {
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) };
}

/** The smallest box that holds `points`, of which there must be one. */
export function boxAround(points: readonly Point[]): Box {
  const box = { x0: Infinity, y0: Infinity, x1: -Infinity, y1: -Infinity };
  for (const { x, y } of points) {
    box.x0 = Math.min(box.x0, x);
    box.y0 = Math.min(box.y0, y);
    box.x1 = Math.max(box.x1, x);
    box.y1 = Math.max(box.y1, y);
  }
  return box;
}

/** The part of the layout that a canvas shows. */
export function visibleBox(camera: Camera, { width, height }: Size): Box {
  const corners = cornersOf({ x0: 0, y0: 0, x1: width, y1: height }).map((corner) => toLayout(camera, corner));
  return boxAround(camera.eye ? [...corners, camera.eye] : corners);
}

export function screenRect(camera: Camera, boxDbu: Box): Rect {
  const { x0, y0, x1, y1 } = boxAround(cornersOf(boxDbu).map((corner) => toScreen(camera, corner)));
  return { x: x0, y: y0, width: x1 - x0, height: y1 - y0 };
}

export function cornersOf({ x0, y0, x1, y1 }: Box): Point[] {
  return [
    { x: x0, y: y0 },
    { x: x1, y: y0 },
    { x: x1, y: y1 },
    { x: x0, y: y1 },
  ];
}

/** The same view, counted in pixels that are `density` times as large. */
export function inCssPx(camera: Camera, density: number): Camera {
  return { ...camera, dbuPerPx: camera.dbuPerPx * density, left: camera.left / density, top: camera.top / density };
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}
