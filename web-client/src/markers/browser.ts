import { create } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import {
  DecideMarkersRequest_Decision as Decision,
  MarkerFilter_Waivers as Waivers,
  MarkerFilterSchema,
  MarkerIdSchema,
  Markers,
  MarkersChangedSchema,
  type FoundMarker,
  type MarkerFilter,
  type MarkerId,
  type MarkerShape,
  type MarkerStamp,
} from "../generated/markers_pb";
import { Latest } from "../ui/kit";
import type { Box } from "../view/camera";
import { boxToDbu } from "../view/units";
import type { Workbench } from "../workbench";
import { idText, sameId } from "./ids";
import { oneForEach } from "../one_for_each";
import { grown, sideOf } from "../view/geometry";

export const PANEL_ID = "markers";

/** A waived marker needs no visit, so "unvisited" leaves it out. */
const STATES = {
  all: {},
  unvisited: { unvisited: true, waivers: Waivers.NOT_WAIVED },
  unwaived: { waivers: Waivers.NOT_WAIVED },
  waived: { waivers: Waivers.WAIVED },
};
export type StateFilter = keyof typeof STATES;

/** A marker, or a branch of the tree, as it was shown. */
export interface Target {
  readonly id: MarkerId | undefined;
  readonly stamp: MarkerStamp | undefined;
}

interface Choice {
  readonly id: MarkerId | undefined;
  readonly place: bigint;
  /** The copy that was tapped, whose place among the others is not known. */
  readonly tapped?: { readonly shape: MarkerShape; readonly scene: string };
}

/** The least time between two refreshes for other people's changes. */
const REFRESH_MS = 200;
const MIN_CONTEXT_UM = 0.6;

/** What this page has chosen among the server's markers. The panel and the canvas both show it. */
export class MarkerBrowser {
  readonly drawn = signal(true);
  readonly state = signal<StateFilter>("all");
  readonly text = signal("");
  readonly cleanRules = signal(false);
  readonly hiddenSets = signal<readonly bigint[]>([]);
  /** The one branch that is drawn and stepped through. */
  readonly focus = signal<{ readonly id: MarkerId | undefined; readonly title: string } | undefined>(undefined);
  /** Branches that have been opened or closed, by `idText`. */
  readonly folds = signal<ReadonlyMap<string, { readonly id: MarkerId; readonly open: boolean }>>(new Map());
  readonly choice = signal<Choice | undefined>(undefined);
  /** A comparison is about to add a set. */
  readonly moreToCome = signal(false);
  /** Rises when the server's markers have changed. Read it in every question. */
  readonly changes = signal(1);

  readonly sets;
  readonly filter = computed(() => {
    const focus = this.focus.value?.id;
    return create(MarkerFilterSchema, {
      ...STATES[this.state.value],
      text: this.text.value.trim(),
      focus: this.sets.answer.value?.sets.some(({ id }) => id === focus?.set) ? focus : undefined,
      hiddenSets: [...this.hiddenSets.value],
    });
  });
  readonly any = computed((): boolean => this.sets.answer.value?.sets.some(({ count }) => count > 0) ?? false);
  readonly mayDecide = computed((): boolean => this.sets.answer.value?.mayDecide ?? false);

  /** Places mean something only in one top cell of one revision, which this names. */
  readonly scene = computed(() => {
    const layout = this.bench.viewer.layout.value;
    return `${layout?.serial} ${layout?.top?.name}`;
  });
  private readonly found: Latest<{ marker: FoundMarker; scene: string }>;
  /** The chosen marker. */
  readonly current = computed(() => {
    const marker = this.choice.value && this.found.answer.value?.marker;
    return marker?.shape ? marker : undefined;
  });
  /** It, at the chosen one of its places. */
  readonly currentShape = computed(() => {
    const tapped = this.choice.value?.tapped;
    if (tapped?.scene === this.scene.value) return tapped.shape;
    return this.found.answer.value?.scene === this.scene.value ? this.current.value?.shape : undefined;
  });

  /** The branch that was opened by hand since a marker was last chosen. The next step forwards goes into it. */
  opened: MarkerId | undefined;

  private steps: Promise<unknown> = Promise.resolve();
  private refresh: "idle" | "resting" | "due" = "idle";

  constructor(readonly bench: Workbench) {
    const { calls, shown } = bench.viewer;
    calls.on(MarkersChangedSchema, () => this.noteChange());
    this.sets = new Latest(calls, (signal) =>
      this.changes.value ? calls.call(Markers.method.sets, {}, { signal }) : undefined,
    );
    this.found = new Latest(calls, (signal) => {
      const choice = this.choice.value;
      if (!choice || !this.changes.value || !shown.value) return undefined;
      const scene = this.scene.value;
      const request = { from: choice.id, place: choice.place, filter: this.filter.value };
      return calls.call(Markers.method.find, request, { signal }).then((marker) => ({ marker, scene }));
    });
  }

  /** Goes to the next or previous marker that passes the filter. Quick presses wait their turn. */
  step(step: 1 | -1): void {
    this.queue(async () => {
      const focus = this.opened;
      const isInside = this.current.value?.branches.some((branch) => sameId(branch, focus));
      const enters = focus && step > 0 && !isInside && !this.filter.value.focus;
      const first = enters
        ? await this.firstOf(create(MarkerFilterSchema, { ...this.filter.value, focus }))
        : undefined;
      await this.go({ id: first ?? this.choice.value?.id, place: 0n }, first ? 0 : step, true);
    });
  }

  /** Goes to the first marker of a set or a branch. The steps that follow may leave it. */
  chooseFirstOf(focus: MarkerId): void {
    this.queue(async () => {
      await this.go({ id: await this.firstOf(create(MarkerFilterSchema, { focus })), place: 0n }, 0, true);
    });
  }

  /** Goes to another place of the chosen marker. */
  stepPlace(step: 1 | -1): void {
    this.queue(async () => {
      const [choice, places] = [this.choice.value, BigInt(Math.min(this.current.value?.places ?? 0, 2 ** 52))];
      if (choice && places)
        await this.go({ id: choice.id, place: (choice.place + places + BigInt(step)) % places }, 0, true);
    });
  }

  choose(id: MarkerId | undefined, { fly = true } = {}): void {
    this.queue(() => this.go({ id, place: 0n }, 0, fly));
  }

  chooseTapped(shape: MarkerShape): void {
    const tapped = { shape, scene: this.scene.value };
    this.queue(() => this.go({ id: shape.id, place: 0n, tapped }, 0, false));
  }

  fold(ids: readonly (MarkerId | undefined)[], open: boolean): void {
    const changed = ids.flatMap((id) => (id && this.folds.value.get(idText(id))?.open !== open ? [id] : []));
    if (!changed.length) return;
    this.folds.value = new Map([...this.folds.value, ...changed.map((id) => [idText(id), { id, open }] as const)]);
  }

  /** Opens the panel on one set, with nothing filtered out. */
  reveal(set: bigint): void {
    batch(() => {
      this.clearFilter();
      this.fold([create(MarkerIdSchema, { set })], true);
      this.drawn.value = true;
      this.bench.panel.value = PANEL_ID;
    });
  }

  /** Takes every other set off the layout. Returns what brings them back. */
  showAlone(set: bigint): () => void {
    const hidden = this.hiddenSets.peek();
    const others = (this.sets.answer.peek()?.sets ?? []).flatMap(({ id }) =>
      id === set || hidden.includes(id) ? [] : [id],
    );
    this.hiddenSets.value = [...hidden, ...others];
    return () => this.showSets(others);
  }

  clearFilter(): void {
    batch(() => {
      this.state.value = "all";
      this.text.value = "";
      this.focus.value = undefined;
    });
  }

  /** Resolves with the number of markers that changed, once that is durable. */
  async decide(decision: Decision, { id, stamp }: Target, reason = ""): Promise<number> {
    const request = { decision, target: id, seen: stamp, filter: this.filter.value, reason };
    return (await this.bench.viewer.calls.call(Markers.method.decide, request)).count;
  }

  /** Shows a box of micrometres with some of what surrounds it. */
  flyTo(boxUm: Box): void {
    const { layout, viewport } = this.bench.viewer;
    if (!layout.value) return;
    const box = grown(boxUm, Math.max(sideOf(boxUm), MIN_CONTEXT_UM));
    viewport.rig.showBox(boxToDbu(box, layout.value.info.dbuUm));
  }

  private showSets(sets: readonly bigint[]): void {
    const hidden = this.hiddenSets.peek();
    if (hidden.some((id) => sets.includes(id))) this.hiddenSets.value = hidden.filter((id) => !sets.includes(id));
  }

  private queue(action: () => Promise<void>): void {
    this.steps = this.steps.then(action).catch(this.bench.report);
  }

  private async firstOf(filter: MarkerFilter): Promise<MarkerId | undefined> {
    return (await this.bench.viewer.calls.call(Markers.method.find, { step: 1, filter })).shape?.id;
  }

  private async go(from: Choice, step: number, fly: boolean): Promise<void> {
    const scene = this.scene.value;
    this.opened = undefined;
    const request = { from: from.id, place: from.place, step, filter: this.filter.value };
    const marker = await this.bench.viewer.calls.call(Markers.method.find, request);
    const { shape } = marker;
    if (!shape) {
      this.bench.say(step ? "No marker passes the filter." : "That marker is no longer here.");
      return;
    }
    batch(() => {
      this.choice.value = sameId(from.id, shape.id) ? from : { id: shape.id, place: 0n };
      this.found.answer.value = { marker, scene };
      this.drawn.value = true;
      this.showSets([shape.id?.set ?? 0n]);
      this.fold(marker.branches, true);
    });
    if (fly && shape.box) this.flyTo(shape.box);
    if (this.mayDecide.value && !shape.visited) {
      this.decide(Decision.VISIT, { id: shape.id, stamp: marker.stamp }).catch(this.bench.report);
    }
  }

  private noteChange(): void {
    if (this.refresh !== "idle") {
      this.refresh = "due";
      return;
    }
    this.refresh = "resting";
    this.changes.value++;
    setTimeout(() => {
      const due = this.refresh === "due";
      this.refresh = "idle";
      if (due) this.noteChange();
    }, REFRESH_MS);
  }
}

/** Other features use it to `reveal` a set that the server has made for them. */
export const markersOf = oneForEach((bench: Workbench) => new MarkerBrowser(bench));
