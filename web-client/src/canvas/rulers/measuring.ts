import { computed, signal } from "@preact/signals";
import { Geometry, type SpanAnswer_Span } from "../../generated/query_pb";
import { Ruler_Kind, type Ruler } from "../../generated/ruler_pb";
import type { Point } from "../../view/camera";
import type { Drag, Pointing, Workbench } from "../../workbench";
import { distance } from "../../view/geometry";
import { isSameSpot, nextAfter, type Selection } from "../inspect/selection";
import { InTurn, paced } from "../paced";
import { dbuUmOf, sameLayer } from "../../on_show";
import { allowedDirection, carriedAim, freeAim, snappedAim, type Aim, type Constraint, type Sighting } from "./aim";
import { makeRuler, MAX_RULER_POINTS, pointsOf, takesThreePoints } from "./ruler";
import type { RulerStore } from "./ruler_store";
import { pairToMeasure } from "./shape_pair";

export type Mode = "line" | "segments" | "span" | "between" | "radius" | "angle";

/** The modes in which the user sets each point: what they make, and of how many points at most. */
const POINTWISE: Partial<Record<Mode, { kind: Ruler_Kind; points: number }>> = {
  line: { kind: Ruler_Kind.LINE, points: 2 },
  segments: { kind: Ruler_Kind.LINE, points: MAX_RULER_POINTS },
  radius: { kind: Ruler_Kind.RADIUS, points: 3 },
  angle: { kind: Ruler_Kind.ANGLE, points: 3 },
};

interface Grip {
  readonly ruler: Ruler;
  readonly index: number;
}

/** The ruler tool at work: turns taps and drags into rulers, in their order however late the server answers. */
export class Measuring {
  readonly mode = signal<Mode>("line");
  readonly constraint = signal<Constraint>(0);
  readonly snaps = signal(true);
  /** The points set so far. */
  readonly points = signal<readonly Point[]>([]);
  /** The first of two shapes to measure between. */
  readonly firstPick = signal<Selection | undefined>(undefined);
  /** The point of a finished ruler that is being moved. */
  readonly grip = signal<Grip | undefined>(undefined);
  readonly pointer = signal<Pointing | undefined>(undefined);

  private readonly sighting = computed(() => {
    const at = this.pointer.value;
    return at && (this.grip.value || this.mode.value in POINTWISE) ? this.sight(at, this.grip.value) : undefined;
  });
  private readonly snapUnderPointer;
  private readonly spanUnderPointer;
  private readonly steps: InTurn;
  private lastSpan: { at: Pointing; index: number; ruler: Ruler } | undefined;

  readonly aim = computed((): Aim | undefined => {
    const [sighting, snap] = [this.sighting.value, this.snapUnderPointer.answer.value];
    if (!sighting || !snap) return sighting && freeAim(sighting);
    return snap.question === sighting ? snappedAim(sighting, snap.answer) : carriedAim(sighting, snap.answer);
  });

  /** The ruler that the next tap, or the end of the drag, would make. */
  readonly draft = computed((): Ruler | undefined => {
    const [grip, aim] = [this.grip.value, this.aim.value];
    if (grip) return aim ? this.moved(grip, aim.dbu) : grip.ruler;
    const span = this.spanUnderPointer.answer.value?.answer[0];
    if (span) return this.across(span);
    const points = aim ? [...this.points.value, aim.dbu] : this.points.value;
    return points.length > 1 ? this.through(points) : undefined;
  });

  constructor(
    private readonly bench: Workbench,
    private readonly store: RulerStore,
  ) {
    const { calls } = bench.viewer;
    this.steps = new InTurn(bench);
    const toSnap = computed(() => (this.snaps.value ? this.sighting.value : undefined));
    this.snapUnderPointer = paced(calls, toSnap, (at, signal) => calls.call(Geometry.method.snap, at, { signal }));
    const toSpan = computed(() => (this.mode.value === "span" && !this.grip.value ? this.pointer.value : undefined));
    this.spanUnderPointer = paced(calls, toSpan, (at, signal) => this.spansAt(at, signal));
  }

  get started(): boolean {
    return this.points.value.length > 0 || this.firstPick.value !== undefined;
  }

  get canFinish(): boolean {
    return this.mode.value === "segments" && this.points.value.length > 1;
  }

  chooseMode(mode: Mode): void {
    this.cancel();
    this.steps.add(() => void (this.mode.value = mode));
  }

  tap(at: Pointing): void {
    this.steps.add((signal) => {
      const mode = this.mode.value;
      if (mode === "span") return this.setSpan(at, signal);
      return mode === "between" ? this.setShape(at, signal) : this.setPoint(at, signal);
    });
  }

  /** A mouse pans. A finger or a pen draws a line whole, or else slides to one point. */
  drag(from: Pointing): Drag | undefined {
    const draws = from.kind !== "mouse" && POINTWISE[this.mode.value]?.kind === Ruler_Kind.LINE && !this.started;
    const moving = this.dragEnd(from, this.store.rulers.value);
    if (moving || !draws) return moving ?? this.hold(from);
    this.tap(from);
    return { ...this.slide(from, (at) => this.tap(at)), cancel: () => this.cancel() };
  }

  hold(at: Pointing): Drag | undefined {
    if (at.kind === "mouse" || this.mode.value === "between") return undefined;
    return this.dragEnd(at, this.store.rulers.value) ?? this.slide(at, (end) => this.tap(end));
  }

  /** Moves the nearest point of `rulers`, if one is within reach. */
  dragEnd(from: Pointing, rulers: readonly Ruler[]): Drag | undefined {
    if (this.started) return undefined;
    const grips = rulers.flatMap((ruler) =>
      pointsOf(ruler, this.dbuUm).map((point, index) => ({ ruler, index, offDbu: distance(point, from.dbu) })),
    );
    const [grip] = grips.toReversed().sort((a, b) => a.offDbu - b.offDbu);
    if (!grip || grip.offDbu > from.reachDbu) return undefined;
    this.grip.value = grip;
    const drop = (at: Pointing) =>
      this.steps.add(async (signal) => {
        try {
          this.store.put(this.moved(grip, await this.settle(this.sight(at, grip), signal)), grip.ruler);
        } finally {
          if (this.grip.value === grip) this.grip.value = undefined;
        }
      });
    return { ...this.slide(from, drop), cancel: () => this.cancel() };
  }

  /** Ends a line of several segments at its last point. */
  finish(): void {
    this.steps.add(() => this.complete());
  }

  takeBack(): void {
    this.steps.add(() => {
      this.firstPick.value = undefined;
      this.points.value = this.points.value.slice(0, -1);
    });
  }

  /** Returns whether anything was under way. A ruler whose last tap only waits for the server is still made. */
  cancel(): boolean {
    this.pointer.value = undefined;
    this.steps.add(() => {
      this.points.value = [];
      this.firstPick.value = this.grip.value = undefined;
    });
    return this.started;
  }

  /** For when other geometry is shown. */
  abandon(): void {
    this.steps.abandon();
    this.cancel();
  }

  private complete(): void {
    const points = this.points.value;
    this.points.value = [];
    if (points.length > 1) this.store.put(this.through(points));
  }

  private get dbuUm(): number {
    return dbuUmOf(this.bench.viewer);
  }

  private slide(from: Pointing, onEnd: (at: Pointing) => void): Drag {
    this.pointer.value = from;
    return {
      move: (to) => (this.pointer.value = to),
      end: (at) => {
        const last = this.pointer.value;
        onEnd(at);
        // The draft stays until the ruler takes its place.
        this.steps.add(() => {
          if (this.pointer.value === last) this.pointer.value = undefined;
        });
      },
      cancel: () => (this.pointer.value = undefined),
    };
  }

  private sight({ dbu, reachDbu, shift }: Pointing, grip?: Grip): Sighting {
    const kind = grip?.ruler.kind ?? POINTWISE[this.mode.value]?.kind;
    const neighbour = grip && pointsOf(grip.ruler, this.dbuUm)[Math.abs(grip.index - 1)];
    const anchorDbu = kind === Ruler_Kind.RADIUS ? undefined : (neighbour ?? this.points.value.at(-1));
    const chosen = kind === Ruler_Kind.ANGLE ? 0 : this.constraint.value;
    return {
      atDbu: dbu,
      reachDbu,
      anchorDbu,
      direction: anchorDbu && allowedDirection(anchorDbu, dbu, shift ? 90 : chosen),
    };
  }

  private async settle(sighting: Sighting, signal: AbortSignal): Promise<Point> {
    if (!this.snaps.value) return freeAim(sighting).dbu;
    return snappedAim(sighting, await this.bench.viewer.calls.call(Geometry.method.snap, sighting, { signal })).dbu;
  }

  private through(points: readonly Point[]): Ruler {
    const kind = points.length > 2 ? POINTWISE[this.mode.value]?.kind : undefined;
    return makeRuler(kind ?? Ruler_Kind.LINE, points, this.dbuUm);
  }

  /** A width, gap or distance whose end is moved is no longer one. */
  private moved({ ruler, index }: Grip, toDbu: Point): Ruler {
    const kind = takesThreePoints(ruler.kind) ? ruler.kind : Ruler_Kind.LINE;
    return makeRuler(kind, pointsOf(ruler, this.dbuUm).with(index, toDbu), this.dbuUm);
  }

  private across({ gap, fromDbu, toDbu, layer }: SpanAnswer_Span): Ruler | undefined {
    const kind = gap ? Ruler_Kind.GAP : Ruler_Kind.WIDTH;
    return fromDbu && toDbu && makeRuler(kind, [fromDbu, toDbu], this.dbuUm, layer);
  }

  private async setPoint(at: Pointing, signal: AbortSignal): Promise<void> {
    const last = this.points.value.at(-1);
    if (last && this.canFinish && distance(last, at.dbu) <= at.reachDbu) {
      this.complete();
      return;
    }
    const point = await this.settle(this.sight(at), signal);
    if (last && distance(last, point) < 0.5) return;
    this.points.value = [...this.points.value, point];
    if (this.points.value.length === POINTWISE[this.mode.value]?.points) this.complete();
  }

  private async spansAt(at: Pointing, signal: AbortSignal): Promise<SpanAnswer_Span[]> {
    const { calls, viewport } = this.bench.viewer;
    const { x0, y0, x1, y1 } = viewport.rig.boxDbu;
    const request = { atDbu: at.dbu, rangeDbu: Math.hypot(x1 - x0, y1 - y0) };
    return (await calls.call(Geometry.method.span, request, { signal })).spans;
  }

  /** Another tap on the same spot measures the next layer instead. */
  private async setSpan(tapped: Pointing, signal: AbortSignal): Promise<void> {
    const { lastSpan } = this;
    const again = lastSpan && isSameSpot(lastSpan.at, tapped) && this.store.rulers.value.includes(lastSpan.ruler);
    const at = again ? lastSpan.at : tapped;
    const spans = await this.spansAt(at, signal);
    const index = again ? (lastSpan.index + 1) % spans.length : 0;
    const ruler = spans[index] && this.across(spans[index]);
    if (!ruler) throw new Error("No width or gap here has both of its edges within a screen's length.");
    this.store.put(ruler, again ? lastSpan.ruler : undefined);
    this.lastSpan = { at, index, ruler };
    this.pointer.value = undefined;
  }

  private async setShape(tapped: Pointing, signal: AbortSignal): Promise<void> {
    const { calls } = this.bench.viewer;
    const first = this.firstPick.value;
    const again = first && isSameSpot(first.at, tapped);
    const at = again ? first.at : tapped;
    const request = { atDbu: at.dbu, reachDbu: at.reachDbu };
    const { shapes, more } = await calls.call(Geometry.method.pick, request, { signal });
    if (!shapes.length) throw new Error("There is no shape here.");
    if (!first || again) {
      this.firstPick.value = { at, shapes, more, index: nextAfter(shapes, first?.shapes[first.index]) };
      return;
    }
    const pair = pairToMeasure(first, shapes);
    if (!pair) throw new Error("There is no other shape here.");
    const ids = { first: pair[0].id, second: pair[1].id };
    const { fromDbu, toDbu, distanceDbu } = await calls.call(Geometry.method.distance, ids, { signal });
    this.firstPick.value = undefined;
    const layer = sameLayer(pair[0].layer, pair[1].layer) ? pair[0].layer : undefined;
    if (fromDbu && toDbu) this.store.put(makeRuler(Ruler_Kind.DISTANCE, [fromDbu, toDbu], this.dbuUm, layer));
    if (distanceDbu === 0) this.bench.say("The two shapes touch or overlap.");
  }
}
