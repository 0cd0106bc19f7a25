import { computed, signal, type ReadonlySignal } from "@preact/signals";
import { Copy, Info, MousePointer2 } from "lucide-preact";
import { Geometry } from "../../generated/query_pb";
import type { SelectionEcho } from "../../generated/ruler_pb";
import { copyAndSay, EmptyState, Latest } from "../../ui/kit";
import { toScreen } from "../../view/camera";
import type { Pointing, Workbench } from "../../workbench";
import { INKS, onScreen } from "../drawing";
import { showsLabels } from "../labels/add_labels";
import { InTurn } from "../paced";
import type { Measuring } from "../rulers/measuring";
import type { RulerStore } from "../rulers/ruler_store";
import { sameLayer, subjectOf } from "../../on_show";
import { Density, DensitySection } from "./density";
import {
  decodeEcho,
  encodeEcho,
  isSameSpot,
  nextAfter,
  sameShape,
  selectedShape,
  selection,
  type Selection,
} from "./selection";
import { drawSelected } from "./shape_drawing";
import { ShapeCard, ShapeDetails, shapeText } from "./shape_panel";

const PICK_LIMIT = 64;

export function addInspector(bench: Workbench, rulers: { store: RulerStore; measuring: Measuring }): void {
  const { viewer } = bench;
  const { chosen } = rulers.store;
  const taps = new InTurn(bench);
  computed(() => subjectOf(viewer)).subscribe(() => {
    taps.abandon();
    selection.value = undefined;
  });
  const dragChosenRuler = (from: Pointing) => chosen.value && rulers.measuring.dragEnd(from, [chosen.value]);
  bench.tools.unshift({
    id: "select",
    label: "Select",
    icon: MousePointer2,
    keys: ["v"],
    inSpace: true,
    tap: (at) => {
      chosen.value = undefined;
      taps.add((signal) => select(bench, at, signal));
    },
    drag: dragChosenRuler,
    hold: dragChosenRuler,
  });
  const density = new Density(bench);
  const leaders = mirrorSelection(bench);
  const onShow = computed(() => {
    const picked = selection.value ?? leaders.value;
    const shape = picked?.shapes[picked.index];
    return picked && shape && { bench, picked, shape };
  });

  bench.panels.push({
    id: "inspect",
    label: "Inspect",
    icon: Info,
    keys: ["i"],
    Body: () =>
      onShow.value || density.boxDbu.value ? (
        <div class="scroll">
          <DensitySection bench={bench} density={density} />
          {onShow.value && <ShapeDetails {...onShow.value} />}
        </div>
      ) : (
        <EmptyState icon={MousePointer2} title="Nothing is selected">
          Click or tap a shape, and again for the one beneath it.
        </EmptyState>
      ),
  });
  bench.stageItems.push(() => {
    const wanted = bench.tool.value === "select" && bench.panel.value !== "inspect" && !chosen.value;
    return wanted && onShow.value ? <ShapeCard {...onShow.value} /> : null;
  });
  bench.overlays.push({
    order: 40,
    inSpace: true,
    paint: (painting) => {
      const { text, accent } = INKS[painting.theme];
      const leadersShape = leaders.value?.shapes[0];
      if (leadersShape) drawSelected(painting, leadersShape, accent);
      if (selectedShape.value) drawSelected(painting, selectedShape.value, text);
    },
  });
  bench.commands.push(
    {
      label: "Copy the selected shape's details",
      group: "Measure",
      keys: ["Ctrl+c"],
      icon: Copy,
      enabled: () => onShow.value !== undefined,
      run: () =>
        copyAndSay(bench, onShow.value ? shapeText(viewer, onShow.value.shape) : "", "Copied the shape's details."),
    },
    {
      label: "Deselect",
      group: "Measure",
      keys: ["Escape"],
      enabled: () => bench.tool.value === "select" && Boolean(selection.value ?? chosen.value ?? density.boxDbu.value),
      run: () => (selection.value = chosen.value = density.boxDbu.value = undefined),
    },
  );
  keepSelectionInSight(bench);
}

async function select({ viewer }: Workbench, tapped: Pointing, signal: AbortSignal): Promise<void> {
  if (tapped.missed) {
    selection.value = undefined;
    return;
  }
  const earlier = selection.value;
  const again = earlier && isSameSpot(earlier.at, tapped) && sameLayer(earlier.at.layer, tapped.layer);
  const at = again ? earlier.at : tapped;
  const request = { atDbu: at.dbu, reachDbu: at.reachDbu, limit: PICK_LIMIT, labels: showsLabels.value && !at.layer };
  const { shapes: found, more } = await viewer.calls.call(Geometry.method.pick, request, { signal });
  // In 3D, what the ray hit comes before what lies above and below it.
  const shapes = found.toSorted((a, b) => Number(sameLayer(b.layer, at.layer)) - Number(sameLayer(a.layer, at.layer)));
  const index = again ? nextAfter(shapes, selectedShape.value) : 0;
  selection.value = shapes.length ? { at, shapes, index, more } : undefined;
}

/** Returns the selection of the person who is being followed. */
function mirrorSelection({ viewer, mirrored }: Workbench): ReadonlySignal<Selection | undefined> {
  const echo = signal<SelectionEcho | undefined>(undefined);
  mirrored.push({
    id: "selection",
    own: computed(() => {
      const [at, shape] = [selection.value?.at, selectedShape.value];
      return at && shape ? encodeEcho(at.dbu, at.reachDbu, shape) : new Uint8Array();
    }),
    mirror: (state) => (echo.value = state && decodeEcho(state)),
  });
  const pickAgain = async (wanted: SelectionEcho, signal: AbortSignal) => {
    const at = { dbu: { x: wanted.xDbu, y: wanted.yDbu }, reachDbu: wanted.reachDbu };
    const request = { atDbu: at.dbu, reachDbu: at.reachDbu, limit: PICK_LIMIT, labels: true };
    const { shapes } = await viewer.calls.call(Geometry.method.pick, request, { signal });
    const shape = shapes.find((candidate) => sameShape(candidate, wanted));
    return shape && { at, shapes: [shape], index: 0, more: false };
  };
  return new Latest(viewer.calls, (signal) =>
    echo.value && viewer.shown.value ? pickAgain(echo.value, signal) : undefined,
  ).answer;
}

/** The inspector's sheet takes much of a small screen. If it pushes the tapped spot off the stage, the view follows. */
function keepSelectionInSight({ viewer: { viewport }, panel }: Workbench): void {
  let before = { camera: viewport.camera.peek(), size: viewport.size.peek() };
  computed(() => ({ camera: viewport.camera.value, size: viewport.size.value })).subscribe((now) => {
    const atDbu = panel.value === "inspect" && now.size !== before.size ? selection.value?.at.dbu : undefined;
    const wasSeen = atDbu && onScreen(before, toScreen(before.camera, atDbu));
    before = now;
    const marginPx = Math.min(now.size.width, now.size.height) / 5;
    if (wasSeen && !onScreen(now, toScreen(now.camera, atDbu), -marginPx)) viewport.rig.centreOn(atDbu);
  });
}
