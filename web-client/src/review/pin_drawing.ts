import { drawDepth, fillTinted, INKS, onLayer, polygonPath, strokeWithHalo } from "../canvas/drawing";
import { NoteFigure_Kind, type NoteFigure } from "../generated/review_pb";
import { ON_COLOUR } from "../presence/looks";
import { cornersOf, middleOf, type Point, type Rect } from "../view/camera";
import { boxToDbu } from "../view/units";
import type { Painting } from "../workbench";
import { boundsUmOf, pointsDbuOf } from "./figures";

export interface PinLook {
  readonly colour: string;
  readonly current?: boolean;
  /** Dashed, since the layout under it may have changed. */
  readonly fromAnotherRevision?: boolean;
  /** Flagged, since it has. */
  readonly changed?: boolean;
}

export const PIN_PX = 26;
const RADIUS_PX = PIN_PX / 2;
const FLAG_PX = 6.5;
const DIGIT_PX = 7.5;
const MIN_OUTLINE_PX = 4;

const widthFor = (text: string) => Math.max(PIN_PX, Math.ceil(text.length * DIGIT_PX) + 11);

function write({ context }: Painting, text: string, { x, y, width, height }: Rect, colour: string): void {
  context.font = "700 12px Inter, system-ui, sans-serif";
  context.textAlign = "center";
  context.fillStyle = colour;
  context.fillText(text, x + width / 2, y + height / 2 + 4.3);
}

/** People's colours and inks are bright, so they have a dark halo on either ground. */
export const darkHaloed = (painting: Painting): Painting => ({ ...painting, theme: "dark" });

/** A bubble whose lower left corner points at `tipPx`. Returns where it went. */
export function drawPin(painting: Painting, tipPx: Point, text: string, look: PinLook): Rect {
  const { context, theme } = darkHaloed(painting);
  const rect = { x: Math.round(tipPx.x), y: Math.round(tipPx.y) - PIN_PX, width: widthFor(text), height: PIN_PX };
  const path = new Path2D();
  path.roundRect(rect.x, rect.y, rect.width, rect.height, [RADIUS_PX, RADIUS_PX, RADIUS_PX, 1]);
  const ring = (colour: string, widthPx: number) => {
    context.strokeStyle = colour;
    context.lineWidth = widthPx;
    context.stroke(path);
  };
  context.lineJoin = "round";
  if (look.current) ring(INKS[theme].halo, 10);
  if (look.current) ring(INKS[theme].text, 7);
  ring(INKS[theme].halo, 3);
  context.fillStyle = look.fromAnotherRevision ? ON_COLOUR : look.colour;
  context.fill(path);
  if (look.fromAnotherRevision) {
    context.setLineDash([4, 2.5]);
    ring(look.colour, 1.5);
    context.setLineDash([]);
  }
  write(painting, text, rect, look.fromAnotherRevision ? look.colour : ON_COLOUR);
  if (look.changed) drawFlag(painting, { x: rect.x + rect.width - 1, y: rect.y + 1 });
  return rect;
}

function drawFlag(painting: Painting, { x, y }: Point): void {
  const disc = new Path2D();
  disc.arc(x, y, FLAG_PX, 0, 2 * Math.PI);
  strokeWithHalo(darkHaloed(painting), disc, INKS.dark.ruler, 1);
  fillTinted(painting, disc, INKS.dark.ruler, 1);
  write(painting, "!", { x, y, width: 0, height: 0 }, ON_COLOUR);
}

/** A stack of cards, which is unlike a pin, so that a count is not taken for a comment's number. */
export function drawCluster(painting: Painting, centrePx: Point, count: number): Rect {
  const { context, theme } = painting;
  const text = `×${count < 1000 ? count : `${Math.floor(count / 1000)}k`}`;
  const [width, height] = [widthFor(text), PIN_PX - 4];
  const rect = { x: Math.round(centrePx.x - width / 2), y: Math.round(centrePx.y - height / 2), width, height };
  context.lineWidth = 3;
  context.strokeStyle = INKS[theme].halo;
  for (const shiftPx of [3, 0]) {
    context.beginPath();
    context.roundRect(rect.x + shiftPx, rect.y - shiftPx, width, height, 6);
    context.stroke();
    context.fillStyle = shiftPx ? INKS[theme].muted : INKS[theme].text;
    context.fill();
  }
  write(painting, text, rect, INKS[theme].halo);
  return rect;
}

/** The box or shape that a comment is about. */
export function drawAnchor(anywhere: Painting, figure: NoteFigure, look: PinLook): void {
  const painting = onLayer(anywhere, figure.layer);
  const { camera, context, dbuUm, heights } = painting;
  const box = boxToDbu(boundsUmOf(figure), dbuUm);
  const isSmall = Math.max(box.x1 - box.x0, box.y1 - box.y0) < MIN_OUTLINE_PX * camera.dbuPerPx;
  const isPolygon = figure.kind === NoteFigure_Kind.SHAPE && figure.xyUm.length > 4;
  const outline = isSmall ? [middleOf(box)] : isPolygon ? pointsDbuOf(figure, dbuUm) : cornersOf(box);
  drawDepth(darkHaloed(painting), [outline], look.colour, heights?.of(figure.layer));
  if (isSmall) return;
  const path = polygonPath(painting, outline);
  if (look.current) fillTinted(painting, path, look.colour, 0.12);
  context.setLineDash(look.fromAnotherRevision ? [5, 4] : []);
  strokeWithHalo(darkHaloed(painting), path, look.colour, look.current ? 2.5 : 2);
  context.setLineDash([]);
}
