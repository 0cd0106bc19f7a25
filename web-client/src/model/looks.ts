import { create, toBinary } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import { PaintEditSchema, RestylingSchema, type Row } from "../generated/show_pb";
import { Styling_PlaceSchema, StylingSchema, type Styling } from "../generated/style_pb";
import { arranged, entriesOf, isLayer, moved, restyledBy, type Entry, type Gap, type Layer } from "./entries";
import { editedPaint, restylingOf, type PaintChange } from "./paint_edits";
import { Stored } from "./stored";

/** Of the 256 KiB that a `Show` may have. The rest is for its switches and hidden cells. */
const MAX_RESTYLING_BYTES = 128 << 10;

export const UNSTYLED = create(StylingSchema);

/** The leader's, which stands in for the user's own while following. */
export const borrowedStyling = signal<Styling | undefined>(undefined);

/** The names, order and paints of a layout's layers: the server's, under a loaded .lyp, under the user's edits. */
export class Looks {
  readonly own = signal(UNSTYLED);
  readonly styling = computed(() => borrowedStyling.value ?? this.own.value);

  // Each stage is computed again only if its own part of the styling has changed.
  private readonly loaded = computed(() => this.styling.value.loaded);
  private readonly order = computed(() => this.styling.value.order);
  private readonly sheet = computed(() =>
    this.loaded.value ? restyledBy(this.loaded.value.rows, this.served) : this.served,
  );
  /** As `entries`, but without the edits to paints. */
  readonly outline = computed(() => arranged(this.sheet.value, this.order.value));

  readonly entries = computed(() => {
    const { edits } = this.styling.value;
    return this.outline.value.map((entry) => {
      const edit = edits[entry.key];
      return entry.paint && edit ? { ...entry, paint: editedPaint(entry.paint, edit) } : entry;
    });
  });
  readonly layers = computed(() => this.entries.value.filter(isLayer));
  readonly restyling = computed(() => restylingOf(this.layers.value, this.rows));
  readonly changed = computed(() => {
    const { loaded, order, edits } = this.own.value;
    return loaded !== undefined || order.length > 0 || Object.keys(edits).length > 0;
  });

  private readonly served: readonly Entry[];
  private readonly stored: Stored<typeof StylingSchema>;

  constructor(
    private readonly rows: readonly Row[],
    layoutId: string,
    earlier?: Looks,
  ) {
    this.served = entriesOf(rows);
    this.stored = new Stored(StylingSchema, "layer-styling", layoutId);
    this.tryOn(earlier?.own.peek() ?? this.stored.read());
  }

  /** Throws, and changes nothing, if the server could not be told. */
  adopt(styling: Styling): void {
    batch(() => {
      borrowedStyling.value = undefined;
      if (!this.tryOn(styling)) throw new Error("Too many layers would differ. Start the server with --lyp instead.");
    });
    this.stored.write(styling);
  }

  /** Without a change, the layers lose their edits. */
  edit(layers: readonly Layer[], change?: PaintChange): void {
    const edits = new Map(Object.entries(this.own.value.edits));
    for (const { key } of layers) {
      if (change) edits.set(key, { ...(edits.get(key) ?? create(PaintEditSchema)), ...change });
      else edits.delete(key);
    }
    this.adopt({ ...this.own.value, edits: Object.fromEntries(edits) });
  }

  move(index: number, to: Gap): void {
    const order = moved(this.outline.value, index, to).map(({ key, depth }) =>
      create(Styling_PlaceSchema, { key, depth }),
    );
    this.adopt({ ...this.own.value, order });
  }

  private tryOn(styling: Styling): boolean {
    const before = this.own.peek();
    this.own.value = styling;
    const restyling = this.restyling.peek();
    const fits = !restyling || toBinary(RestylingSchema, restyling).length <= MAX_RESTYLING_BYTES;
    if (!fits) this.own.value = before;
    return fits;
  }
}
