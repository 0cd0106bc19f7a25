import { computed, signal, type ReadonlySignal } from "@preact/signals";
import { remembered } from "../storage";
import { isLayer, outlineOf, type Entry, type Gap, type Layer } from "./entries";

export const hideEmpty = remembered("hide-empty-layers.1", false);

/** Which entries the panel lists, by their index. Each operation is linear in their number at worst. */
export class Listing {
  readonly filter = signal("");
  /** Rows of the layers with nothing in the top cell. */
  readonly emptyRows = signal<ReadonlySet<number>>(new Set());

  /** By key: the groups that the user has opened or folded. */
  private readonly opened = signal<ReadonlyMap<string, boolean>>(new Map());
  private readonly outline = computed(() => outlineOf(this.entries.value));
  private readonly texts = computed(() =>
    this.entries.value.map((entry) => `${entry.name} ${entry.paint ? entry.number : ""}`.toLowerCase()),
  );

  /** By entry: whether it is a layer to list. Each word of the filter must be in its text or that of a group above. */
  private readonly wanted = computed(() => {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const missing: string[][] = [];
    return this.entries.value.map((entry, index) => {
      const text = this.texts.value[index] ?? "";
      const left = (missing[this.parentOf(index)] ?? words).filter((word) => !text.includes(word));
      missing.push(left);
      return isLayer(entry) && !left.length && !(hideEmpty.value && this.emptyRows.value.has(entry.row));
    });
  });

  private readonly wantedSoFar = this.tally(() => true);
  private readonly shownSoFar = this.tally((layer) => this.isShown(layer));
  private readonly prominentSoFar = this.tally(({ background }) => !background);

  /** The wanted layers and their groups. A filter looks inside folded groups. */
  readonly listed = computed(() => {
    const listed: number[] = [];
    for (let index = 0; index < this.entries.value.length;) {
      const wanted = this.within(this.wantedSoFar, index) > 0;
      if (wanted) listed.push(index);
      index = wanted && this.isExpanded(index) ? index + 1 : this.endOf(index);
    }
    return listed;
  });

  constructor(
    private readonly entries: ReadonlySignal<readonly Entry[]>,
    private readonly isShown: (layer: Layer) => boolean,
    earlier?: Listing,
  ) {
    if (!earlier) return;
    this.filter.value = earlier.filter.peek();
    this.opened.value = earlier.opened.peek();
  }

  /** The wanted layers in one entry, or in all. */
  layersIn(index?: number): Layer[] {
    const [first, end] = this.span(index);
    return this.entries.value.slice(first, end).filter((_, offset): _ is Layer => !!this.wanted.value[first + offset]);
  }

  count(index?: number): { layers: number; on: number } {
    return { layers: this.within(this.wantedSoFar, index), on: this.within(this.shownSoFar, index) };
  }

  parentOf(index: number): number {
    return this.outline.value.parents[index] ?? -1;
  }

  /** A real chip has dozens of markers, which would push its metals off the first screen: their groups start folded. */
  isExpanded(index: number): boolean {
    const entry = this.entries.value[index];
    if (!entry || entry.paint) return false;
    if (this.filter.value.trim()) return true;
    return this.opened.value.get(entry.key) ?? this.within(this.prominentSoFar, index) > 0;
  }

  setExpanded(index: number, expanded: boolean): void {
    this.opened.value = new Map(this.opened.value).set(this.entries.value[index]?.key ?? "", expanded);
  }

  /** The gap that shows just above or below a listed entry. */
  gapBeside(index: number, below: boolean): Gap {
    const depth = this.depthOf(index);
    if (!below) return { before: index, depth };
    return this.isExpanded(index) ? { before: index + 1, depth: depth + 1 } : { before: this.endOf(index), depth };
  }

  /** Where one step up or down takes an entry: past its neighbour, or into or out of an open group. */
  nextGap(index: number, down: boolean): Gap | undefined {
    const listed = this.listed.value;
    const depth = this.depthOf(index);
    if (down) {
      const next = listed.find((other) => other >= this.endOf(index));
      if (next !== undefined && this.depthOf(next) === depth) return this.gapBeside(next, true);
      return depth ? { before: this.endOf(this.parentOf(index)), depth: depth - 1 } : undefined;
    }
    let previous = listed[listed.indexOf(index) - 1];
    if (previous === undefined) return undefined;
    if (this.depthOf(previous) <= depth) return this.gapBeside(previous, false);
    while (this.depthOf(previous) > depth) previous = this.parentOf(previous);
    return { before: this.endOf(previous), depth: depth + 1 };
  }

  private depthOf(index: number): number {
    return this.entries.value[index]?.depth ?? 0;
  }

  private endOf(index: number): number {
    return this.outline.value.ends[index] ?? this.entries.value.length;
  }

  private span(index?: number): [number, number] {
    return index === undefined ? [0, this.entries.value.length] : [index, this.endOf(index)];
  }

  /** By entry: how many wanted layers before it count. */
  private tally(counts: (layer: Layer) => boolean): ReadonlySignal<readonly number[]> {
    return computed(() => {
      const wanted = this.wanted.value;
      let sum = 0;
      return [0, ...this.entries.value.map((entry, at) => (entry.paint && wanted[at] && counts(entry) ? ++sum : sum))];
    });
  }

  private within({ value: tally }: ReadonlySignal<readonly number[]>, index?: number): number {
    const [first, end] = this.span(index);
    return (tally[end] ?? 0) - (tally[first] ?? 0);
  }
}
