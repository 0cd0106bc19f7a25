import { create } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import type { Row } from "../generated/show_pb";
import { LayerPresetSchema, LayerPresetsSchema, type LayerPreset } from "../generated/style_pb";
import { isLayer, layerNumber, type Layer } from "./entries";
import { Listing } from "./listing";
import { Looks } from "./looks";
import { metalStack } from "./stack";
import { Stored } from "./stored";
import { hexOf, legible, pictureTheme } from "./theme";

/** A few layers on their own, for a while: the switches come back as they were. */
export interface Solo {
  /** The entry's key, or the `StackStep.level`. */
  readonly of: string | number;
  readonly label: string;
  readonly keys: ReadonlySet<string>;
}

/** A layout's layers: which are shown, how they look and how they are listed. Signals that methods read are tracked. */
export class LayerTree {
  readonly looks: Looks;
  readonly listing: Listing;
  /** By number: the layers that are not as the server has them by default. */
  readonly switched = signal<Readonly<Record<string, boolean>>>({});
  readonly solo = signal<Solo | undefined>(undefined);
  readonly presets = signal<readonly LayerPreset[]>([]);

  /** By row. */
  readonly visible = computed(() => {
    const visible = this.rows.map(() => false);
    const solo = this.solo.value;
    const switched = this.switched.value;
    for (const { row, key } of this.unedited.value) {
      visible[row] = solo ? solo.keys.has(key) : (switched[key] ?? this.isServedOn(row));
    }
    return visible;
  });

  /** The layers' fields of `Show`. */
  readonly shown = computed(() => ({
    rowVisible: this.visible.value,
    light: pictureTheme.value === "light",
    restyling: this.looks.restyling.value,
  }));

  /** Without the metals that the top cell lacks. */
  readonly stack = computed(() =>
    metalStack(this.unedited.value).filter(({ wires }) => wires.some((layer) => !this.isEmpty(layer))),
  );

  private readonly unedited = computed(() => this.looks.outline.value.filter(isLayer));
  private readonly numbered = computed(() => new Map(this.looks.layers.value.map((layer) => [layer.number, layer])));
  private readonly storedPresets: Stored<typeof LayerPresetsSchema>;

  /** `earlier` is the tree of the same layout before a reload, whose state carries over. */
  constructor(
    readonly rows: readonly Row[],
    layoutId: string,
    earlier?: LayerTree,
  ) {
    this.looks = new Looks(rows, layoutId, earlier?.looks);
    this.listing = new Listing(this.looks.outline, (layer) => this.isShown(layer), earlier?.listing);
    this.storedPresets = new Stored(LayerPresetsSchema, "layer-presets", layoutId);
    this.presets.value = this.storedPresets.read().presets;
    this.switched.value = earlier?.switched.peek() ?? this.switchesFor(({ onByDefault }) => onByDefault);
    this.solo.value = earlier?.solo.peek();
  }

  byNumber(layer: number, datatype: number): Layer | undefined {
    return this.numbered.value.get(layerNumber({ layer, datatype }));
  }

  /** `row` is of `LayoutInfo.rows`. */
  byRow(row: number): Layer | undefined {
    const paint = this.rows[row]?.paint;
    return paint && this.byNumber(paint.layer, paint.datatype);
  }

  /** As "#rrggbb", and legible on the picture. */
  cssColor({ paint }: Layer): string {
    return hexOf(legible(paint.fill, pictureTheme.value));
  }

  isShown({ row }: Layer): boolean {
    return this.visible.value[row] ?? false;
  }

  isEmpty({ row }: Layer): boolean {
    return this.listing.emptyRows.value.has(row);
  }

  /** Whether the server shows that row by default. A loaded .lyp has defaults of its own. */
  isServedOn(row: number): boolean {
    return this.rows[row]?.visible ?? false;
  }

  /** Shows exactly the layers that are `wanted`. If that changes anything, it ends a solo. */
  showOnly(wanted: (layer: Layer) => boolean): void {
    if (this.unedited.value.every((layer) => wanted(layer) === this.isShown(layer))) return;
    this.setSwitches(this.switchesFor(wanted));
  }

  showDefault(): void {
    this.setSwitches(this.switchesFor(({ onByDefault }) => onByDefault));
  }

  /** Switches the listed layers in one entry, or in all. A solo lasts only through the first. */
  setVisible(on: boolean, index?: number): void {
    const keys = new Set(this.listing.layersIn(index).map(({ key }) => key));
    const wanted = (layer: Layer) => (keys.has(layer.key) ? on : this.isShown(layer));
    const solo = this.solo.value;
    if (!solo || index === undefined) this.showOnly(wanted);
    else this.solo.value = { ...solo, keys: new Set(this.unedited.value.filter(wanted).map(({ key }) => key)) };
  }

  toggle(index: number): void {
    const { layers, on } = this.listing.count(index);
    this.setVisible(on < layers, index);
  }

  toggleSolo(index: number): void {
    const entry = this.looks.outline.value[index];
    if (!entry || this.solo.value?.of === entry.key) this.solo.value = undefined;
    else this.isolate(entry.key, entry.label, this.listing.layersIn(index));
  }

  /** The metal that a step up or down shows. From outside the stack, that is the lowest or the highest. */
  nextStep(up: boolean) {
    const solo = this.solo.value;
    const stack = this.stack.value;
    const from =
      typeof solo?.of === "number"
        ? solo.of
        : stack.find(({ wires }) => wires.some(({ key }) => key === solo?.of))?.level;
    return (up ? stack : [...stack].reverse()).find(
      ({ level }) => from === undefined || (up ? level > from : level < from),
    );
  }

  step(up: boolean): void {
    const step = this.nextStep(up);
    if (step) this.isolate(step.level, step.label, step.layers);
  }

  /** How the layers are now, to come back to. */
  asPreset(name: string): LayerPreset {
    const switched = this.switchesFor((layer) => this.isShown(layer));
    return create(LayerPresetSchema, { name, styling: this.looks.styling.value, switched });
  }

  applyPreset({ styling, switched }: LayerPreset): void {
    batch(() => {
      if (styling) this.looks.adopt(styling);
      this.setSwitches(switched);
    });
  }

  /** Starts from what is stored, to which another tab may have added. Returns false if it cannot be stored. */
  changePresets(change: (presets: readonly LayerPreset[]) => LayerPreset[]): boolean {
    const presets = change(this.storedPresets.read().presets);
    this.presets.value = presets;
    return this.storedPresets.write(create(LayerPresetsSchema, { presets }));
  }

  private isolate(of: Solo["of"], label: string, layers: readonly Layer[]): void {
    this.solo.value = { of, label, keys: new Set(layers.map(({ key }) => key)) };
  }

  /** Keeps the switches of layers that this revision lacks, for when they return. */
  private switchesFor(wanted: (layer: Layer) => boolean): Record<string, boolean> {
    const switched = new Map(Object.entries(this.switched.value));
    for (const layer of this.unedited.value) {
      if (wanted(layer) === this.isServedOn(layer.row)) switched.delete(layer.key);
      else switched.set(layer.key, wanted(layer));
    }
    return Object.fromEntries(switched);
  }

  private setSwitches(switched: Readonly<Record<string, boolean>>): void {
    batch(() => {
      this.solo.value = undefined;
      this.switched.value = switched;
    });
  }
}
