import { BringToFront, Pipette, RotateCcw } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { Paint, Stipple } from "../generated/show_pb";
import { Styles } from "../generated/style_pb";
import { Button, counted, Labelled, Segmented, shortened, Slider, useLatest } from "../ui/kit";
import type { Workbench } from "../workbench";
import { attempt } from "./commands";
import { isLayer } from "../model/entries";
import type { LayerTree } from "../model/layer_tree";
import { NO_STIPPLE, stippleKey, type PaintChange } from "../model/paint_edits";
import { Swatch } from "./swatch_view";
import { hexOf, legible, pictureTheme } from "../model/theme";

const COLORS = {
  Red: 0xf83c3c,
  Orange: 0xff9626,
  Gold: 0xffd468,
  Lime: 0xa6cc4a,
  Green: 0x18b058,
  Teal: 0x14b8a0,
  Cyan: 0x14d8e8,
  Blue: 0x2878ff,
  Violet: 0x7f66f0,
  Magenta: 0xd848f0,
  Pink: 0xff7eb0,
  Copper: 0xe0855c,
  Brown: 0x96683c,
  Grey: 0x8894a8,
  "White or black": 0xeef2f8,
};
const OUTLINE_WIDTHS = [0, 1, 2, 3].map((value) => ({ value, label: value ? `${value} px` : "None" }));
const TILE_SIZE = { width: 26, height: 26 };
const MAX_PATTERNS = 160;

interface Props {
  readonly bench: Workbench;
  readonly layers: LayerTree;
  /** Of the entry. A group's listed layers are all changed. */
  readonly index: number;
}

export function PaintEditor({ bench, layers, index }: Props) {
  const { looks } = layers;
  const entry = looks.entries.value[index];
  const members = entry ? layers.listing.layersIn(index).flatMap(({ row }) => layers.byRow(row) ?? []) : [];
  const paint = members[0]?.paint;
  if (!entry || !paint) return null;
  /** What all the layers have, if they agree. */
  const shared = <Value,>(read: (paint: Paint) => Value) =>
    members.every((member) => read(member.paint) === read(paint)) ? read(paint) : undefined;
  const change = (to?: PaintChange) => attempt(bench, () => looks.edit(members, to));
  const setColor = (color: number) => change({ fill: color, frame: color });
  const fill = shared(({ fill }) => fill);
  const opacity = shared(({ opacity }) => opacity);
  const toTop = () => looks.move(index, { before: looks.entries.value.length, depth: 0 });

  return (
    <>
      <header tabIndex={-1} autofocus>
        {entry.paint && <Swatch layer={entry} />}
        <h3 class="clip">{shortened(entry.label)}</h3>
        <span class="muted number">{entry.paint ? entry.number : counted(members.length, "layer")}</span>
      </header>
      <div class="layer-tiles" role="group" aria-label="Colour">
        {Object.entries(COLORS).map(([name, color]) => (
          <button
            key={name}
            type="button"
            aria-label={name}
            aria-pressed={fill === color}
            onClick={() => setColor(color)}
          >
            <span class="layer-dot" style={{ background: hexOf(legible(color, pictureTheme.value)) }} />
          </button>
        ))}
        <ColorInput label="Other colour" color={paint.fill} onInput={setColor} />
      </div>
      <Labelled label="Pattern">
        <Patterns
          {...{ bench, layers, paint }}
          chosen={shared(({ opacity, stipple }) => (opacity ? stippleKey(stipple) : "hollow"))}
          onChoose={(stipple) =>
            change(stipple ? { stipple, opacity: undefined } : { stipple: NO_STIPPLE, opacity: 0 })
          }
        />
      </Labelled>
      <div class="layer-setting">
        <span aria-hidden>Opacity</span>
        <Slider
          label="Opacity"
          min={0}
          max={100}
          value={Math.round(100 * paint.opacity)}
          onInput={(percent) => change({ opacity: percent / 100 })}
        />
        <span class="number">{opacity === undefined ? "Mixed" : `${Math.round(100 * opacity)}%`}</span>
      </div>
      <div class="layer-setting">
        <span aria-hidden>Outline</span>
        <Segmented
          label="Outline width"
          options={OUTLINE_WIDTHS}
          value={shared(({ lineWidthPx }) => lineWidthPx) ?? -1}
          onChange={(lineWidthPx) => change({ lineWidthPx })}
        />
        <ColorInput label="Outline colour" color={paint.frame} onInput={(frame) => change({ frame })} />
      </div>
      <footer>
        <Button icon={BringToFront} onClick={() => attempt(bench, toTop)}>
          Draw on top
        </Button>
        <Button
          icon={RotateCcw}
          disabled={!members.some(({ key }) => key in looks.own.value.edits)}
          onClick={() => change()}
        >
          Reset
        </Button>
      </footer>
    </>
  );
}

export function ColorInput({
  label,
  color,
  onInput,
}: {
  label: string;
  color: number;
  onInput: (color: number) => void;
}) {
  return (
    <label class="layer-color" title={label}>
      <span class="layer-dot" style={{ borderColor: hexOf(color) }}>
        <Pipette />
      </span>
      <input
        type="color"
        aria-label={label}
        value={hexOf(color)}
        onInput={({ currentTarget }) => onInput(parseInt(currentTarget.value.slice(1), 16))}
      />
    </label>
  );
}

interface PatternProps extends Omit<Props, "index"> {
  readonly paint: Paint;
  /** A `stippleKey`, or "hollow". */
  readonly chosen: string | undefined;
  /** Without a stipple, the layer is to be hollow. */
  readonly onChoose: (stipple: Stipple | undefined) => void;
}

/** The built-in patterns and those of the style file, in the layer's colour. */
function Patterns({ bench: { viewer }, layers, paint, chosen, onChoose }: PatternProps) {
  const { calls } = viewer;
  const builtIn = useLatest(calls, (signal) => calls.call(Styles.method.listStipples, {}, { signal })).answer.value;
  const outline = layers.looks.outline.value;
  const tiles = useMemo(() => {
    const own = outline.filter(isLayer).flatMap((layer) => layer.paint.stipple ?? []);
    const stipples = new Map([...(builtIn?.stipples ?? []), ...own].map((stipple) => [stippleKey(stipple), stipple]));
    const look = { ...paint, frame: paint.fill, outlineTone: 0.6, lineWidthPx: 1, lineDashes: 1, linePeriodPx: 1 };
    const tile = (key: string, label: string, opacity: number, stipple?: Stipple) => ({
      key,
      label,
      stipple,
      paint: { ...look, opacity, stipple: stipple?.rows.length ? stipple : undefined },
    });
    return [
      tile("", "Plain", 0.5, NO_STIPPLE),
      tile("hollow", "Hollow", 0),
      ...[...stipples].slice(0, MAX_PATTERNS).map(([key, stipple], at) => tile(key, `Pattern ${at + 2}`, 1, stipple)),
    ];
  }, [builtIn, outline, paint.fill]);
  return (
    <div class="layer-tiles layer-patterns" role="group" aria-label="Pattern">
      {tiles.map((tile) => (
        <button
          key={tile.key}
          type="button"
          aria-label={tile.label}
          title={tile.label}
          aria-pressed={tile.key === chosen}
          onClick={() => onChoose(tile.stipple)}
        >
          <Swatch layer={tile} size={TILE_SIZE} />
        </button>
      ))}
    </div>
  );
}
