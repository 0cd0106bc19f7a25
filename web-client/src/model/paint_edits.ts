import { create } from "@bufbuild/protobuf";
import {
  PaintEditSchema,
  RestyleSchema,
  RestylingSchema,
  StippleSchema,
  type Paint,
  type PaintEdit,
  type Restyle,
  type Restyling,
  type Row,
  type Stipple,
} from "../generated/show_pb";
import type { Layer } from "./entries";

/** What a user changes. A field that is present but undefined goes back to the style's own value. */
export type PaintChange = Partial<Pick<PaintEdit, "fill" | "frame" | "opacity" | "stipple" | "lineWidthPx">>;

export const NO_STIPPLE = create(StippleSchema);

/** Of a plain fill that was stippled or hollow before: solid would hide all below it. */
const TRANSLUCENT = 0.4;
/** From afar, a layer that is only outlined still shows this much. */
const HOLLOW_FROM_AFAR = 0.15;

export const stippleKey = (stipple: Stipple | undefined): string =>
  stipple?.rows.length ? `${stipple.widthPx}:${stipple.rows.join()}` : "";

/** The opacity from afar follows the one that is set, and is the style's own where that one is. */
function farOpacityFor(opacity: number, usual: number, usualFar: number): number {
  if (opacity >= usual) return usual === 1 ? usualFar : usualFar + ((1 - usualFar) * (opacity - usual)) / (1 - usual);
  const least = Math.min(usualFar, HOLLOW_FROM_AFAR);
  return least + ((usualFar - least) * opacity) / usual;
}

export function editedPaint(paint: Paint, edit: PaintChange): Paint {
  const stipple = !edit.stipple ? paint.stipple : edit.stipple.rows.length ? edit.stipple : undefined;
  const sameKind = !edit.stipple || (paint.opacity > 0 && !stipple === !paint.stipple);
  const usual = sameKind ? paint.opacity : stipple ? 1 : TRANSLUCENT;
  const opacity = Math.fround(edit.opacity ?? usual);
  return {
    ...paint,
    stipple,
    opacity,
    farOpacity: Math.fround(farOpacityFor(edit.opacity ?? usual, usual, paint.farOpacity)),
    fill: edit.fill ?? paint.fill,
    frame: edit.frame ?? paint.frame,
    outlineTone: edit.frame === undefined ? paint.outlineTone : 1,
    lineWidthPx: edit.lineWidthPx ?? paint.lineWidthPx,
  };
}

const FIELDS = PaintEditSchema.fields.map(({ localName }) => localName as keyof PaintEdit & keyof Paint);

function extend(runs: number[], row: number): void {
  const count = runs.at(-1) ?? 0;
  if ((runs.at(-2) ?? NaN) + count === row) runs[runs.length - 1] = count + 1;
  else runs.push(row, 1);
}

/** What turns the server's `rows` into `layers`. Each value is said once, with the runs of rows that take it. */
export function restylingOf(layers: readonly Layer[], rows: readonly Row[]): Restyling | undefined {
  const orderRuns: number[] = [];
  if (layers.some(({ row }, index) => row < (layers[index - 1]?.row ?? 0))) {
    for (const { row } of layers) extend(orderRuns, row);
  }

  const restyles = new Map<string, Restyle>();
  for (const { row, paint } of layers) {
    const served = rows[row]?.paint;
    if (!served || served === paint) continue;
    for (const field of FIELDS) {
      const textOf = (of: Paint) => (field === "stipple" ? stippleKey(of.stipple) : JSON.stringify(of[field]));
      if (paint[field] === served[field] || textOf(paint) === textOf(served)) continue;
      if (field === "stippleShift" && !paint.stipple) continue;
      const key = `${field} ${textOf(paint)}`;
      const restyle = restyles.get(key) ?? create(RestyleSchema, { edit: { [field]: paint[field] ?? NO_STIPPLE } });
      restyles.set(key, restyle);
      extend(restyle.runs, row);
    }
  }
  if (!orderRuns.length && !restyles.size) return undefined;
  return create(RestylingSchema, { orderRuns, restyles: [...restyles.values()] });
}
