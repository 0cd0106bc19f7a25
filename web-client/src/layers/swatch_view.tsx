import { useLayoutEffect, useRef } from "preact/hooks";
import type { Size } from "../view/camera";
import type { Layer } from "../model/entries";
import { swatchPixels } from "./swatch";
import { pictureTheme } from "../model/theme";

const USUAL_SIZE = { width: 26, height: 16 };

/** `size` is in CSS pixels. It is drawn in device pixels, so that a stipple looks as it does on the chip. */
export function Swatch({ layer: { paint }, size = USUAL_SIZE }: { layer: Pick<Layer, "paint">; size?: Size }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = pictureTheme.value;
  const width = Math.round(size.width * devicePixelRatio);
  const height = Math.round(size.height * devicePixelRatio);
  useLayoutEffect(() => {
    const image = new ImageData(swatchPixels(paint, theme, { width, height }), width);
    // A list has dozens of these, which are cheaper to keep off the GPU.
    canvas.current?.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  }, [paint, theme, width, height]);
  const style = { width: `${width / devicePixelRatio}px` };
  return <canvas ref={canvas} class="layer-swatch" aria-hidden width={width} height={height} style={style} />;
}
