// A 2D canvas works in floats, and misdraws what reaches millions of pixels beyond it. These paths are clipped first.

import { cornersOf, raised, screenRect, toScreen, type Box, type Point, type Spot } from "../view/camera";
import { LEAST_REMOTENESS, plus3, remoteness, type Span } from "../view/eye";
import type { Heights } from "../view/heights";
import type { Painting } from "../workbench";
import { clipPolygon, clipSegment, clipToSide } from "../view/clipping";

/** Colours for drawing over the layout. Each stands out against `halo`. */
export const INKS = {
  dark: { text: "#f4f7fb", muted: "#b4bfd0", halo: "#080b10", accent: "#7cc4ff", ruler: "#ffd54a", warning: "#ff9d8a" },
  light: {
    text: "#11161f",
    muted: "#46505f",
    halo: "#ffffff",
    accent: "#0a5fd0",
    ruler: "#a8330a",
    warning: "#b3123f",
  },
} as const;

/** Wider than any stroke, so that the edges made by clipping stay unseen. */
const MARGIN_PX = 64;
const HALO_PX = 1.25;
/** A rounder outline would be hatched by them. */
const MAX_UPRIGHTS = 32;

/** The canvas with a margin, in its own pixels. */
export function canvasBox({ size }: Pick<Painting, "size">, marginPx = MARGIN_PX): Box {
  return { x0: -marginPx, y0: -marginPx, x1: size.width + marginPx, y1: size.height + marginPx };
}

export function onScreen({ size }: Pick<Painting, "size">, { x, y }: Point, marginPx = 0): boolean {
  return x >= -marginPx && y >= -marginPx && x <= size.width + marginPx && y <= size.height + marginPx;
}

function addRing(painting: Painting, pointsPx: readonly Point[], path: Path2D): Path2D {
  const ring = clipPolygon(pointsPx, canvasBox(painting));
  const [first] = ring;
  if (!first) return path;
  path.moveTo(first.x, first.y);
  for (const { x, y } of ring.slice(1)) path.lineTo(x, y);
  path.closePath();
  return path;
}

/** In 3D, a painting whose points lie on top of `layer`, if that has a height. Otherwise the same one. */
export function onLayer(painting: Painting, layer: Parameters<Heights["of"]>[0]): Painting {
  const level = painting.heights?.of(layer)?.top;
  return level === undefined ? painting : { ...painting, camera: { ...painting.camera, level } };
}

/** Whether a 3D view is clipped to a box that leaves all of this one out. */
export function isCutAway({ heights }: Painting, { x0, y0, x1, y1 }: Box): boolean {
  const clip = heights?.clip;
  return clip !== undefined && (x1 < clip.x0 || x0 > clip.x1 || y1 < clip.y0 || y0 > clip.y1);
}

/** The part of a polygon that is in front of the eye, on the screen. */
function ringPx({ camera }: Painting, pointsDbu: readonly Spot[]): Point[] {
  const { eye } = camera;
  const seen = eye
    ? clipToSide(
        pointsDbu.map((point) => raised(camera, point)),
        (point) => remoteness(eye, point) - LEAST_REMOTENESS,
        (a, b, part) => plus3(a, plus3(b, a, -1), part),
      )
    : pointsDbu;
  return seen.map((point) => toScreen(camera, point));
}

export function polygonPath(painting: Painting, pointsDbu: readonly Spot[], path = new Path2D()): Path2D {
  return addRing(painting, ringPx(painting, pointsDbu), path);
}

/** A box smaller than `minSidePx` grows about its centre. */
export function boxPath(painting: Painting, boxDbu: Box, minSidePx = 0, path = new Path2D()): Path2D {
  const { x, y, width, height } = screenRect(painting.camera, boxDbu);
  const [growX, growY] = [Math.max(minSidePx - width, 0) / 2, Math.max(minSidePx - height, 0) / 2];
  if (painting.camera.eye && !(growX && growY)) return polygonPath(painting, cornersOf(boxDbu), path);
  const cornersPx = cornersOf({ x0: x - growX, y0: y - growY, x1: x + width + growX, y1: y + height + growY });
  return addRing(painting, cornersPx, path);
}

/** An open line through the points. */
export function linePath(painting: Painting, pointsDbu: readonly Spot[], path = new Path2D()): Path2D {
  const box = canvasBox(painting);
  let previous: Spot | undefined;
  let pen: Point | undefined;
  for (const point of pointsDbu) {
    // As a ring, a segment that the eye cuts has that cut twice, but still starts with its two ends.
    const [from, to] = previous ? ringPx(painting, [previous, point]) : [];
    const seen = from && to && clipSegment(from, to, box);
    previous = point;
    if (!seen) continue;
    if (seen[0].x !== pen?.x || seen[0].y !== pen.y) path.moveTo(seen[0].x, seen[0].y);
    pen = seen[1];
    path.lineTo(pen.x, pen.y);
  }
  return path;
}

/**
 * In 3D, the lower ring and the upright edges of outlines that are drawn out through `span`, faintly. By default that is
 * the whole stack, for things that are on no one layer. An outline of one point makes a post.
 */
export function drawDepth(
  painting: Painting,
  outlines: readonly (readonly Point[])[],
  color: string,
  span?: Span,
): void {
  const { context, heights } = painting;
  if (!heights) return;
  const { bottom, top } = span ?? heights;
  const path = new Path2D();
  for (const outline of outlines) {
    const foot = outline.map(({ x, y }) => ({ x, y, z: bottom }));
    if (foot.length > 1) polygonPath(painting, foot, path);
    if (foot.length <= MAX_UPRIGHTS) for (const point of foot) linePath(painting, [point, { ...point, z: top }], path);
  }
  context.save();
  context.globalAlpha *= 0.65;
  strokeWithHalo(painting, path, color, 1);
  context.restore();
}

/** A line that shows on any colour. The context's dashes apply to the line, and not to its halo. */
export function strokeWithHalo({ context, theme }: Painting, path: Path2D, color: string, widthPx = 1.5): void {
  context.save();
  context.lineJoin = context.lineCap = "round";
  context.save();
  context.setLineDash([]);
  context.globalAlpha *= 0.8;
  context.strokeStyle = INKS[theme].halo;
  context.lineWidth = widthPx + 2 * HALO_PX;
  context.stroke(path);
  context.restore();
  context.strokeStyle = color;
  context.lineWidth = widthPx;
  context.stroke(path);
  context.restore();
}

export function fillTinted({ context }: Painting, path: Path2D, color: string, alpha = 0.2): void {
  context.save();
  context.globalAlpha *= alpha;
  context.fillStyle = color;
  context.fill(path);
  context.restore();
}
