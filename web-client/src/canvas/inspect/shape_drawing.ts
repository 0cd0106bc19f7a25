import { PickedShape_Kind, type PickedShape } from "../../generated/query_pb";
import { shortened } from "../../format";
import { middleOf, screenRect, toScreen } from "../../view/camera";
import type { Painting } from "../../workbench";
import { boxPath, drawDepth, fillTinted, linePath, onLayer, onScreen, polygonPath, strokeWithHalo } from "../drawing";
import { pairs } from "../../view/geometry";
import { drawTag } from "../tags";
import { outlineOf } from "./shape_facts";

/** A shape smaller than this gets a ring, so that it can be found. */
const RING_PX = 11;

export function drawShape(anywhere: Painting, shape: PickedShape, color: string): void {
  const painting = onLayer(anywhere, shape.layer);
  drawDepth(painting, [outlineOf(shape)], color, painting.heights?.of(shape.layer));
  const { context, camera } = painting;
  const outline = polygonPath(painting, outlineOf(shape));
  fillTinted(painting, outline, color, 0.22);
  strokeWithHalo(painting, outline, color, 2);
  if (!shape.boundsDbu) return;

  const { width, height } = screenRect(camera, shape.boundsDbu);
  const middle = toScreen(camera, middleOf(shape.boundsDbu));
  if (Math.max(width, height) < RING_PX && onScreen(painting, middle, RING_PX)) {
    const ring = new Path2D();
    ring.arc(middle.x, middle.y, RING_PX, 0, 2 * Math.PI);
    strokeWithHalo(painting, ring, color);
  }
  if (shape.kind === PickedShape_Kind.PATH && shape.widthDbu > RING_PX * camera.dbuPerPx) {
    context.setLineDash([6, 5]);
    strokeWithHalo(painting, linePath(painting, pairs(shape.spineDbu)), color, 1);
    context.setLineDash([]);
  }
}

/** The shape, in a dashed frame for the placement that holds it. */
export function drawSelected(painting: Painting, shape: PickedShape, color: string): void {
  const holder = shape.path.at(-1)?.boundsDbu;
  if (holder) {
    painting.context.setLineDash([5, 5]);
    strokeWithHalo(painting, boxPath(onLayer(painting, shape.layer), holder), color, 1);
    painting.context.setLineDash([]);
  }
  const [anchor] = shape.kind === PickedShape_Kind.LABEL ? outlineOf(shape) : [];
  if (anchor) drawTag(painting, shortened(shape.text), toScreen(painting.camera, anchor), { color });
  else drawShape(painting, shape, color);
}
