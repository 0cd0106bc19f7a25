import type { CellBoxes, LabelsAnswer_Label } from "../../generated/query_pb";
import { shortened } from "../../format";
import { screenRect, toScreen, type Point, type Rect } from "../../view/camera";
import type { Painting } from "../../workbench";
import { boxPath, fillTinted, INKS, onScreen, polygonPath, strokeWithHalo } from "../drawing";
import { pairs } from "../../view/geometry";
import { abridged, drawTag, drawTexts, TEXT_HEIGHT_PX, textWidth, type PlacedText } from "../tags";
import type { Occupancy } from "../occupancy";

const GAP_PX = 2;
/** Further out than this, a label matters to nothing that is seen. */
const NEAR_PX = 600;
const INSET_PX = 4;
const MIN_NAME_LETTERS = 5;
const UNDEFINED_SIDE_PX = 9;

const padded = ({ x, y, width, height }: Rect): Rect => ({
  x: x - GAP_PX,
  y: y - GAP_PX / 2,
  width: width + 2 * GAP_PX,
  height: height + GAP_PX,
});

/**
 * The server has thinned the labels, but by an estimate of their widths and perhaps for an earlier scale. Those that
 * would still overlap give way to the ones before them.
 */
export function drawLabels(painting: Painting, labels: readonly LabelsAnswer_Label[], taken: Occupancy): void {
  const { context, camera, theme } = painting;
  const texts: PlacedText[] = [];
  for (const label of labels) {
    const at = toScreen(camera, { x: label.xDbu, y: label.yDbu });
    if (!onScreen(painting, at, NEAR_PX)) continue;
    const text = shortened(label.text);
    const width = textWidth(context, text);
    const rect = { x: at.x - width / 2, y: at.y - TEXT_HEIGHT_PX / 2, width, height: TEXT_HEIGHT_PX };
    if (!taken.claim(padded(rect)) || !onScreen(painting, at, width / 2 + TEXT_HEIGHT_PX)) continue;
    texts.push({ text, x: rect.x, y: rect.y, color: label.layer ? INKS[theme].text : INKS[theme].accent });
  }
  drawTexts(painting, texts);
}

/** As much of `name` as fits `roomPx`, if that is enough to read. */
function fitting(context: CanvasRenderingContext2D, name: string, roomPx: number): string | undefined {
  const whole = abridged(shortened(name));
  const width = textWidth(context, whole);
  if (width <= roomPx) return whole;
  // Cells of one library share the start of their names.
  const letters = Math.floor((whole.length * roomPx) / width) - 2;
  return letters >= MIN_NAME_LETTERS ? `…${whole.slice(-letters)}` : undefined;
}

export function drawOutlines(painting: Painting, { boxes, coarseDbu }: CellBoxes): void {
  const inks = INKS[painting.theme];
  const [coarse, closed, missing] = [new Path2D(), new Path2D(), new Path2D()];
  const corners = pairs(coarseDbu);
  for (let at = 0; at < corners.length; at += 2) {
    const [low, high] = [corners[at], corners[at + 1]];
    if (low && high) boxPath(painting, { x0: low.x, y0: low.y, x1: high.x, y1: high.y }, 0, coarse);
  }
  for (const box of boxes) {
    if (box.cornersDbu.length) polygonPath(painting, pairs(box.cornersDbu), closed);
    else if (box.boundsDbu && box.undefined) boxPath(painting, box.boundsDbu, UNDEFINED_SIDE_PX, missing);
    else if (box.boundsDbu) boxPath(painting, box.boundsDbu, 3, closed);
  }
  fillTinted(painting, coarse, inks.muted, 0.3);
  strokeWithHalo(painting, closed, inks.muted, 1);
  strokeWithHalo(painting, missing, inks.warning);
}

/** The server could not look at all of `what`. */
export function drawIncomplete(painting: Painting, what: string, taken: Occupancy): void {
  const at = { x: painting.size.width / 2, y: painting.size.height - 80 };
  taken.claim(drawTag(painting, `Zoom in to see all ${what}`, at, { color: INKS[painting.theme].warning }));
}

/** A name goes in the top left corner of what is seen of its outline, and beside the mark of an undefined cell. */
export function drawOutlineNames(painting: Painting, { boxes, names }: CellBoxes, taken: Occupancy): void {
  const { context, camera, size, theme } = painting;
  const texts: PlacedText[] = [];
  const place = (text: string | undefined, { x, y }: Point, color: string) => {
    if (!text || !onScreen(painting, { x, y }, NEAR_PX)) return;
    if (taken.claim(padded({ x, y, width: textWidth(context, text), height: TEXT_HEIGHT_PX }))) {
      texts.push({ text, x, y, color });
    }
  };
  for (const box of boxes) {
    if (!box.boundsDbu) continue;
    const name = names[box.cell] ?? "";
    const rect = screenRect(camera, box.boundsDbu);
    if (box.undefined) {
      const beside = { x: rect.x + UNDEFINED_SIDE_PX, y: rect.y - TEXT_HEIGHT_PX / 2 };
      place(`${abridged(shortened(name), 40)} (undefined)`, beside, INKS[theme].warning);
      continue;
    }
    const [left, top] = [Math.max(rect.x, 0), Math.max(rect.y, 0)];
    const [right, bottom] = [Math.min(rect.x + rect.width, size.width), Math.min(rect.y + rect.height, size.height)];
    if (bottom - top < TEXT_HEIGHT_PX + INSET_PX || right - left < 8 * INSET_PX) continue;
    const text = fitting(context, name, right - left - 2 * INSET_PX);
    // A turned cell does not reach the corner of its bounds.
    const middle = { x: (left + right - textWidth(context, text ?? "")) / 2, y: (top + bottom - TEXT_HEIGHT_PX) / 2 };
    place(text, box.cornersDbu.length ? middle : { x: left + INSET_PX, y: top + INSET_PX / 2 }, INKS[theme].muted);
  }
  drawTexts(painting, texts);
}
