import { computed, effect, signal, untracked } from "@preact/signals";
import { Eraser, Redo2, Ruler as RulerIcon, Trash2, Undo2 } from "lucide-preact";
import type { Ruler } from "../../generated/ruler_pb";
import { CopyButton, counted, IconButton } from "../../ui/kit";
import { overlaps, type Rect } from "../../view/camera";
import type { Command, Overlay, Painting, Workbench } from "../../workbench";
import { lastHistory } from "../actions";
import { INKS } from "../drawing";
import { drawShape } from "../inspect/shape_drawing";
import { dbuUmOf, subjectOf } from "../../on_show";
import { drawAim } from "./aim_drawing";
import { drawMagnifier } from "./magnifier";
import { Measuring } from "./measuring";
import { remeasureOnReload } from "./remeasure";
import { pointsOf, rulerText } from "./ruler";
import { drawHandles, drawRuler, drawRulers } from "./ruler_drawing";
import { MODES, RulerOptions } from "./ruler_options";
import { RulerCard, RulerPanel, rulerTable } from "./ruler_panel";
import { decodeRulers, encodeNewest, RulerStore } from "./ruler_store";

const MAX_MIRRORED_BYTES = 3000;

/** Returns what the select tool needs to let go of a ruler, or to move its ends. */
export function addRulers(bench: Workbench): { store: RulerStore; measuring: Measuring } {
  const { viewer } = bench;
  const store = new RulerStore();
  const measuring = new Measuring(bench, store);
  const subject = computed(() => subjectOf(viewer));
  effect(() => {
    if (!subject.value) return;
    untracked(() => {
      const layout = viewer.layout.value;
      measuring.abandon();
      if (layout?.top) store.open(layout.id, layout.top.name, layout.formerTop);
    });
  });
  remeasureOnReload(bench, store);
  bench.tool.subscribe(() => (store.chosen.value = undefined));

  const { undo, clear } = addCommands(bench, store, measuring);
  bench.tools.push({
    id: "ruler",
    label: "Ruler",
    icon: RulerIcon,
    keys: ["r"],
    Options: () => <RulerOptions bench={bench} measuring={measuring} undo={undo} />,
    tap: (at) => measuring.tap(at),
    hover: (at) => (measuring.pointer.value = at),
    drag: (from) => measuring.drag(from),
    hold: (at) => measuring.hold(at),
    cancel: () => measuring.cancel(),
  });
  bench.panels.push({
    id: "rulers",
    label: "Rulers",
    icon: RulerIcon,
    keys: ["R"],
    available: () => store.rulers.value.length > 0 || bench.tool.value === "ruler" || bench.panel.value === "rulers",
    Actions: () => (
      <>
        <CopyButton label="Copy all as a table" text={() => rulerTable(store.rulers.value, dbuUmOf(viewer))} />
        <IconButton command={clear} />
      </>
    ),
    Body: () => <RulerPanel bench={bench} store={store} />,
  });
  bench.stageItems.push(() => <RulerCard bench={bench} store={store} />);
  bench.overlays.push(finishedOverlay(bench, store, measuring), draftOverlay(bench, store, measuring));
  mirrorRulers(bench, store);
  return { store, measuring };
}

function addCommands(bench: Workbench, store: RulerStore, measuring: Measuring): Record<"undo" | "clear", Command> {
  const group = "Measure";
  // Other tools have a history of their own.
  const inHand = () =>
    ["ruler", "select"].includes(bench.tool.value) && (measuring.started || lastHistory.value === "rulers");
  const undo: Command = {
    label: "Undo a ruler",
    group,
    keys: ["Ctrl+z"],
    icon: Undo2,
    enabled: () => inHand() && (measuring.started || store.past.value.length > 0),
    run: () => (measuring.started ? measuring.takeBack() : store.undo()),
  };
  const clear: Command = {
    label: "Clear all rulers",
    group,
    keys: ["Ctrl+k"],
    icon: Eraser,
    run: () => {
      const count = store.rulers.value.length;
      measuring.cancel();
      store.clear();
      if (count) bench.say(`Cleared ${counted(count, "ruler")}.`, { label: "Undo", run: () => store.undo() });
    },
  };
  bench.commands.push(
    ...MODES.map(({ value, label }) => ({
      label: `Measure: ${label.toLowerCase()}`,
      group,
      icon: RulerIcon,
      enabled: () => !bench.viewer.viewport.inSpace.value,
      run: () => {
        bench.tool.value = "ruler";
        measuring.chooseMode(value);
      },
    })),
    {
      label: "Finish the ruler",
      group,
      keys: ["Enter"],
      enabled: () => measuring.canFinish,
      run: () => measuring.finish(),
    },
    {
      label: "Delete the selected ruler",
      group,
      keys: ["Delete", "Backspace"],
      icon: Trash2,
      enabled: () => measuring.started || store.chosen.value !== undefined,
      run: () => {
        if (measuring.started) measuring.takeBack();
        else if (store.chosen.value) store.remove(store.chosen.value);
      },
    },
    undo,
    {
      label: "Redo a ruler",
      group,
      keys: ["Ctrl+Z", "Ctrl+y"],
      icon: Redo2,
      enabled: () => inHand() && store.future.value.length > 0,
      run: () => store.redo(),
    },
    clear,
  );
  return { undo, clear };
}

function finishedOverlay(bench: Workbench, store: RulerStore, { grip }: Measuring): Overlay {
  let tags: { ruler: Ruler; rect: Rect }[] = [];
  return {
    order: 60,
    paint: (painting) => {
      const resting = store.rulers.value.filter((ruler) => ruler !== grip.value?.ruler);
      tags = drawRulers(painting, resting);
    },
    tap: ({ cssPx, kind }) => {
      const reach = kind === "touch" ? 12 : 2;
      const near = { x: cssPx.x - reach, y: cssPx.y - reach, width: 2 * reach, height: 2 * reach };
      const hit = bench.tool.value === "select" && tags.findLast(({ rect }) => overlaps(rect, near));
      if (hit) store.chosen.value = hit.ruler;
      return Boolean(hit);
    },
  };
}

function draftOverlay({ viewer }: Workbench, store: RulerStore, measuring: Measuring): Overlay {
  const { draft, aim, points, firstPick, pointer, grip } = measuring;
  const paintDraft = (painting: Painting, bare: boolean) => {
    const color = INKS[painting.theme].ruler;
    const chosen = grip.value || measuring.started ? undefined : store.chosen.value;
    const firstShape = firstPick.value?.shapes[firstPick.value.index];
    if (firstShape) drawShape(painting, firstShape, color);
    drawHandles(painting, chosen ? pointsOf(chosen, painting.dbuUm) : points.value, color);
    if (draft.value) drawRuler(painting, draft.value, { bare });
    if (aim.value) drawAim(painting, aim.value);
  };
  return {
    order: 95,
    transient: true,
    paint: (painting) => {
      const finger = pointer.value?.kind === "touch" ? pointer.value : undefined;
      paintDraft(painting, finger !== undefined);
      const reading = draft.value ? rulerText(draft.value, painting.dbuUm) : "";
      if (finger) drawMagnifier(painting, viewer.viewport, finger, reading, (lens) => paintDraft(lens, true));
    },
  };
}

function mirrorRulers(bench: Workbench, store: RulerStore): void {
  const leaders = signal<readonly Ruler[]>([]);
  bench.mirrored.push({
    id: "rulers",
    own: computed(() => encodeNewest(store.rulers.value, MAX_MIRRORED_BYTES)),
    mirror: (state) => (leaders.value = state ? decodeRulers(state) : []),
  });
  bench.overlays.push({
    order: 59,
    paint: (painting) => {
      drawRulers(painting, leaders.value, { color: INKS[painting.theme].accent });
    },
  });
}
