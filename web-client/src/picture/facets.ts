// A 2D canvas has only affine transforms, so it draws a picture in perspective as small squares that each have their own.

import { boxAround, cornersOf, type Point, type Rect, type Size } from "../view/camera";
import { cross, minus } from "../view/geometry";
import type { Patchwork, Vertex } from "./warp";

export interface Facet {
  /** On whole pixels of the canvas. */
  readonly rect: Rect;
  /** Takes the image's pixels to the canvas's. */
  readonly transform: Readonly<Record<"a" | "b" | "c" | "d" | "e" | "f", number>>;
}

const SIDE_PX = 64;

/** How a value that is linear on the canvas changes from pixel to pixel, by the largest triangle of a polygon's fan. */
function slopesIn(first: Vertex, others: readonly Vertex[]) {
  let [area, one, other] = [0, first, first];
  others.forEach((vertex, at) => {
    const next = others[at + 1] ?? first;
    const own = cross(minus(vertex, first), minus(next, first));
    if (Math.abs(own) > Math.abs(area)) [area, one, other] = [own, vertex, next];
  });
  return (key: "u" | "v" | "w"): Point => {
    const [toOne, toOther] = [one[key] - first[key], other[key] - first[key]];
    return {
      x: (toOne * (other.y - first.y) - toOther * (one.y - first.y)) / area,
      y: (toOther * (one.x - first.x) - toOne * (other.x - first.x)) / area,
    };
  };
}

export const isInPerspective = ({ vertices }: Patchwork): boolean => vertices.some(({ w }) => w !== vertices[0]?.w);

/** Whether all of `rect` lies within the patchwork. */
export function covers({ vertices }: Patchwork, { x, y, width, height }: Rect): boolean {
  const corners = cornersOf({ x0: x, y0: y, x1: x + width, y1: y + height });
  return vertices.every((to, at) => {
    const from = vertices.at(at - 1) ?? to;
    return corners.every((corner) => cross(minus(to, from), minus(corner, from)) >= 0);
  });
}

/** They cover the box around the patchwork. A picture that is not in perspective has one. */
export function facetsOf(patchwork: Patchwork, image: Size): Facet[] {
  const { vertices, aligned } = patchwork;
  const [first, ...others] = vertices;
  if (!first) return [];
  const slope = slopesIn(first, others);
  const [du, dv, dw] = [slope("u"), slope("v"), slope("w")];
  const settled = aligned ? Math.round : (value: number) => value; // A plain copy is far quicker than one that is nearly so.

  const tangentAt = (atPx: Point): Facet["transform"] | undefined => {
    const valueOf = (start: number, by: Point) => start + by.x * (atPx.x - first.x) + by.y * (atPx.y - first.y);
    const w = valueOf(first.w, dw);
    const [u, v] = [valueOf(first.u, du) / w, valueOf(first.v, dv) / w];
    const across = { x: (image.width * (du.x - u * dw.x)) / w, y: (image.height * (dv.x - v * dw.x)) / w };
    const down = { x: (image.width * (du.y - u * dw.y)) / w, y: (image.height * (dv.y - v * dw.y)) / w };
    const scale = 1 / cross(across, down);
    if (!(w > 0) || !Number.isFinite(scale)) return undefined;
    const [a, b, c, d] = [down.y * scale, -across.y * scale, -down.x * scale, across.x * scale];
    const [x, y] = [u * image.width, v * image.height];
    const [e, f] = [atPx.x - a * x - c * y, atPx.y - b * x - d * y];
    return { a: settled(a), b: settled(b), c: settled(c), d: settled(d), e: settled(e), f: settled(f) };
  };

  const box = boxAround(vertices);
  const [x0, y0, x1, y1] = [Math.round(box.x0), Math.round(box.y0), Math.round(box.x1), Math.round(box.y1)];
  const sidePx = isInPerspective(patchwork) ? SIDE_PX : Infinity;
  const facets: Facet[] = [];
  for (let y = y0; y < y1; y += sidePx) {
    for (let x = x0; x < x1; x += sidePx) {
      const rect = { x, y, width: Math.min(sidePx, x1 - x), height: Math.min(sidePx, y1 - y) };
      const transform = tangentAt({ x: x + rect.width / 2, y: y + rect.height / 2 });
      if (transform) facets.push({ rect, transform });
    }
  }
  return facets;
}
