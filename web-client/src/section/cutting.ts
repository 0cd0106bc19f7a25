import { base64Encode } from "@bufbuild/protobuf/wire";
import { computed, effect, signal } from "@preact/signals";
import { distance, dot, footOn, heading, minus, plus, rounded } from "../view/geometry";
import { paced } from "../canvas/paced";
import { allowedDirection, freeAim } from "../canvas/rulers/aim";
import { makeRuler, pointsOf } from "../canvas/rulers/ruler";
import { decodeRulers, encodeRulers } from "../canvas/rulers/ruler_store";
import { dbuUmOf, placeOf } from "../on_show";
import { Ruler_Kind, type Ruler } from "../generated/ruler_pb";
import { Sections } from "../generated/section_pb";
import { tabStore } from "../storage";
import { technologyOf } from "../technology/technology";
import type { Point } from "../view/camera";
import type { Drag, Pointing, Workbench } from "../workbench";
import { WHOLE } from "./frame";

/** From A to B, in database units. */
export type Line = readonly [Point, Point];

/** A line that is nearly level, upright or diagonal becomes so. With Shift, every line does. */
export function aimed(anchorDbu: Point, { dbu, reachDbu, shift }: Pick<Pointing, "dbu" | "reachDbu" | "shift">): Point {
  const square = freeAim({ atDbu: dbu, reachDbu, anchorDbu, direction: allowedDirection(anchorDbu, dbu, 45) }).dbu;
  return shift || distance(square, dbu) <= reachDbu / 2 ? square : rounded(dbu);
}

/** The line of the cross-section, the pointers that set it, and what the server makes of it. */
export class Cutting {
  /** Kept like a ruler: in micrometres, so that it outlasts a reload of the file. */
  private readonly own = signal<Ruler | undefined>(undefined);
  private readonly leaders = signal<Ruler | undefined>(undefined);
  /** The first of two taps. */
  readonly start = signal<Point | undefined>(undefined);
  /** A line that is being drawn for the first time. The pane opens only once it is let go. */
  readonly draft = signal<Line | undefined>(undefined);
  readonly zoom = signal(WHOLE);
  /** How far along the line the pane's pointer is. */
  readonly pointedDbu = signal<number | undefined>(undefined);

  readonly line = computed((): Line | undefined => {
    const ruler = this.leaders.value ?? this.own.value;
    const [from, to] = ruler ? pointsOf(ruler, dbuUmOf(this.bench.viewer)) : [];
    return from && to && [from, to];
  });
  readonly asking;

  constructor(readonly bench: Workbench) {
    const { viewer } = bench;
    const wanted = computed(() => {
      void [viewer.shown.value, technologyOf(bench).current.value];
      return this.line.value && { fromDbu: this.line.value[0], toDbu: this.line.value[1] };
    });
    this.asking = paced(viewer.calls, wanted, (line, signal) =>
      viewer.calls.call(Sections.method.cut, line, { signal }),
    );
    const encoded = computed(() => encodeRulers(this.own.value ? [this.own.value] : []));
    bench.mirrored.push({
      id: "section",
      own: encoded,
      mirror: (state) => {
        const [ruler] = state ? decodeRulers(state) : [];
        if (String(ruler?.xyUm) !== String(this.leaders.peek()?.xyUm)) this.leaders.value = ruler;
      },
    });

    const place = computed(() => placeOf(viewer));
    let key = "";
    place.subscribe((name) => {
      const before = key;
      key = name && `section.1.${name}`;
      const isRenamed = before === `section.1.${placeOf(viewer, "formerTop")}`;
      this.cancel();
      this.own.value = key ? decodeRulers(tabStore.get(isRenamed ? before : key) ?? "")[0] : undefined;
      if (isRenamed) tabStore.remove(before);
    });
    effect(() => {
      const text = base64Encode(encoded.value);
      if (key && text) tabStore.set(key, text);
      else if (key) tabStore.remove(key);
    });
  }

  set(line: Line | undefined): void {
    if (line && distance(...line) < 1) return;
    this.leaders.value = undefined;
    this.own.value = line && makeRuler(Ruler_Kind.LINE, line, dbuUmOf(this.bench.viewer));
  }

  tap(at: Pointing): void {
    const start = this.start.value;
    if (start) this.finish([start, aimed(start, at)]);
    else this.start.value = rounded(at.dbu);
  }

  hover(at: Pointing | undefined): void {
    const start = this.start.value;
    if (start) this.draft.value = at && [start, aimed(start, at)];
  }

  /** Moves an end of the line, or all of it, or else draws a new one. */
  drag(from: Pointing): Drag {
    const before = this.line.value;
    const reshape = before && this.reshaping(before, from);
    this.cancel();
    if (reshape) {
      const move = (to: Pointing) => this.set(reshape(to));
      return { move, end: move, cancel: () => this.set(before) };
    }
    const start = rounded(from.dbu);
    return {
      move: (to) => (this.draft.value = [start, aimed(start, to)]),
      end: (to) => this.finish([start, aimed(start, to)]),
      cancel: () => this.cancel(),
    };
  }

  /** Returns whether a line was being drawn. */
  cancel(): boolean {
    const started = this.start.peek() !== undefined;
    this.start.value = this.draft.value = undefined;
    return started;
  }

  private finish(line: Line): void {
    this.cancel();
    this.zoom.value = WHOLE;
    this.set(line);
  }

  private reshaping([a, b]: Line, { dbu, reachDbu }: Pointing): ((to: Pointing) => Line) | undefined {
    const [toA, toB] = [distance(a, dbu), distance(b, dbu)];
    if (Math.min(toA, toB) <= 1.5 * reachDbu) return (to) => (toA < toB ? [aimed(b, to), b] : [a, aimed(a, to)]);
    const foot = footOn(a, b, dbu);
    if (!foot || distance(foot, dbu) > reachDbu) return undefined;
    return (to) => {
      const [moved, along] = [minus(to.dbu, dbu), heading(a, b)];
      // A sweep across the wires should not slide the section sideways.
      const slide = dot(moved, along);
      const by = rounded(Math.abs(slide) <= 2 * reachDbu ? plus(moved, along, -slide) : moved);
      return [plus(a, by), plus(b, by)];
    };
  }
}
