import type { Point } from "../view/camera";
import type { Viewport } from "../picture/viewport";
import type { PointerDispatch } from "./pointer_dispatch";
import type { Helm, PointerSample } from "./pointer_tracker";
import { readWheel } from "./wheel";

/** Just long enough to bridge the gaps between a trackpad's events. */
const TRACKPAD_GLIDE_MS = 60;
const RIGHT_OR_MIDDLE = 2 | 4;

/** Safari's report of a trackpad pinch. `scale` counts from the start of the gesture. */
type GestureEvent = MouseEvent & { readonly scale: number };

/** Makes mouse, trackpad, fingers and pen on the canvas move the camera and the cursor, and work the tools. */
export function bindGestures(
  { canvas, rig, density, cursorPx }: Viewport,
  helm: Helm,
  dispatch: PointerDispatch,
): void {
  const place = (event: MouseEvent): Point => {
    const box = canvas.getBoundingClientRect();
    return { x: (event.clientX - box.left) * density.value, y: (event.clientY - box.top) * density.value };
  };
  const sample = (event: PointerEvent): PointerSample => ({
    ...place(event),
    id: event.pointerId,
    kind: event.pointerType,
    timeMs: event.timeStamp,
    shift: event.shiftKey,
    aside: (event.buttons & RIGHT_OR_MIDDLE) !== 0,
  });

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button > 2) return;
    canvas.setPointerCapture(event.pointerId);
    dispatch.down(sample(event), event.button);
    cursorPx.value = place(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    // A pen reports faster than the display refreshes. Pages on plain HTTP are not told the rest.
    const merged = dispatch.dragging && isSecureContext && "getCoalescedEvents" in event;
    for (const earlier of merged ? event.getCoalescedEvents().slice(0, -1) : []) dispatch.move(sample(earlier));
    dispatch.move(sample(event));
    cursorPx.value = place(event);
  });
  canvas.addEventListener("pointerup", (event) => dispatch.up(sample(event)));
  canvas.addEventListener("pointercancel", (event) => dispatch.cancel(sample(event)));
  canvas.addEventListener("lostpointercapture", (event) => dispatch.cancel(sample(event)));
  canvas.addEventListener("pointerleave", () => {
    cursorPx.value = undefined;
    dispatch.leave();
  });
  // The middle button would start the browser's own scrolling, and a long press its menu.
  canvas.addEventListener("mousedown", (event) => {
    if (event.button === 1) event.preventDefault();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const gesture = readWheel(event);
    if ("panCssPx" in gesture) rig.stepPan({ x: gesture.panCssPx * density.value, y: 0 }, TRACKPAD_GLIDE_MS);
    else helm.stepZoom(gesture.zoom, place(event), gesture.notched ? undefined : TRACKPAD_GLIDE_MS);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  let lastScale = 1;
  canvas.addEventListener("gesturestart", (event) => {
    event.preventDefault();
    lastScale = 1;
  });
  canvas.addEventListener("gesturechange", (event) => {
    event.preventDefault();
    const pinch = event as GestureEvent;
    // iOS also sends these for fingers on the glass, which are followed already.
    if (!dispatch.pressed) helm.stepZoom(pinch.scale / lastScale, place(pinch), TRACKPAD_GLIDE_MS);
    lastScale = pinch.scale;
  });
}
