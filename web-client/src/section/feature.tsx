import { Slice } from "lucide-preact";
import { INKS, linePath, onScreen, strokeWithHalo } from "../canvas/drawing";
import { heading, plus } from "../view/geometry";
import { drawHandles } from "../canvas/rulers/ruler_drawing";
import { drawTag } from "../canvas/tags";
import { toScreen } from "../view/camera";
import type { Painting, Workbench } from "../workbench";
import { Cutting, type Line } from "./cutting";
import { SectionPane } from "./pane";
import "./section.css";

const TAG_OFFSET_PX = 18;

function drawLine(painting: Painting, line: Line): void {
  const { accent: color, text, halo } = INKS[painting.theme];
  const path = linePath(painting, line);
  // A wide dark band, or it would pass for one more wire.
  strokeWithHalo(painting, path, halo, 4);
  strokeWithHalo(painting, path, text, 2);
  drawHandles(painting, line, text);
  const [a, b] = [toScreen(painting.camera, line[0]), toScreen(painting.camera, line[1])];
  if (onScreen(painting, a)) drawTag(painting, "A", plus(a, heading(a, b), -TAG_OFFSET_PX), { color });
  if (onScreen(painting, b)) drawTag(painting, "B", plus(b, heading(a, b), TAG_OFFSET_PX), { color });
}

function hintFor({ start, line }: Cutting): string {
  if (start.value) return `${matchMedia("(pointer: coarse)").matches ? "Tap" : "Click"} the other end`;
  return line.value ? "Drag the line or its ends, or a new one" : "Drag a line to cut along";
}

export function addSection(bench: Workbench): void {
  const cutting = new Cutting(bench);
  const { line, draft, start, pointedDbu } = cutting;
  bench.tools.push({
    id: "section",
    label: "Cross-section",
    icon: Slice,
    keys: ["k"],
    Options: () => <span class="hint">{hintFor(cutting)}</span>,
    tap: (at) => cutting.tap(at),
    hover: (at) => cutting.hover(at),
    drag: (from) => cutting.drag(from),
    cancel: () => cutting.cancel(),
  });
  bench.stageItems.push(() => (line.value ? <SectionPane cutting={cutting} line={line.value} /> : null));
  bench.overlays.push(
    { order: 58, inSpace: true, paint: (painting) => line.value && drawLine(painting, line.value) },
    {
      order: 93,
      transient: true,
      inSpace: true,
      paint: (painting) => {
        const { text, accent } = INKS[painting.theme];
        if (draft.value) drawLine(painting, draft.value);
        else if (start.value) drawHandles(painting, [start.value], accent);
        if (line.value && pointedDbu.value !== undefined)
          drawHandles(painting, [plus(line.value[0], heading(...line.value), pointedDbu.value)], text);
      },
    },
  );
}
