import type { Paint } from "../generated/show_pb";
import type { Size } from "../view/camera";
import { BACKGROUNDS, legible, mix, toned, type Theme } from "../model/theme";

/** The RGBA pixels of one rectangle of a layer, as the renderer fills and outlines it. */
export function swatchPixels(paint: Paint, theme: Theme, { width, height }: Size): Uint8ClampedArray {
  const { stipple, lineWidthPx, lineDashes, linePeriodPx } = paint;
  const ground = BACKGROUNDS[theme];
  const fill = mix(BACKGROUNDS[theme], legible(paint.fill, theme), paint.opacity);
  const frame = toned(legible(paint.frame, theme), paint.outlineTone, theme);
  const bit = (bits: number, index: number) => ((bits >>> index) & 1) === 1;
  const pixels = new Uint8ClampedArray(width * height * 4);
  const words = new DataView(pixels.buffer);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const fromSide = Math.min(x, width - 1 - x);
      const fromEnd = Math.min(y, height - 1 - y);
      const along = fromEnd <= fromSide ? x : y;
      const outlined = Math.min(fromSide, fromEnd) < lineWidthPx && bit(lineDashes, along % linePeriodPx);
      const filled = !stipple || bit(stipple.rows[y % stipple.rows.length] ?? 0, x % stipple.widthPx);
      words.setUint32((y * width + x) * 4, ((outlined ? frame : filled ? fill : ground) << 8) | 255);
    }
  }
  return pixels;
}
