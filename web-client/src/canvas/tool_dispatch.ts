import { bindGestures } from "../gestures/bind_gestures";
import { PointerDispatch, type PointerTarget } from "../gestures/pointer_dispatch";
import { Orbiter } from "./orbiter";
import { probeOf } from "./probe";
import { scaleAt, toLayout } from "../view/camera";
import { FIT_MS } from "../view/camera_rig";
import type { Pointing, Tool, Workbench } from "../workbench";
import { InTurn } from "./paced";
import { dragZoom } from "./zoom_box";

const FINGER_REACH_CSS_PX = 18;
const POINTER_REACH_CSS_PX = 8;

function chosenTool(bench: Workbench): Tool | undefined {
  const chosen = bench.tools.find(({ id }) => id === bench.tool.value);
  return bench.viewer.layout.value?.top && chosen && bench.offers(chosen) ? chosen : undefined;
}

function toolTarget(bench: Workbench): PointerTarget {
  const { rig, camera, density, inSpace } = bench.viewer.viewport;
  const probe = probeOf(bench.viewer);
  const taps = new InTurn(bench);
  const reachPx = (kind: string) => (kind === "touch" ? FINGER_REACH_CSS_PX : POINTER_REACH_CSS_PX) * density.value;
  /** In 3D only the server knows what a tap is on. */
  const whenKnown = (at: Pointing, take: (at: Pointing) => void) => {
    const seen = camera.value;
    if (!seen.eye) {
      take(at);
      return;
    }
    taps.add(async (signal) => {
      const hit = await probe.ask(seen, { x: at.cssPx.x * density.value, y: at.cssPx.y * density.value }, signal);
      const { layer, ...dbu } = hit ?? { ...at.dbu, layer: undefined };
      take({ ...at, dbu, layer, missed: !layer, reachDbu: reachPx(at.kind) * scaleAt(seen, dbu) });
    });
  };
  const draggingTool = () => {
    const tool = chosenTool(bench);
    return !inSpace.value || tool?.inSpace === "drags" ? tool : undefined;
  };
  return {
    locate: ({ x, y, kind, shift = false }) => {
      const dbu = toLayout(camera.value, { x, y });
      const cssPx = { x: x / density.value, y: y / density.value };
      return { dbu, cssPx, reachDbu: reachPx(kind) * scaleAt(camera.value, dbu), kind, shift };
    },
    tap: (at) => {
      const topFirst = bench.overlays.toSorted((a, b) => b.order - a.order);
      if (topFirst.some((overlay) => (overlay.inSpace ?? !camera.value.eye) && overlay.tap?.(at))) return;
      const tap = chosenTool(bench)?.tap;
      if (tap) whenKnown(at, tap);
    },
    hover: (at) => draggingTool()?.hover?.(at),
    drag: (from) => draggingTool()?.drag?.(from),
    hold: (at) => draggingTool()?.hold?.(at),
    rightTap: (at) =>
      whenKnown(at, ({ dbu }) => {
        const { stance } = rig;
        if (stance) rig.fly({ ...stance, ...dbu }, FIT_MS);
        else rig.centreOn(dbu);
      }),
    rightDrag: (from) => (inSpace.value ? undefined : dragZoom(rig, from)),
  };
}

/** Connects pointers on the canvas to the camera, the overlays and the chosen tool. */
export function bindTools(bench: Workbench): void {
  const { viewport } = bench.viewer;
  const helm = new Orbiter(bench.viewer);
  const dispatch = new PointerDispatch(helm, () => viewport.density.value, toolTarget(bench));
  bindGestures(viewport, helm, dispatch);
  viewport.camera.subscribe(() => dispatch.repeat());

  let previous: Tool | undefined;
  bench.tool.subscribe((id) => {
    viewport.canvas.dataset.tool = id;
    dispatch.cancelDrag();
    previous?.hover?.(undefined);
    previous = bench.tools.find((tool) => tool.id === id);
  });

  // During a drag, Escape gives up that and nothing else.
  const onKey = (event: KeyboardEvent) => event.key === "Escape" && dispatch.cancelDrag() && event.preventDefault();
  addEventListener("keydown", onKey, { capture: true });
}
