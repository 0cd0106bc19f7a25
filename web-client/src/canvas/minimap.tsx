import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Picture } from "../picture/compositor";
import { remembered } from "../storage";
import {
  clamp,
  fitted,
  inCssPx,
  orient,
  screenRect,
  toLayout,
  visibleBox,
  type Box,
  type Camera,
  type Size,
} from "../view/camera";
import { axesOf, type Eye } from "../view/eye";
import type { Viewport } from "../picture/viewport";
import type { Painting, Workbench } from "../workbench";
import { boxPath, fillTinted, INKS, polygonPath, strokeWithHalo } from "./drawing";
import { plus } from "../view/geometry";
import { minimapViews } from "./minimap_views";
import { blankContext, canvasOf, keepPainted } from "./surface";

export const showsMinimap = remembered("minimap.1", true);

const LONG_SIDE_PX = { least: 88, most: 176, partOfStage: 0.22 };
/** However thin the chip, a finger can hit its map. */
const SHORT_SIDE_PX = 44;
/** The backdrop is read at about its own size, and the 2D canvas shrinks that without aliasing. */
const SAMPLED_SIDE_PX = 768;
const MIN_MARK_PX = 7;

interface Chart {
  /** In CSS pixels. */
  readonly camera: Camera;
  readonly size: Size;
}

function chartOf(boundsDbu: Box, orientation: number, stageCssPx: Size): Chart {
  const { least, most, partOfStage } = LONG_SIDE_PX;
  const longPx = clamp(Math.min(stageCssPx.width, stageCssPx.height) * partOfStage, least, most);
  const extent = orient({ x: boundsDbu.x1 - boundsDbu.x0, y: boundsDbu.y1 - boundsDbu.y0 }, orientation);
  const longest = Math.max(Math.abs(extent.x), Math.abs(extent.y), 1);
  const side = (dbu: number) => Math.round(Math.max((Math.abs(dbu) / longest) * longPx, SHORT_SIDE_PX));
  const size = { width: side(extent.x), height: side(extent.y) };
  return { camera: fitted(boundsDbu, size, orientation), size };
}

function sampleChip(viewport: Viewport, chip: Picture | undefined, { camera, size }: Chart) {
  const times = Math.round(SAMPLED_SIDE_PX / Math.max(size.width, size.height));
  const sampled = { width: size.width * times, height: size.height * times };
  const image = viewport.read(inCssPx(camera, 1 / times), sampled, chip ? [chip] : []);
  return image && canvasOf(image);
}

/** The part of a view that is on the chart, or a mark on the border nearest to it. */
function viewPath(painting: Painting, viewDbu: Box): Path2D {
  const { x0, y0, x1, y1 } = visibleBox(painting.camera, painting.size);
  const inset = 2 * painting.camera.dbuPerPx;
  const [x, y] = [(at: number) => clamp(at, x0 + inset, x1 - inset), (at: number) => clamp(at, y0 + inset, y1 - inset)];
  return boxPath(painting, { x0: x(viewDbu.x0), y0: y(viewDbu.y0), x1: x(viewDbu.x1), y1: y(viewDbu.y1) }, MIN_MARK_PX);
}

function paintChart(painting: Painting, chip: HTMLCanvasElement | undefined, viewDbu: Box): void {
  const { context, size, theme } = painting;
  context.imageSmoothingQuality = "high";
  if (chip) context.drawImage(chip, 0, 0, size.width, size.height);
  const own = viewPath(painting, viewDbu);
  const outside = new Path2D(own);
  outside.rect(0, 0, size.width, size.height);
  context.fillStyle = `${INKS[theme].halo}55`;
  context.fill(outside, "evenodd");
  for (const { boxDbu, color } of minimapViews.value) strokeWithHalo(painting, viewPath(painting, boxDbu), color);
  strokeWithHalo(painting, own, INKS[theme].text);
}

/** An arrowhead that points the way in which a 3D view looks. */
function paintHeading(painting: Painting, eye: Eye): void {
  const { right, ahead } = axesOf(eye);
  const unit = painting.camera.dbuPerPx;
  const corner = (aside: number, along: number) => plus(plus(eye, right, aside * unit), ahead, along * unit);
  const path = polygonPath(painting, [corner(0, 0), corner(5, -13), corner(0, -10), corner(-5, -13)]);
  strokeWithHalo(painting, path, INKS[painting.theme].accent);
  fillTinted(painting, path, INKS[painting.theme].accent, 1);
}

/** A press inside the view's rectangle drags it from where it is held. Any other first brings it there. */
function bindMinimap(canvas: HTMLCanvasElement, { rig }: Viewport, chart: () => Chart | undefined): void {
  let held: { id: number; x: number; y: number } | undefined;
  const move = (event: PointerEvent) => {
    const camera = chart()?.camera;
    if (!camera || held?.id !== event.pointerId) return;
    rig.centreOn(toLayout(camera, { x: event.offsetX + held.x, y: event.offsetY + held.y }), 90);
  };
  canvas.addEventListener("pointerdown", (event) => {
    const camera = chart()?.camera;
    if (!camera || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    const { x, y, width, height } = screenRect(camera, rig.boxDbu);
    const off = { x: x + width / 2 - event.offsetX, y: y + height / 2 - event.offsetY };
    const inside = Math.abs(off.x) <= width / 2 && Math.abs(off.y) <= height / 2;
    held = { id: event.pointerId, ...(inside ? off : { x: 0, y: 0 }) };
    move(event);
  });
  canvas.addEventListener("pointermove", move);
  canvas.addEventListener("lostpointercapture", () => (held = undefined));
}

/** Returns the minimap's component. It stays away while everybody has the whole cell in view. */
export function createMinimap({ viewer, ground }: Workbench) {
  const { viewport } = viewer;
  const canvas = document.createElement("canvas");
  const bounds = computed(() => viewer.layout.value?.top?.boundsDbu);
  const orientation = computed(() => viewport.plan.value.orientation);
  const viewDbu = computed(() => visibleBox(viewport.plan.value, viewport.size.value));
  const wanted = computed(() => {
    const chip = bounds.value;
    const cuts = (view: Box) =>
      chip && (view.x0 > chip.x0 || view.y0 > chip.y0 || view.x1 < chip.x1 || view.y1 < chip.y1);
    return showsMinimap.value && [viewDbu.value, ...minimapViews.value.map(({ boxDbu }) => boxDbu)].some(cuts);
  });
  const chart = computed(() => {
    const [density, { width, height }] = [viewport.density.value, viewport.size.value];
    const stage = { width: width / density, height: height / density };
    return bounds.value && chartOf(bounds.value, orientation.value, stage);
  });
  const chip = computed(() => chart.value && sampleChip(viewport, viewport.wholeChip.value, chart.value));

  bindMinimap(canvas, viewport, () => chart.value);
  keepPainted(viewport, () => {
    if (!wanted.value || !chart.value) return;
    const [density, { width, height }] = [viewport.density.value, chart.value.size];
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = blankContext(canvas, Math.round(width * density), Math.round(height * density), density);
    const painting = { ...chart.value, context, dbuUm: 1, theme: ground.value };
    paintChart(painting, chip.value, viewDbu.value);
    const { eye } = viewport.camera.value;
    if (eye) paintHeading(painting, eye);
  });

  return function Minimap() {
    const holder = useRef<HTMLDivElement>(null);
    useLayoutEffect(() => holder.current?.append(canvas), []);
    const label = "Minimap. Tap or drag in it to move the view";
    return <div class="minimap floating" role="img" aria-label={label} hidden={!wanted.value} ref={holder} />;
  };
}
