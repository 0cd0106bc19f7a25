// A width, gap or distance is a claim about the layout, which a new version of the file may make untrue.

import { effect, signal, untracked } from "@preact/signals";
import { counted } from "../../format";
import { Geometry } from "../../generated/query_pb";
import { Ruler_Kind, type Ruler } from "../../generated/ruler_pb";
import { dbuUmOf, sameLayer } from "../../on_show";
import { Latest } from "../../ui/latest";
import type { Point } from "../../view/camera";
import { distance, midpoint } from "../../view/geometry";
import type { OpenLayout, Viewer } from "../../viewer";
import type { Workbench } from "../../workbench";
import { sameShape } from "../inspect/selection";
import { makeRuler, pointsOf, readingsOf, rulerText } from "./ruler";
import type { RulerStore } from "./ruler_store";

/** How far its edges are looked for, in lengths of the ruler. */
const REACH = { span: 8, shape: 2 };

/** The same measure of the layout on show. Without its edges, it is only a length. */
async function measuredAgain(viewer: Viewer, ruler: Ruler, signal: AbortSignal): Promise<Ruler> {
  const { calls } = viewer;
  const { kind, layer } = ruler;
  const dbuUm = dbuUmOf(viewer);
  const [from, to] = pointsOf(ruler, dbuUm);
  if (!from || !to) return ruler;
  const lengthDbu = Math.max(distance(from, to), 1);

  const isOnEdge = async (atDbu: Point) =>
    (await calls.call(Geometry.method.snap, { atDbu, reachDbu: 0.5 }, { signal })).atDbu !== undefined;
  if ((await Promise.all([from, to].map(isOnEdge))).every(Boolean)) return ruler;

  const span = async () => {
    const request = { atDbu: midpoint(from, to), rangeDbu: REACH.span * lengthDbu, layer };
    const { spans } = await calls.call(Geometry.method.span, request, { signal });
    return spans.find(({ gap }) => gap === (kind === Ruler_Kind.GAP));
  };
  const shapesAt = async (atDbu: Point) => {
    const { shapes } = await calls.call(Geometry.method.pick, { atDbu, reachDbu: REACH.shape * lengthDbu }, { signal });
    return shapes.filter((shape) => sameLayer(shape.layer, layer));
  };
  const between = async () => {
    const [[first], others] = await Promise.all([shapesAt(from), shapesAt(to)]);
    const second = first && others.find((shape) => !sameShape(shape, first));
    return second && calls.call(Geometry.method.distance, { first: first.id, second: second.id }, { signal });
  };
  const { fromDbu, toDbu } = (await (kind === Ruler_Kind.DISTANCE ? between() : span())) ?? {};
  return fromDbu && toDbu
    ? makeRuler(kind, [fromDbu, toDbu], dbuUm, layer)
    : makeRuler(Ruler_Kind.LINE, [from, to], dbuUm);
}

/** Empty if every reading is as it was. */
function newsOf(changes: ReadonlyMap<Ruler, Ruler>, dbuUm: number): string {
  const differing = [...changes].filter(
    ([was, now]) => was.kind !== now.kind || rulerText(was, dbuUm) !== rulerText(now, dbuUm),
  );
  const [was, now] = differing.at(-1) ?? [];
  if (!was || !now) return "";
  const subject = `The ${readingsOf(was, dbuUm)[0].name.toLowerCase()} of ${rulerText(was, dbuUm)}`;
  const fate = was.kind === now.kind ? `is now ${rulerText(now, dbuUm)}` : "is no longer there";
  const others = differing.length > 1 ? `, and ${counted(differing.length - 1, "other ruler")} changed` : "";
  return `${subject} ${fate}${others}.`;
}

/** After each reload, measures again what was measured on a layer: at once, or when that layer is next shown. */
export function remeasureOnReload(bench: Workbench, store: RulerStore): void {
  const { viewer } = bench;
  const doubtful = signal<readonly Ruler[]>([]);
  let before: OpenLayout | undefined;
  effect(() => {
    const now = viewer.layout.value;
    if (now && before?.id === now.id && before.info.revision !== now.info.revision)
      doubtful.value = store.rulers.peek().filter(({ layer }) => layer);
    before = now;
  });

  const check = async (rulers: readonly Ruler[], signal: AbortSignal) => {
    const changes = new Map<Ruler, Ruler>();
    for (const ruler of rulers) {
      const again = await measuredAgain(viewer, ruler, signal);
      if (again !== ruler) changes.set(ruler, again);
    }
    doubtful.value = doubtful.value.filter((ruler) => !rulers.includes(ruler));
    store.replace(changes);
    const news = newsOf(changes, dbuUmOf(viewer));
    const shown = bench.notice.value;
    if (news) bench.notice.value = { ...shown, text: shown ? `${shown.text} ${news}` : news };
  };
  new Latest(viewer.calls, (signal) => {
    const layers = viewer.shown.value ? viewer.layout.peek()?.layers : undefined;
    const isHidden = ({ layer: id }: Ruler) => {
      const layer = id && layers?.byNumber(id.layer, id.datatype);
      return layer && !layers?.isShown(layer);
    };
    const waiting = doubtful.value;
    return untracked(() => {
      const due = waiting.filter((ruler) => store.rulers.value.includes(ruler) && !isHidden(ruler));
      return due.length ? check(due, signal) : undefined;
    });
  });
}
