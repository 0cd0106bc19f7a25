import { computed } from "@preact/signals";
import { FlipHorizontal2, Grid3x3, Map, X, ZoomIn } from "lucide-preact";
import type { Action } from "../ui/kit";
import { Items } from "../ui/items";
import { isMirrored } from "../view/camera";
import type { Command, Workbench } from "../workbench";
import { dragBox } from "./box_drag";
import { gridOverlay, gridPitch, showsGrid } from "./grid";
import { createMinimap, showsMinimap } from "./minimap";
import { dbuUmOf } from "../on_show";
import { switchCommand } from "./switch_command";

/** Says that something is on, and turns it off. */
export function Sign({ command, text, class: extra = "" }: { command: Action; text: string; class?: string }) {
  const Icon = command.icon;
  return (
    <button
      type="button"
      class={`canvas-sign floating ${extra}`}
      aria-label={`${text}. Turn off`}
      onClick={command.run}
    >
      {Icon && <Icon />}
      {text}
      <X />
    </button>
  );
}

/** The minimap, the grid, the mirrored view and the zoom tool. */
export function addWayfinding(bench: Workbench): void {
  const { viewer } = bench;
  const { rig, camera, density, inSpace } = viewer.viewport;
  const mirrored = computed(() => isMirrored(camera.value.orientation));
  const pitch = computed(() => gridPitch(camera.value.dbuPerPx * density.value, dbuUmOf(viewer)).label);
  const enabled = () => !inSpace.value;
  const grid = switchCommand(showsGrid, { label: "Grid", keys: ["g"], icon: Grid3x3, enabled });
  const mirror: Command = {
    label: "Mirror, as from the back",
    group: "View",
    keys: ["M"],
    icon: FlipHorizontal2,
    inMenu: true,
    enabled,
    checked: () => mirrored.value,
    run: () => rig.mirror(),
  };
  bench.commands.push(grid, switchCommand(showsMinimap, { label: "Minimap", keys: ["G"], icon: Map }), mirror);
  bench.overlays.push(gridOverlay);

  const Minimap = createMinimap(bench);
  bench.stageItems.unshift(() => (
    <div class="canvas-corner">
      <Items of={bench.cornerItems} />
      <Minimap />
      {mirrored.value && <Sign command={mirror} text="Mirrored" class="mirrored" />}
      {showsGrid.value && enabled() && <Sign command={grid} text={`Grid ${pitch.value}`} class="grid" />}
    </div>
  ));
  bench.tools.push({
    id: "zoom",
    label: "Zoom to a box",
    icon: ZoomIn,
    keys: ["b"],
    Options: () => <span class="hint">Drag a box around what you want to see</span>,
    tap: ({ cssPx, shift }) =>
      rig.stepZoom(shift ? 0.5 : 2, { x: cssPx.x * density.value, y: cssPx.y * density.value }),
    drag: (from) => dragBox(from, (box) => rig.showBox(box)),
  });
}
