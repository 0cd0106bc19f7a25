import { useMemo } from "preact/hooks";
import type { Size } from "../view/camera";
import type { Layer } from "../model/entries";
import { swatchPaths } from "./swatch";
import { hexOf, pictureTheme } from "../model/theme";

const USUAL_SIZE = { width: 26, height: 16 };

/**
 * `size` is in CSS pixels. It is drawn in device pixels, so that a stipple looks as it does on the chip. A list has
 * dozens of these, and canvases would each be a layer for the browser to composite.
 */
export function Swatch({ layer: { paint }, size = USUAL_SIZE }: { layer: Pick<Layer, "paint">; size?: Size }) {
  const theme = pictureTheme.value;
  const width = Math.round(size.width * devicePixelRatio);
  const height = Math.round(size.height * devicePixelRatio);
  const paths = useMemo(() => swatchPaths(paint, theme, { width, height }), [paint, theme, width, height]);
  const style = { width: `${width / devicePixelRatio}px`, height: `${height / devicePixelRatio}px` };
  return (
    <svg class="layer-swatch" aria-hidden viewBox={`0 0 ${width} ${height}`} style={style}>
      {[...paths].map(([color, path]) => (
        <path key={color} fill={hexOf(color)} d={path} />
      ))}
    </svg>
  );
}
