import { computed } from "@preact/signals";
import { INKS, isCutAway, onScreen, strokeWithHalo } from "../canvas/drawing";
import { Markers, type MarkerCrowd } from "../generated/markers_pb";
import { compact } from "../format";
import { Latest } from "../ui/kit";
import { middleOf, toScreen, visibleBox, type Box } from "../view/camera";
import { boxToDbu, boxToUm, pointToDbu } from "../view/units";
import type { Overlay, Painting, Pointing } from "../workbench";
import { PANEL_ID, type MarkerBrowser } from "./browser";
import { drawChosenDifference, drawDifferences } from "./differences";
import { drawFigures, figuresAt, figuresOf, type Figure } from "./figures";
import { sameId } from "./ids";
import { grown, sideOf } from "../view/geometry";

const COLORS = {
  dark: { unvisited: "#ff5c7a", visited: "#ffb454", waived: "#8fb8a8" },
  light: { unvisited: "#d90f42", visited: "#b35c00", waived: "#4d7566" },
} as const;
const CROWD_RADIUS_PX = 11;
const CROWD_FONT = "700 11px Inter, system-ui, sans-serif";
const RING_PX = 16;

const stateOf = ({ shape }: Figure) => (shape.waived ? "waived" : shape.visited ? "visited" : "unvisited");

/** The view with a margin, and its scale, both in steps, so that most moves need no new answer. */
function question(boxUm: Box, umPerPx: number): string {
  const step = 2 ** Math.round(Math.log2(sideOf(boxUm) / 16));
  const [down, up] = [
    (um: number) => (Math.floor(um / step) - 1) * step,
    (um: number) => (Math.ceil(um / step) + 1) * step,
  ];
  const box = { x0: down(boxUm.x0), y0: down(boxUm.y0), x1: up(boxUm.x1), y1: up(boxUm.y1) };
  return JSON.stringify({ box, umPerPx: 2 ** (Math.round(Math.log2(umPerPx) * 4) / 4) });
}

function drawCrowd(painting: Painting, { centre, box, count, waived, example }: MarkerCrowd): void {
  const { context, camera, dbuUm, theme } = painting;
  if (box && isCutAway(painting, boxToDbu(box, dbuUm))) return;
  const at = centre && toScreen(camera, pointToDbu(centre, dbuUm));
  if (!at || !onScreen(painting, at, 4 * CROWD_RADIUS_PX)) return;
  // What is waived counts only once nothing else is left.
  const shown = count - waived || count;
  const text = shown < 1e15 ? compact(shown) : shown.toExponential(0);
  const width = Math.max(context.measureText(text).width + 12, 2 * CROWD_RADIUS_PX);
  context.beginPath();
  context.roundRect(at.x - width / 2, at.y - CROWD_RADIUS_PX, width, 2 * CROWD_RADIUS_PX, CROWD_RADIUS_PX);
  context.stroke();
  const open = example?.difference ? INKS[theme].text : COLORS[theme].unvisited;
  context.fillStyle = waived >= count ? COLORS[theme].waived : open;
  context.fill();
  context.fillStyle = INKS[theme].halo;
  context.fillText(text, at.x, at.y + 4);
}

/** The chosen marker has a colour that no other has, and a ring while it is small. */
function drawChosen(painting: Painting, figures: readonly Figure[]): void {
  const { text } = INKS[painting.theme];
  drawFigures(painting, figures, text, 3);
  for (const { box } of figures) {
    const at = toScreen(painting.camera, middleOf(box));
    if (sideOf(box) > RING_PX * painting.camera.dbuPerPx || !onScreen(painting, at, RING_PX)) continue;
    const ring = new Path2D();
    ring.arc(at.x, at.y, RING_PX, 0, 2 * Math.PI);
    strokeWithHalo(painting, ring, text, 2);
  }
}

/** Draws the markers in view, from the server's latest answer. */
export function markerOverlay(browser: MarkerBrowser): Overlay {
  const { bench } = browser;
  const { calls, layout, viewport, shown } = bench.viewer;
  const dbuUm = computed(() => layout.value?.info.dbuUm ?? 1);
  const dbuPerCssPx = () => viewport.camera.value.dbuPerPx * viewport.density.value;
  const asked = computed(() => {
    if (!browser.any.value || !browser.drawn.value || !viewport.size.value.width) return "";
    const box = boxToUm(visibleBox(viewport.camera.value, viewport.size.value), dbuUm.value);
    return question(box, dbuPerCssPx() * dbuUm.value);
  });
  const latest = new Latest(calls, (signal) => {
    if (!asked.value || !browser.changes.value || !shown.value) return undefined;
    const request = { ...(JSON.parse(asked.value) as { box: Box; umPerPx: number }), filter: browser.filter.value };
    const scene = browser.scene.value;
    return calls.call(Markers.method.inView, request, { signal }).then((view) => ({ view, scene }));
  });
  const view = computed(() =>
    latest.answer.value?.scene === browser.scene.value ? latest.answer.value.view : undefined,
  );
  const figures = computed(() => view.value?.shapes.flatMap((shape) => figuresOf(shape, dbuUm.value)) ?? []);
  const chosen = computed(() => figuresOf(browser.currentShape.value, dbuUm.value));

  const paint = (painting: Painting) => {
    if (!browser.drawn.value) return;
    for (const state of ["waived", "visited", "unvisited"] as const) {
      const alike = figures.value.filter((figure) => !figure.shape.difference && stateOf(figure) === state);
      if (alike.length) drawFigures(painting, alike, COLORS[painting.theme][state], state === "waived" ? 1.25 : 2);
    }
    const differences = figures.value.filter(({ shape }) => shape.difference);
    if (differences.length) drawDifferences(painting, differences, COLORS[painting.theme].waived);
    const [first] = chosen.value;
    if (first) (first.shape.difference ? drawChosenDifference : drawChosen)(painting, chosen.value);
    const { context, theme } = painting;
    Object.assign(context, { font: CROWD_FONT, textAlign: "center", strokeStyle: INKS[theme].halo, lineWidth: 3 });
    for (const crowd of view.value?.crowds ?? []) drawCrowd(painting, crowd);
  };

  const tapCrowd = ({ dbu, reachDbu }: Pointing): boolean => {
    const reach = Math.max(reachDbu, 1.4 * CROWD_RADIUS_PX * dbuPerCssPx());
    const crowd = view.value?.crowds.find(({ centre }) => {
      const at = centre && pointToDbu(centre, dbuUm.value);
      return at && Math.hypot(at.x - dbu.x, at.y - dbu.y) <= reach;
    });
    if (!crowd?.box || !crowd.example) return false;
    const box = boxToDbu(crowd.box, dbuUm.value);
    // No zoom would part markers that lie on one spot, or that fill the view already.
    const sidePx = sideOf(box) / dbuPerCssPx();
    if (sideOf(box) < 2 || sidePx > viewport.size.value.height / viewport.density.value / 2) choose(crowd.example);
    else viewport.rig.showBox(grown(box, sideOf(box) / 4));
    return true;
  };

  const choose: MarkerBrowser["chooseTapped"] = (shape) => {
    browser.chooseTapped(shape);
    if (bench.panel.value) bench.panel.value = PANEL_ID;
  };

  /** Another tap on the same spot takes the next marker there. */
  const tap = (at: Pointing): boolean => {
    if (bench.tool.value !== "select" || !browser.drawn.value) return false;
    if (tapCrowd(at)) return true;
    const hits = figuresAt(figures.value, at.dbu, at.reachDbu, dbuPerCssPx());
    const last = hits.findIndex(({ shape }) => sameId(shape.id, browser.choice.value?.id));
    const next = hits[last + 1];
    // After the last of them, the tap goes through to the layout.
    if (next) choose(next.shape);
    else if (last >= 0) browser.choice.value = undefined;
    return next !== undefined;
  };

  return { order: 30, inSpace: true, paint, tap };
}
