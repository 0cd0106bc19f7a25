import { create, equals, fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { batch, computed, effect, signal } from "@preact/signals";
import {
  Comparing as Service,
  ComparisonNewsSchema,
  OtherSide_Kind,
  OtherSidesChangedSchema,
  type ComparisonNews,
  type OtherSide,
} from "../generated/compare_pb";
import { Comparison_Mode as Mode, ComparisonSchema, type Comparison } from "../generated/view_pb";
import { Latest } from "../ui/kit";
import { defaultTop } from "../model/subject";
import type { ViewPart, Workbench } from "../workbench";

export const PANEL_ID = "compare";

/** What this page compares the layout with, and what has come of it. */
export class Comparing {
  /** Its `mode` means nothing. */
  readonly wanted = signal<Comparison | undefined>(undefined);
  readonly chosenMode = signal(Mode.DIFFERENCES);
  /** Once the server has agreed to it. */
  readonly side = signal<OtherSide | undefined>(undefined);
  /** Rises when this browser may see more sides than before. */
  readonly gains = signal(0);

  /** The other side is a flat picture, so in 3D only the differences show. */
  readonly mode = computed(() => (this.bench.viewer.viewport.inSpace.value ? Mode.DIFFERENCES : this.chosenMode.value));

  /** The comparison follows the top cell. Side A's cell, the offset and the area belong to the one they were set for. */
  readonly inEffect = computed(() => {
    const [wanted, layout] = [this.wanted.value, this.bench.viewer.layout.value];
    if (!wanted || !layout?.top) return undefined;
    if ((wanted.topB || defaultTop(layout.info)?.name) === layout.top.name) return wanted;
    const { other, layers, toleranceUm } = wanted;
    // Only a layout's own top cell may correspond to one of another name.
    const topA = layout.top.cell === layout.info.topCell ? "" : layout.top.name;
    return create(ComparisonSchema, { other, layers, toleranceUm, topA, topB: layout.top.name });
  });

  readonly news = computed(() => {
    const heard = this.heard.value;
    return heard?.layoutSerial === this.bench.viewer.layout.value?.serial ? heard?.news : undefined;
  });
  readonly result = computed(() => this.news.value?.result);
  readonly failure = computed((): string => this.asking.failure.value || (this.news.value?.failure ?? ""));
  readonly working = computed((): boolean => !!this.inEffect.value && !this.result.value && !this.failure.value);

  private readonly heard = signal<{ news: ComparisonNews; layoutSerial: number | undefined } | undefined>(undefined);
  private readonly asking: Latest<unknown>;
  private serial = 0;

  constructor(readonly bench: Workbench) {
    const { calls, layout } = bench.viewer;
    // As text, so that only another question is asked again.
    const question = computed(
      () => this.inEffect.value && base64Encode(toBinary(ComparisonSchema, this.inEffect.value)),
    );
    this.asking = new Latest(calls, (signal) => {
      const text = question.value;
      if (text === undefined && !this.serial) return undefined;
      const comparison = text === undefined ? undefined : fromBinary(ComparisonSchema, base64Decode(text));
      // After another reload, "before the last reload" is another version.
      if (comparison && this.side.peek()?.kind === OtherSide_Kind.PREVIOUS) comparison.other = "previous";
      this.heard.value = undefined;
      return calls.call(Service.method.compare, { comparison, serial: ++this.serial }, { signal });
    });
    calls.on(ComparisonNewsSchema, (news) => {
      if (news.serial !== this.serial) return;
      batch(() => {
        this.heard.value = { news, layoutSerial: layout.peek()?.serial };
        this.side.value = news.side;
      });
    });
    calls.on(OtherSidesChangedSchema, () => {
      this.gains.value++;
      if (this.asking.failure.value) this.retry();
    });
    effect(() => {
      if (this.asking.failure.value) this.side.value = undefined;
    });
  }

  /** Nothing ends the comparison. */
  compare(comparison: Comparison | undefined): void {
    const other = comparison?.other;
    const side = this.side.peek();
    const isSameSide = other === side?.id || (other === "previous" && side?.kind === OtherSide_Kind.PREVIOUS);
    batch(() => {
      if (!isSameSide) this.side.value = undefined;
      if (!comparison) this.chosenMode.value = Mode.DIFFERENCES;
      this.wanted.value = comparison && { ...comparison, mode: Mode.DIFFERENCES };
      // After a reload, the same words may stand for another version than the one on show.
      if (this.failure.peek() || !isSameSide) this.retry();
    });
  }

  /** Opens one cell, to compare it with its namesake or with the cell that it was renamed from. */
  async compareCell(name: string, oldName: string): Promise<void> {
    const { other, layers, toleranceUm } = this.wanted.peek() ?? {};
    await this.bench.viewer.choose({ topCell: name });
    if (oldName) this.compare(create(ComparisonSchema, { other, layers, toleranceUm, topA: oldName, topB: name }));
  }

  /** Also reads the other file again, if it has changed. */
  retry(): void {
    batch(() => {
      this.asking.failure.value = "";
      this.asking.refresh();
    });
  }

  /** For links, comments and followers. It names an earlier version by its hash, which stays true. */
  portable(): Comparison | undefined {
    const [wanted, side] = [this.wanted.value, this.side.value];
    return wanted && side && { ...wanted, other: side.id, mode: this.chosenMode.value };
  }
}

export function comparisonPart(comparing: Comparing): ViewPart {
  let withheld = false;
  return {
    capture: (view) => (view.comparison = comparing.portable()),
    restore({ comparison }) {
      const isWithheld = comparison?.other === "";
      if (isWithheld && !withheld) {
        comparing.bench.say("This view is of a comparison, whose other side has not been shared with you.");
      }
      withheld = isWithheld;
      const now = comparing.portable();
      batch(() => {
        if (!comparison?.other) comparing.compare(undefined);
        else if (!now || !equals(ComparisonSchema, now, { ...comparison, mode: now.mode }))
          comparing.compare(comparison);
        comparing.chosenMode.value = comparison && comparison.mode in Mode ? comparison.mode : Mode.DIFFERENCES;
      });
      return [];
    },
  };
}
