import { computed, effect, signal } from "@preact/signals";
import { Presence, RoomNewsSchema } from "../generated/presence_pb";
import { probeOf } from "../canvas/probe";
import { mix, type Point } from "../view/camera";
import type { Workbench } from "../workbench";
import type { People } from "./people";
import { Places } from "./sights";
import { throttled } from "./throttled";

export const LASER_TOOL = "laser";
export const TRAIL_MS = 800;
/** A cursor glides to each new place, for a little longer than the gaps between them. */
const GLIDE_MS = 45;
const SEND_PERIOD_MS = 12;
/** Stands for this page's own pointer, of which only the laser is drawn. */
export const OWN_SEAT = 0;

export interface CursorPoint extends Point {
  /** From 0 at the bottom of the stack to 1 at its top. Absent for a pointer in 2D. */
  readonly height?: number | undefined;
}

export interface TrailPoint extends CursorPoint {
  readonly timeMs: number;
}

interface Pointing extends CursorPoint {
  readonly shown: boolean;
  readonly laser: boolean;
}

/** One person's pointer, in database units. */
export class Cursor {
  shown = false;
  laser = false;
  movedMs = -Infinity;
  /** Of the laser, oldest first. Each time that it lights begins another stroke. */
  strokes: TrailPoint[][] = [];
  private from: CursorPoint = { x: 0, y: 0 };
  private to: CursorPoint = this.from;

  move({ x, y, height, shown, laser }: Pointing, nowMs: number): void {
    this.strokes = this.strokes.map((stroke) => stroke.filter(({ timeMs }) => timeMs > nowMs - TRAIL_MS));
    if (!(this.shown && this.laser)) this.strokes = [...this.strokes.filter((stroke) => stroke.length), []];
    if (shown && laser) this.strokes.at(-1)?.push({ x, y, height, timeMs: nowMs });
    this.from = this.shown && !laser ? this.at(nowMs) : { x, y, height };
    this.to = { x, y, height };
    this.movedMs = nowMs;
    this.shown = shown;
    this.laser = laser;
  }

  at(nowMs: number): CursorPoint {
    const { from, to } = this;
    const part = Math.min((nowMs - this.movedMs) / GLIDE_MS, 1);
    const height = to.height === undefined ? undefined : mix(from.height ?? to.height, to.height, part);
    return { x: mix(from.x, to.x, part), y: mix(from.y, to.y, part), height };
  }

  /** When it will look the same from one refresh to the next. */
  get stillMs(): number {
    return this.movedMs + (this.strokes.some((stroke) => stroke.length) ? TRAIL_MS : GLIDE_MS);
  }
}

/** Everybody's pointers on this top cell. It also sends this page's. */
export class Cursors {
  readonly bySeat = new Map<number, Cursor>();
  /** Changes with each display refresh while any cursor does. */
  readonly clockMs = signal(0);

  private readonly places = new Places();
  private animating = false;

  constructor(bench: Workbench, people: People) {
    bench.viewer.calls.on(RoomNewsSchema, (news) => {
      for (const seat of this.places.voidedBy(news)) if (this.bySeat.delete(seat)) this.animate();
      for (const pointer of news.pointers) this.move(pointer.seat, pointer);
    });
    this.shareOwn(bench, people);
  }

  private shareOwn({ viewer, tool }: Workbench, people: People): void {
    const { cursorPx, heights } = viewer.viewport;
    const company = computed(() => people.others.value.length > 0);
    let sentShown = false;
    const send = throttled(SEND_PERIOD_MS, (pointer: Pointing) => {
      if (pointer.shown || sentShown) viewer.calls.tell(Presence.method.point, pointer);
      sentShown = pointer.shown;
    });
    const probe = probeOf(viewer);
    let lastPx: Point | undefined;
    effect(() => {
      const laser = tool.value === LASER_TOOL;
      if (!company.value && !laser && !this.bySeat.get(OWN_SEAT)?.laser) return;
      const px = cursorPx.value;
      // A follower's mouse that lies still while the leader moves points at nothing.
      const shown = px !== undefined && !(viewer.steered && px === lastPx);
      lastPx = px;
      const { x, y, z } = px ? probe.best(px) : { x: 0, y: 0, z: undefined };
      const { bottom = 0, top = 0 } = (px && heights.value) ?? {};
      const height = z !== undefined && top > bottom ? (z - bottom) / (top - bottom) : undefined;
      const pointer = { x, y, height, shown, laser };
      if (laser || this.bySeat.get(OWN_SEAT)?.laser) this.move(OWN_SEAT, pointer);
      send(pointer);
    });
  }

  private move(seat: number, pointer: Pointing): void {
    const cursor = this.bySeat.get(seat) ?? new Cursor();
    this.bySeat.set(seat, cursor);
    cursor.move(pointer, performance.now());
    this.animate();
  }

  private animate(): void {
    if (this.animating) return;
    this.animating = true;
    requestAnimationFrame(() => {
      const nowMs = performance.now();
      this.animating = false;
      this.clockMs.value = nowMs;
      if ([...this.bySeat.values()].some(({ stillMs }) => stillMs > nowMs)) this.animate();
    });
  }
}
