import type { Paint } from "../generated/show_pb";
import type { Size } from "../view/camera";
import { BACKGROUNDS, legible, mix, toned, type Theme } from "../model/theme";

/** One rectangle of a layer, as the renderer fills and outlines it: for each 0xRRGGBB, an SVG path of its pixels. */
export function swatchPaths(paint: Paint, theme: Theme, { width, height }: Size): Map<number, string> {
  const { stipple, lineWidthPx, lineDashes, linePeriodPx } = paint;
  const ground = BACKGROUNDS[theme];
  const fill = mix(BACKGROUNDS[theme], legible(paint.fill, theme), paint.opacity);
  const frame = toned(legible(paint.frame, theme), paint.outlineTone, theme);
  const bit = (bits: number, index: number) => ((bits >>> index) & 1) === 1;
  const colorAt = (x: number, y: number) => {
    const fromSide = Math.min(x, width - 1 - x);
    const fromEnd = Math.min(y, height - 1 - y);
    const along = fromEnd <= fromSide ? x : y;
    if (Math.min(fromSide, fromEnd) < lineWidthPx && bit(lineDashes, along % linePeriodPx)) return frame;
    return !stipple || bit(stipple.rows[y % stipple.rows.length] ?? 0, x % stipple.widthPx) ? fill : ground;
  };
  const paths = new Map<number, string>();
  for (let y = 0; y < height; y++) {
    for (let start = 0, end = 0; start < width; start = end) {
      const color = colorAt(start, y);
      while (++end < width && colorAt(end, y) === color);
      paths.set(color, `${paths.get(color) ?? ""}M${start} ${y}H${end}v1H${start}`);
    }
  }
  return paths;
}
