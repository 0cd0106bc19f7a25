import { signal } from "@preact/signals";
import { MessageSquarePlus } from "lucide-preact";
import { shapeActions } from "../canvas/actions";
import { rounded } from "../view/geometry";
import { outlineOf, pathText } from "../canvas/inspect/shape_facts";
import { NoteFigure_Kind, type NoteFigure } from "../generated/review_pb";
import { colourOf } from "../presence/looks";
import { peopleOf } from "../presence/people";
import { boxAround, type Point } from "../view/camera";
import { pointToUm } from "../view/units";
import type { Pointing } from "../workbench";
import { makeFigure } from "./figures";
import { MAX_FIGURE_POINTS, MAX_TEXT_LENGTH } from "./limits";
import { drawAnchor } from "./pin_drawing";
import type { Review } from "./review";

/** The ways to say what a new comment is about: a tap, a dragged box, or a shape that the inspector shows. */
export function addCommentTool(review: Review): void {
  const { bench } = review;
  const dragged = signal<NoteFigure | undefined>(undefined);
  const figureOf = (kind: NoteFigure_Kind, ...at: Pointing[]) =>
    makeFigure(
      kind,
      at.map(({ dbu }) => rounded(dbu)),
      review.dbuUm,
      { layer: at[0]?.layer },
    );

  bench.handiwork.push(() => dragged.value !== undefined || review.draft.value !== undefined);
  bench.tools.push({
    id: "comment",
    label: "Comment",
    icon: MessageSquarePlus,
    keys: ["c"],
    inSpace: true,
    available: review.mayWrite,
    Options: () =>
      review.draft.value ? null : (
        <span class="hint">{bench.viewer.viewport.inSpace.value ? "Pick a point" : "Pick a point, or drag a box"}</span>
      ),
    tap: (at) => review.start(figureOf(NoteFigure_Kind.POINT, at)),
    drag: (from) => ({
      move: (to) => (dragged.value = figureOf(NoteFigure_Kind.BOX, from, to)),
      end: (to) => {
        dragged.value = undefined;
        review.start(figureOf(NoteFigure_Kind.BOX, from, to));
      },
      cancel: () => (dragged.value = undefined),
    }),
  });

  bench.overlays.push({
    order: 70,
    transient: true,
    paint: (painting) => {
      const colour = colourOf(peopleOf(bench).me.value?.person);
      if (dragged.value) drawAnchor(painting, dragged.value, { colour, current: true });
    },
  });

  shapeActions.push({
    label: "Comment on this shape",
    icon: MessageSquarePlus,
    available: review.mayWrite,
    run: (shape, atDbu) => {
      const details = {
        layer: shape.layer,
        path: pathText(shape, review.topName ?? "").slice(-MAX_TEXT_LENGTH),
        pin: pointToUm(rounded(atDbu), review.dbuUm),
      };
      review.start(makeFigure(NoteFigure_Kind.SHAPE, storable(outlineOf(shape), atDbu), review.dbuUm, details));
    },
  });
}

/** An outline of too many points becomes the two corners of its bounds. */
function storable(outline: Point[], fallback: Point): Point[] {
  if (outline.length <= MAX_FIGURE_POINTS) return outline.length ? outline : [fallback];
  const { x0, y0, x1, y1 } = boxAround(outline);
  return [
    { x: x0, y: y0 },
    { x: x1, y: y1 },
  ];
}
