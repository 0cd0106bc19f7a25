import { Check, Focus, GripHorizontal, Minus } from "lucide-preact";
import { useState } from "preact/hooks";
import { IconButton, ListRow, Popover, shortened, VirtualList } from "../ui/kit";
import type { Workbench } from "../workbench";
import { attempt } from "./commands";
import type { Entry, Gap } from "../model/entries";
import type { LayerTree } from "../model/layer_tree";
import { PaintEditor } from "./paint_editor";
import { dragRow, type DropSpot } from "./row_drag";
import { Swatch } from "./swatch_view";

interface Props {
  readonly bench: Workbench;
  readonly layers: LayerTree;
  readonly reordering: boolean;
}

const GROUP_STRIPES = 4;

export function LayerList({ bench, layers, reordering }: Props) {
  const { listing, looks } = layers;
  const listed = listing.listed.value;
  const entries = looks.entries.value;
  const [activeKey, setActiveKey] = useState<string>();
  const [editing, setEditing] = useState<{ key: string; anchor: Element }>();
  const [drag, setDrag] = useState<DropSpot & { index: number }>();
  const indexOf = (key?: string) => entries.findIndex((entry) => entry.key === key);
  const active = indexOf(activeKey);
  const activate = (index = -1) => setActiveKey(entries[index]?.key ?? activeKey);
  const move = (index: number, to: Gap | undefined) => attempt(bench, () => to && looks.move(index, to));
  const edit = ({ key }: Entry, anchor: Element | null) => anchor && setEditing({ key, anchor });

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const entry = entries[active];
    if (!entry || event.ctrlKey || event.metaKey) return;
    const open = listing.isExpanded(active);
    const actions: Partial<Record<string, () => void>> = {
      "Alt+ArrowUp": () => move(active, listing.nextGap(active, false)),
      "Alt+ArrowDown": () => move(active, listing.nextGap(active, true)),
      ArrowRight: () => entry.paint ?? listing.setExpanded(active, true),
      ArrowLeft: () => (open ? listing.setExpanded(active, false) : activate(listing.parentOf(active))),
      " ": () => layers.toggle(active),
      s: () => layers.toggleSolo(active),
      Enter: () => edit(entry, event.currentTarget.querySelector("[data-current]")),
    };
    const action = actions[`${event.altKey ? "Alt+" : ""}${event.key}`];
    if (!action) return;
    event.preventDefault();
    action();
  };

  const startDrag = (event: PointerEvent & { currentTarget: HTMLElement }, index: number) => {
    const byGrip = event.target instanceof Element && event.target.closest(".layer-grip");
    if (event.button !== 0 || (event.pointerType !== "mouse" && !byGrip)) return;
    dragRow(event, event.currentTarget, listed.length, {
      onOver: (spot) => setDrag(spot && { ...spot, index }),
      onDrop: ({ position, below }) => {
        const over = listed[position];
        if (over === undefined) move(index, { before: entries.length, depth: 0 });
        else if (over !== index) move(index, listing.gapBeside(over, below));
      },
    });
  };
  const dragClass = (position: number) => {
    if (!drag) return "";
    if (listed[position] === drag.index) return "lifted";
    if (drag.position === listed.length) return position === listed.length - 1 ? "drop-below" : "";
    return position !== drag.position ? "" : drag.below ? "drop-below" : "drop-above";
  };

  const row = (position: number) => {
    const index = listed[position] ?? 0;
    const entry = entries[index];
    return (
      entry && (
        <LayerRow
          key={entry.key}
          {...{ layers, entry, index, reordering }}
          class={dragClass(position)}
          selected={entry.key === editing?.key}
          onEdit={(anchor) => edit(entry, anchor)}
          onPointerDown={(event) => startDrag(event, index)}
        />
      )
    );
  };

  return (
    <>
      <VirtualList
        role="tree"
        label="Layers"
        class={`layer-list ${drag ? "dragging" : ""}`}
        count={listed.length}
        current={listed.indexOf(active)}
        row={row}
        onCurrent={(position) => activate(listed[position])}
        onKeyDown={onKeyDown}
        onFocus={({ currentTarget }) => {
          if (!listed.includes(active) && currentTarget.matches(":focus-visible")) activate(listed[0]);
        }}
        // A click leaves the keyboard with the chip; only Tab brings it here.
        onMouseDown={(event) => event.preventDefault()}
      />
      {editing && (
        <Popover anchor={editing.anchor} label="Layer style" class="layer-editor" onClose={() => setEditing(undefined)}>
          <PaintEditor bench={bench} layers={layers} index={indexOf(editing.key)} />
        </Popover>
      )}
    </>
  );
}

interface RowProps extends Omit<Props, "bench"> {
  readonly entry: Entry;
  readonly index: number;
  readonly class: string;
  readonly selected: boolean;
  readonly onEdit: (anchor: Element | null) => void;
  readonly onPointerDown: (event: PointerEvent & { currentTarget: HTMLElement }) => void;
}

function LayerRow({ layers, entry, index, reordering, onEdit, ...attributes }: RowProps) {
  const { listing } = layers;
  const count = listing.count(index);
  const checked = count.on === count.layers ? "true" : count.on ? "mixed" : "false";
  const expanded = entry.paint ? undefined : listing.isExpanded(index);
  const empty = entry.paint && layers.isEmpty(entry);
  const label = shortened(entry.label);
  const toggle = (event: MouseEvent) => {
    event.stopPropagation();
    if (event.altKey) layers.toggleSolo(index);
    else layers.toggle(index);
  };
  const solo = { label: `Solo ${label}`, icon: Focus, run: () => layers.toggleSolo(index) };
  return (
    <ListRow
      {...attributes}
      class={`layer-row ${entry.paint ? "leaf" : "group"} ${empty ? "empty" : ""} ${attributes.class}`}
      title={entry.label}
      aria-label={entry.paint ? `${label}, ${entry.number}${empty ? ", empty here" : ""}` : label}
      aria-checked={checked}
      dim={checked === "false" || empty}
      depth={entry.depth}
      expanded={expanded}
      onExpand={(open) => listing.setExpanded(index, open)}
      onClick={(event) => (entry.paint || event.altKey ? toggle(event) : listing.setExpanded(index, !expanded))}
      leading={
        <>
          <span class="layer-switch" onClick={toggle}>
            <span>{checked === "mixed" ? <Minus /> : <Check />}</span>
          </span>
          <button
            type="button"
            class="layer-style"
            tabIndex={-1}
            aria-label={`Style of ${label}`}
            title="Colour, pattern and opacity"
            onClick={(event) => {
              event.stopPropagation();
              onEdit(event.currentTarget.closest(".layer-row"));
            }}
          >
            {entry.paint ? <Swatch layer={entry} /> : <GroupSwatch layers={layers} index={index} />}
          </button>
        </>
      }
      trailing={
        <>
          <span>{entry.paint ? entry.label !== entry.number && entry.number : count.layers}</span>
          {reordering ? (
            <span class="layer-grip" onClick={(event) => event.stopPropagation()}>
              <GripHorizontal />
            </span>
          ) : (
            <IconButton class="layer-solo" command={solo} pressed={layers.solo.value?.of === entry.key} tabIndex={-1} />
          )}
        </>
      }
    />
  );
}

/** Stripes of a few of its layers' colours. */
function GroupSwatch({ layers, index }: { layers: LayerTree; index: number }) {
  const members = layers.listing.layersIn(index);
  const stride = Math.ceil(members.length / GROUP_STRIPES);
  const sample = members.filter((_, at) => at % stride === 0).flatMap(({ row }) => layers.byRow(row) ?? []);
  return (
    <span class="layer-stripes">
      {sample.map((layer) => (
        <span key={layer.key} style={{ background: layers.cssColor(layer) }} />
      ))}
    </span>
  );
}
