import { Box as Cube, Crop, Info } from "lucide-preact";
import { dragBox } from "../canvas/box_drag";
import { INKS, strokeWithHalo } from "../canvas/drawing";
import { dbuUmOf } from "../on_show";
import { Sign } from "../canvas/wayfinding";
import { openStackEditor } from "../technology/technology";
import { Button, IconButton } from "../ui/kit";
import { toScreen, type Box } from "../view/camera";
import { PERSPECTIVE } from "../view/stance";
import { boxToUm } from "../view/units";
import type { Command, Overlay, Workbench } from "../workbench";
import { shownPivot } from "../canvas/orbiter";
import { addSettings, CLIP_TOOL } from "./settings";
import { Space } from "./space";
import "./space.css";
import { FACES, ViewCube } from "./view_cube";

const group = "3D";
const ORBIT_STEP_DEG = 15;

export function addSpace(bench: Workbench): void {
  const { layout, viewport } = bench.viewer;
  const space = new Space(bench);
  const toggle: Command = {
    label: "3D",
    group,
    keys: ["V"],
    icon: Cube,
    enabled: () => viewport.inSpace.value || layout.value?.top?.boundsDbu !== undefined,
    checked: () => viewport.inSpace.value,
    run: () => space.toggle(),
  };
  const settings = addSettings(bench, space);
  bench.commands.push(toggle, ...lookingCommands(bench, space));
  bench.viewButtons.push(() => (
    <>
      {viewport.inSpace.value && <IconButton command={settings} class="space-extra" />}
      <IconButton command={toggle} class="space-toggle">
        3D
      </IconButton>
    </>
  ));
  bench.cornerItems.push(() => (viewport.inSpace.value ? <Corner bench={bench} space={space} /> : null));
  bench.overlays.push(pivotOverlay);
  addClipTool(bench, space);
  bench.gestures.push(
    { label: "Orbit in 3D", how: "Drag with the left button or one finger" },
    { label: "Pan in 3D", how: "Drag with Shift, another button or two fingers" },
    { label: "Fly closer in 3D", how: "Scroll or pinch; twist two fingers to turn" },
  );
}

function Corner({ bench, space }: { bench: Workbench; space: Space }) {
  const { viewport } = bench.viewer;
  const unclip = { label: "Remove the clip", icon: Crop, run: () => space.restage({ clip: undefined }) };
  return (
    <>
      <ViewCube space={space} viewport={viewport} />
      {space.pose?.staging.clip && <Sign command={unclip} text="Clipped" />}
      {viewport.stack.value?.nominal && (
        <button
          type="button"
          class="canvas-sign floating nominal"
          title="Set the heights in the stack editor"
          onClick={() => openStackEditor(bench, "heights")}
        >
          <Info />
          <span>Heights are nominal</span>
        </button>
      )}
    </>
  );
}

function lookingCommands({ viewer }: Workbench, space: Space): Command[] {
  const shared = { group, enabled: () => viewer.viewport.inSpace.value };
  const orbit = (label: string, way: string, tilt: number, turn: number): Command => ({
    ...shared,
    label,
    keys: [`Ctrl+Arrow${way}`],
    run: () => space.orbitBy({ tiltDeg: tilt * ORBIT_STEP_DEG, turnDeg: turn * ORBIT_STEP_DEG }),
  });
  const orthographic = () => space.pose?.perspective === 0;
  return [
    orbit("Orbit left", "Left", 0, 1),
    orbit("Orbit right", "Right", 0, -1),
    orbit("Orbit up", "Up", -1, 0),
    orbit("Orbit down", "Down", 1, 0),
    {
      ...shared,
      label: "Orthographic",
      checked: orthographic,
      run: () => space.look({ perspective: orthographic() ? PERSPECTIVE : 0 }),
    },
    ...FACES.map(({ label, tiltDeg, turnDeg }) => ({ ...shared, label, run: () => space.look({ tiltDeg, turnDeg }) })),
  ];
}

function addClipTool(bench: Workbench, space: Space): void {
  const { viewer } = bench;
  const { rig, inSpace } = viewer.viewport;
  const clipTo = (boxDbu: Box) => {
    space.restage({ clip: boxToUm(boxDbu, dbuUmOf(viewer)) });
    if (space.pose?.staging.clip) rig.showWhole();
    bench.tool.value = "select";
  };
  bench.tools.push({
    id: CLIP_TOOL,
    label: "Clip to a box",
    icon: Crop,
    inSpace: "drags",
    available: () => inSpace.value,
    Options: () => (
      <>
        <span class="hint">Drag between two corners of what should stay</span>
        <Button onClick={() => clipTo(rig.boxDbu)}>This view</Button>
      </>
    ),
    drag: (from) => dragBox(from, clipTo),
  });
}

const pivotOverlay: Overlay = {
  order: 85,
  transient: true,
  inSpace: true,
  paint: (painting) => {
    if (!shownPivot.value) return;
    const { x, y } = toScreen(painting.camera, shownPivot.value);
    const ring = new Path2D();
    ring.arc(x, y, 5, 0, 2 * Math.PI);
    strokeWithHalo(painting, ring, INKS[painting.theme].text, 2);
  },
};
