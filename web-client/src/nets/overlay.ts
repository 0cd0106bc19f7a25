import { INKS, linePath, onLayer, onScreen, strokeWithHalo } from "../canvas/drawing";
import { pairs } from "../view/geometry";
import { drawTag, drawTexts, tagSize, TEXT_HEIGHT_PX, textWidth, type PlacedText } from "../canvas/tags";
import type { TracedNet } from "../generated/nets_pb";
import type { LayerId } from "../generated/view_pb";
import { hexOf, legible } from "../model/theme";
import { shortened } from "../ui/kit";
import { overlaps, toScreen, type Point, type Rect } from "../view/camera";
import type { Overlay, Painting } from "../workbench";
import type { NetList } from "./net_list";
import { ORIGIN, probeAt, type Trace } from "./trace";
import { standingOf, titleOf } from "./wording";

const MAX_TEXTS = 150;
/** With more of a net's labels in view than this, they would bury it. */
const CROWD = 400;
const MAX_RISES = 4;
const DOT_PX = 2.5;
const RING_PX = 5;
const TEXT_OFFSET_PX = 6;
const FOOT_PX = 76;
const ROW_PX = 23;

interface Placed {
  readonly atDbu?: Point | undefined;
  readonly layer?: LayerId | undefined;
}

const pixelOf = (painting: Painting, { atDbu, layer }: Placed) =>
  toScreen(onLayer(painting, layer).camera, atDbu ?? ORIGIN);

/** In 3D a label belongs at the height of the conductor that it marks, which has its layer's number. */
const labelPixel = (painting: Painting, { areas }: TracedNet, { atDbu, layer }: Placed) =>
  pixelOf(painting, { atDbu, layer: areas.find((area) => area.layer?.layer === layer?.layer)?.layer ?? layer });

function circles(centres: readonly Point[], radius: number): Path2D {
  const path = new Path2D();
  for (const { x, y } of centres) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  return path;
}

/** A ring with a tag above it, which also makes a net of a few pixels easy to find. Rises clear of `taken`, and joins it. */
function drawFlag(painting: Painting, text: string, atPx: Point, color: string, taken: Rect[] = []): Rect {
  const size = tagSize(painting.context, text);
  const rect = { ...size, x: atPx.x - size.width / 2, y: atPx.y - RING_PX - 5 - size.height };
  for (let rises = 0; rises < MAX_RISES && taken.some((other) => overlaps(other, rect)); rises++)
    rect.y -= size.height + 3;
  strokeWithHalo(painting, circles([atPx], RING_PX), color, 2);
  taken.push(rect);
  return drawTag(painting, text, rect, { color, anchor: ORIGIN });
}

function drawPath(painting: Painting, trace: Trace, color: string, taken: Rect[]): Rect[] {
  const { text: ink } = INKS[painting.theme];
  const legs = trace.net.value?.legs ?? [];
  const lineOf = ({ layer, pointsDbu }: (typeof legs)[number], path?: Path2D) =>
    linePath(onLayer(painting, layer), pairs(pointsDbu), path);
  const startOf = ({ layer, pointsDbu }: (typeof legs)[number]) =>
    pixelOf(painting, { atDbu: pairs(pointsDbu.slice(0, 2))[0], layer });
  const line = new Path2D();
  for (const leg of legs) lineOf(leg, line);
  strokeWithHalo(painting, line, color, 2);
  const vias = legs.filter(({ via }) => via).map(startOf);
  strokeWithHalo(painting, circles(vias.filter((at) => onScreen(painting, at)).slice(0, CROWD), DOT_PX), color);

  const current = legs[trace.step.value];
  if (current) {
    strokeWithHalo(painting, lineOf(current), ink, 3.5);
    if (onScreen(painting, startOf(current))) strokeWithHalo(painting, circles([startOf(current)], 9), ink, 2);
  }
  return trace.ends.flatMap((spot, end) => {
    const { atDbu, layer } = probeAt(spot, painting.dbuUm);
    const atPx = pixelOf(painting, { atDbu, layer: legs.at(-end)?.layer ?? layer });
    return onScreen(painting, atPx) ? drawFlag(painting, end ? "B" : "A", atPx, color, taken) : [];
  });
}

/** Its name goes to a label that bears it or, if none is in view, to where it was traced from. */
function drawNames(painting: Painting, trace: Trace, net: TracedNet, color: string, taken: Rect[]): Rect[] {
  const { flag } = standingOf(trace, painting.dbuUm);
  const flagged = (name: string) => shortened(name) + (flag ? ` (${flag})` : "");
  const inView = (place: Placed) => onScreen(painting, labelPixel(painting, net, place));
  const own = net.labels.filter((label) => label.depth === 0 && inView(label)).slice(0, 8);
  const start = net.starts[0];
  const flags = own.length || !start || !inView(start) ? own : [{ ...start, text: titleOf(trace) }];
  if (flags.length || !flag)
    return flags.map((one) => drawFlag(painting, flagged(one.text), labelPixel(painting, net, one), color, taken));
  // A part must say that it is one wherever the view is, in an exported picture too.
  const foot = { x: painting.size.width / 2, y: painting.size.height - FOOT_PX - taken.length * ROW_PX };
  taken.push(drawTag(painting, flagged(titleOf(trace)), foot, { color }));
  return taken.slice(-1);
}

/** A dot for each pin, and its name where there is room. Adds to `taken`. */
function drawPins(painting: Painting, net: TracedNet, color: string, taken: Rect[]): void {
  const pins = net.labels
    .filter(({ depth }) => depth > 0)
    .map((label) => ({ text: label.text, ...labelPixel(painting, net, label) }))
    .filter((pin) => onScreen(painting, pin));
  if (pins.length > CROWD) return;
  strokeWithHalo(painting, circles(pins, DOT_PX), INKS[painting.theme].text, 1.25);
  const texts: PlacedText[] = [];
  for (const pin of pins) {
    if (taken.length >= MAX_TEXTS) break;
    const text = shortened(pin.text);
    const size = { width: textWidth(painting.context, text), height: TEXT_HEIGHT_PX };
    const rect = { x: pin.x + TEXT_OFFSET_PX, y: pin.y - TEXT_HEIGHT_PX / 2, ...size };
    if (taken.some((other) => overlaps(other, rect))) continue;
    taken.push(rect);
    texts.push({ ...rect, text, color });
  }
  drawTexts(painting, texts);
}

/** The names and pins of nets, and the course of paths. The server draws their shapes. */
export function netOverlay(list: NetList): Overlay {
  let flags: { trace: Trace; rect: Rect }[] = [];
  return {
    order: 30,
    inSpace: true,
    paint(painting) {
      const colorOf = ({ color }: Trace) => hexOf(legible(color.value, painting.theme));
      const traces = list.visible.value;
      const taken: Rect[] = [];
      flags = traces.flatMap((trace) => {
        const [net, color] = [trace.net.value, colorOf(trace)];
        const rects = trace.isPath
          ? drawPath(painting, trace, color, taken)
          : net && drawNames(painting, trace, net, color, taken);
        return rects?.map((rect) => ({ trace, rect })) ?? [];
      });
      for (const trace of traces) if (trace.net.value) drawPins(painting, trace.net.value, colorOf(trace), taken);
    },
    tap({ cssPx }) {
      const near = { ...cssPx, width: 1, height: 1 };
      const hit = list.bench.tool.value === "select" && flags.findLast(({ rect }) => overlaps(rect, near));
      if (hit) list.chosen.value = hit.trace;
      return Boolean(hit);
    },
  };
}

/** The first point of a path, while the second is awaited. */
export function drawFirstPoint(painting: Painting, place: Placed, text: string): void {
  const atPx = pixelOf(painting, place);
  if (onScreen(painting, atPx)) drawFlag(painting, text, atPx, INKS[painting.theme].text);
}
