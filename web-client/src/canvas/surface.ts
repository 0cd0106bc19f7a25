import { effect } from "@preact/signals";
import { inCssPx } from "../view/camera";
import type { Viewport } from "../picture/viewport";
import type { Overlay, Painting, Workbench } from "../workbench";
import { dbuUmOf } from "../on_show";

/** Calls `paint` in the viewport's next refresh, and in the one after any signal that it read has changed. */
export function keepPainted(viewport: Viewport, paint: () => void): void {
  let stale = true;
  let stopWatching: (() => void) | undefined;
  viewport.onRefresh(() => {
    if (!stale) return;
    stale = false;
    stopWatching?.();
    let painted = false;
    stopWatching = effect(() => {
      if (painted) {
        stale = true;
        viewport.wake();
      } else paint();
      painted = true;
    });
  });
  viewport.wake();
}

/** Gives a canvas this many device pixels, clears it, and returns a context that counts in CSS pixels. */
export function blankContext(canvas: HTMLCanvasElement, widthPx: number, heightPx: number, density: number) {
  if (canvas.width !== widthPx) canvas.width = widthPx;
  if (canvas.height !== heightPx) canvas.height = heightPx;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser has no memory for another canvas.");
  context.resetTransform();
  context.clearRect(0, 0, widthPx, heightPx);
  context.scale(density, density);
  context.textRendering = "geometricPrecision"; // Hinting joins the dot of an "i" to its stem.
  return context;
}

export function canvasOf(image: ImageData): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  blankContext(canvas, image.width, image.height, 1).putImageData(image, 0, 0);
  return canvas;
}

/** Clears `canvas` for drawing over the view as it now is. */
export function startPainting({ viewer, ground }: Workbench, canvas: HTMLCanvasElement): Painting {
  const { camera, size, density, heights } = viewer.viewport;
  const { width, height } = size.value;
  return {
    context: blankContext(canvas, width, height, density.value),
    camera: inCssPx(camera.value, density.value),
    size: { width: width / density.value, height: height / density.value },
    dbuUm: dbuUmOf(viewer),
    theme: ground.value,
    heights: heights.value,
  };
}

/** An overlay that fails does not take the others with it. */
export function paintOverlays(overlays: readonly Overlay[], painting: Painting): void {
  for (const overlay of overlays.toSorted((a, b) => a.order - b.order)) {
    if (painting.camera.eye && !overlay.inSpace) continue;
    painting.context.save();
    try {
      overlay.paint(painting);
    } catch (error) {
      reportError(error);
    }
    painting.context.restore();
  }
}

const INKING = ["fill", "stroke", "fillRect", "strokeRect", "fillText", "strokeText", "drawImage"] as const;

/** Calls `onInk` before anything is drawn on `canvas`. */
function watchInk(canvas: HTMLCanvasElement, onInk: () => void): void {
  const context = blankContext(canvas, 1, 1, 1);
  for (const name of INKING) {
    const draw = context[name].bind(context) as (...values: unknown[]) => void;
    context[name] = (...values: unknown[]) => {
      onInk();
      draw(...values);
    };
  }
}

/**
 * Lays canvases for `bench.overlays` over the picture: transient ones change often, and have their own on top. One
 * that is empty is hidden, since the browser would copy and blend all of it in each frame.
 */
export function addOverlayCanvases(bench: Workbench): void {
  const { viewport, layout } = bench.viewer;
  let beneath = viewport.canvas;
  for (const transient of [false, true]) {
    const [canvas, previous] = [document.createElement("canvas"), beneath];
    canvas.className = "overlay-canvas";
    beneath = canvas;
    let inked = false;
    watchInk(canvas, () => (inked = true));
    keepPainted(viewport, () => {
      if (!canvas.isConnected) previous.after(canvas);
      inked = false;
      const painting = startPainting(bench, canvas);
      const overlays = bench.overlays.filter((overlay) => (overlay.transient ?? false) === transient);
      if (layout.value?.top) paintOverlays(overlays, painting);
      canvas.hidden = !inked;
    });
  }
}
