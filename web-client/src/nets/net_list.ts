import { create, equals, type MessageInitShape } from "@bufbuild/protobuf";
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { InTurn } from "../canvas/paced";
import { dbuUmOf, placeOf } from "../on_show";
import { Nets, type NetProbeSchema, type TracedNet } from "../generated/nets_pb";
import {
  NetMarkSchema,
  NetMarksSchema,
  NetSpotSchema,
  type NetMark,
  type NetMarks,
  type NetSpot,
} from "../generated/view_pb";
import { counted } from "../ui/kit";
import type { Workbench } from "../workbench";
import { nextColor } from "./colors";
import { spotOf, Trace, type Found } from "./trace";
import { oneForEach } from "../one_for_each";

export const PANEL_ID = "nets";
/** A picture takes 32 highlights, and a comparison needs some. */
export const MAX_NETS = 24;

export type Probe = MessageInitShape<typeof NetProbeSchema>;

export const netsOf = oneForEach((bench: Workbench) => new NetList(bench));

const sameSpot = (a?: NetSpot, b?: NetSpot) => (a && b ? equals(NetSpotSchema, a, b) : a === b);
const samePlace = ({ ends: [from, to] }: Trace, mark: NetMark) => sameSpot(from, mark.from) && sameSpot(to, mark.to);

/** The nets and paths that are traced in the top cell on show. */
export class NetList {
  readonly traces = signal<readonly Trace[]>([]);
  /** One of `traces`. */
  readonly chosen = signal<Trace | undefined>(undefined);
  readonly alone = signal(false);
  readonly visible = computed(() => this.traces.value.filter(({ hidden }) => !hidden.value));
  readonly marks = computed(() => {
    const marks = this.traces.value.map(({ mark }) => mark);
    return marks.length ? create(NetMarksSchema, { marks, alone: this.alone.value }) : undefined;
  });
  /** What the user asks for, in their order. */
  readonly steps: InTurn;

  /** Calls for nets that are not in the list yet. */
  private readonly underWay = signal(0);
  /** Highlights that the server holds for this page. */
  private held = { serial: 0, ids: new Set<number>() };

  constructor(readonly bench: Workbench) {
    this.steps = new InTurn(bench);
    this.followTopCell();
    effect(() => this.showHighlights());
    effect(() => this.releaseUnused());
  }

  /** Traces the net at a point. One that is in the list already is only chosen. */
  async light(from: Probe, signal: AbortSignal): Promise<{ trace: Trace; net: TracedNet; isNew: boolean }> {
    const { viewer } = this.bench;
    const serial = viewer.layout.peek()?.serial ?? 0;
    this.underWay.value++;
    try {
      const net = await viewer.calls.call(Nets.method.trace, { from }, { signal });
      this.hold({ net, serial });
      const mark = create(NetMarkSchema, { from: spotOf(net.starts[0] ?? {}, dbuUmOf(viewer)) });
      const known = this.traces.value.find(
        (trace) => samePlace(trace, mark) || (net.fingerprint && trace.net.value?.fingerprint === net.fingerprint),
      );
      const trace = known ?? this.add(mark, { net, serial });
      trace.hidden.value = false;
      this.chosen.value = trace;
      return { trace, net, isNew: !known };
    } finally {
      this.underWay.value--;
    }
  }

  connect(from: NetSpot, to: NetSpot): Trace {
    const mark = create(NetMarkSchema, { from, to });
    const trace = this.traces.value.find((other) => samePlace(other, mark)) ?? this.add(mark);
    trace.hidden.value = false;
    return (this.chosen.value = trace);
  }

  remove(trace: Trace): void {
    this.keep(this.traces.value.filter((other) => other !== trace));
  }

  /** Offers to undo it. */
  clear(): void {
    const marks = this.marks.value;
    if (!marks) return;
    this.keep([]);
    this.bench.say(`Removed ${counted(marks.marks.length, "net")}.`, this.bringingBack(marks, "Undo"));
  }

  /** An action that restores `marks`, while their top cell is on show. */
  bringingBack(marks: NetMarks, label: string) {
    const place = this.placeName();
    return { label, run: () => void (this.placeName() === place && this.restore(marks)) };
  }

  /** Makes the list like `wanted`, and traces only what is new. Returns the traces that had to go. */
  restore(wanted: NetMarks | undefined): Trace[] {
    const spare = new Set(this.traces.peek());
    const traces: Trace[] = [];
    batch(() => {
      for (const mark of wanted?.marks.filter(({ from }) => from).slice(0, MAX_NETS) ?? []) {
        const trace = [...spare].find((other) => samePlace(other, mark)) ?? new Trace(this.bench, mark);
        if (!spare.delete(trace)) this.chosen.value = trace;
        trace.color.value = mark.color & 0xffffff || nextColor(traces.map(({ color }) => color.peek()));
        trace.hidden.value = mark.hidden;
        traces.push(trace);
      }
      this.alone.value = wanted?.alone ?? false;
      this.keep(traces);
    });
    return [...spare];
  }

  private add(mark: NetMark, first?: Found): Trace {
    const traces = this.traces.value;
    if (traces.length >= MAX_NETS) throw new Error(`${MAX_NETS} nets are traced already. Remove some first.`);
    const trace = new Trace(this.bench, { ...mark, color: nextColor(traces.map(({ color }) => color.value)) }, first);
    this.traces.value = [...traces, trace];
    return trace;
  }

  private keep(traces: readonly Trace[]): void {
    batch(() => {
      for (const trace of this.traces.peek()) if (!traces.includes(trace)) trace.asking.stop();
      if (!traces.some((trace) => trace === this.chosen.peek())) this.chosen.value = traces.at(-1);
      if (!traces.length) this.alone.value = false;
      this.traces.value = traces;
    });
  }

  private placeName(which?: "formerTop"): string {
    return untracked(() => placeOf(this.bench.viewer, which));
  }

  /** Each top cell has its own nets. They are asked for only once the server has been told the new top. */
  private followTopCell(): void {
    const elsewhere = new Map<string, NetMarks | undefined>();
    let place = this.placeName();
    this.bench.viewer.shown.subscribe(() => {
      if (place && place === this.placeName("formerTop")) place = this.placeName();
      if (this.placeName() === place) return;
      elsewhere.set(place, this.marks.peek());
      place = this.placeName();
      this.steps.abandon();
      this.keep([]);
      this.restore(elsewhere.get(place));
    });
  }

  private showHighlights(): void {
    const { viewer } = this.bench;
    const serial = viewer.layout.value?.serial ?? 0;
    // A path lies on a net, and so must be drawn after it.
    const inOrder = this.visible.value.toSorted((a, b) => Number(a.isPath) - Number(b.isPath));
    const highlights = inOrder.flatMap(({ found: { value: found }, color }) =>
      found?.serial === serial && found.net.highlight ? [{ id: found.net.highlight, color: color.value }] : [],
    );
    const alone = this.alone.value;
    untracked(() => viewer.highlight("nets", highlights.length ? { serial, highlights, alone } : undefined));
  }

  private hold({ net, serial }: Found): void {
    if (serial > this.held.serial) this.held = { serial, ids: new Set() };
    if (serial === this.held.serial && net.highlight) this.held.ids.add(net.highlight);
  }

  /** Waits until no answer is on its way, since one could name a highlight again. */
  private releaseUnused(): void {
    const { calls, layout } = this.bench.viewer;
    const traces = this.traces.value;
    const inUse = traces.flatMap(({ found }) => found.value ?? []);
    for (const found of inUse) this.hold(found);
    if (this.underWay.value || traces.some(({ asking }) => asking.pending.value)) return;
    const { ids, serial } = this.held;
    const highlights = [...ids].filter((id) => !inUse.some(({ net }) => net.highlight === id));
    for (const id of highlights) ids.delete(id);
    if (highlights.length && serial === layout.peek()?.serial) calls.tell(Nets.method.release, { highlights });
  }
}
