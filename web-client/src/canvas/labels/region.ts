import { visibleBox, type Box, type Camera, type Size } from "../../view/camera";
import { grown } from "../../view/geometry";

/** What to ask the server about: the view with a margin, at one of a few scales. In CSS pixels. */
export interface Region {
  readonly boxDbu: Box;
  readonly dbuPerPx: number;
  readonly orientation: number;
}

const SCALES_PER_DOUBLING = 3;
const MARGIN_PX = 240;
/** A new region is wanted while this much of the margin is left, so that text is there before it comes into view. */
const RESERVE_PX = 100;
const MAX_SIDE_PX = 16_000;

/** Gives `earlier` back while it still serves. Its scale is never finer than the view's, so its labels have room. */
export function regionFor(camera: Camera, size: Size, earlier?: Region): Region {
  const { orientation } = camera;
  const dbuPerPx = 2 ** (Math.ceil(Math.log2(camera.dbuPerPx) * SCALES_PER_DOUBLING) / SCALES_PER_DOUBLING);
  const seen = visibleBox(camera, size);
  const marginPx = Math.min(MARGIN_PX, (MAX_SIDE_PX - Math.max(size.width, size.height)) / 2);
  if (earlier?.dbuPerPx === dbuPerPx && earlier.orientation === orientation) {
    const [needed, held] = [grown(seen, Math.min(RESERVE_PX, marginPx) * camera.dbuPerPx), earlier.boxDbu];
    if (needed.x0 >= held.x0 && needed.y0 >= held.y0 && needed.x1 <= held.x1 && needed.y1 <= held.y1) return earlier;
  }
  return { boxDbu: grown(seen, marginPx * camera.dbuPerPx), dbuPerPx, orientation };
}
