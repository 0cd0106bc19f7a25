import type { PickedShape } from "../../generated/query_pb";
import { sameShape, type Selection } from "../inspect/selection";
import { sameLayer } from "../../on_show";

/**
 * The two shapes that two taps mean, among all that lie under them. Shapes of one layer are preferred. An outline or a
 * well that covers both spots is passed over, unless the user stepped down to it.
 */
export function pairToMeasure(
  { shapes: firsts, index }: Pick<Selection, "shapes" | "index">,
  seconds: readonly PickedShape[],
): [PickedShape, PickedShape] | undefined {
  const chosen = firsts[index];
  if (!chosen) return undefined;
  const others = seconds.filter((shape) => !sameShape(shape, chosen));
  const coversBoth = index === 0 && others.length < seconds.length;
  for (const first of coversBoth ? firsts : [chosen]) {
    const candidates = first === chosen ? others : others.filter((shape) => !firsts.some((it) => sameShape(it, shape)));
    const second = candidates.find(({ layer }) => sameLayer(layer, first.layer));
    if (second) return [first, second];
  }
  return others[0] && [chosen, others[0]];
}
