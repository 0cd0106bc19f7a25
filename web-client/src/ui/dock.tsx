import { X } from "lucide-preact";
import { useRef } from "preact/hooks";
import { remembered } from "../storage";
import { clamp } from "../view/camera";
import type { Command, Panel, Workbench } from "../workbench";
import { hasWaited } from "./gate_cards";
import { IconButton } from "./buttons";

const WIDTH_PX = { least: 260, usual: 320, most: 640 };
/** Of the window's height. A sheet that is let go below the least closes. */
const SHEET_PART = { least: 0.2, usual: 0.46, most: 0.8 };
const KEY_STEP_PX = 24;
const MAX_BADGE = 99;

const widthPx = remembered("dock-width.1", WIDTH_PX.usual);
const sheetPart = remembered("sheet-height.1", SHEET_PART.usual);

export function panelCommand(bench: Workbench, { id, label, icon, keys, available, onOpen }: Panel): Command {
  const checked = () => bench.panel.value === id;
  const run = () => {
    bench.panel.value = checked() ? undefined : id;
    if (checked()) onOpen?.();
  };
  return { label, group: "Panels", icon, keys, enabled: available, checked, run };
}

/** The panels' tabs and the open panel: beside the canvas, or below it on an upright screen. */
export function Dock({ bench }: { bench: Workbench }) {
  const panels = bench.panels.filter(({ available }) => available?.() ?? true);
  const open = panels.find(({ id }) => id === bench.panel.value);
  const close = () => (bench.panel.value = undefined);
  // Building a long list takes about as long as the server's first picture, which goes first.
  const pictureIsIn = hasWaited.value || bench.viewer.viewport.wholeChip.value !== undefined;
  return (
    <>
      <nav class="tabs" aria-label="Panels">
        {panels.map((panel) => (
          <Tab key={panel.id} bench={bench} panel={panel} />
        ))}
      </nav>
      {open && (
        <aside
          class="dock"
          aria-label={open.label}
          data-panel={open.id}
          style={{ "--width": `${widthPx.value}px`, "--part": sheetPart.value }}
        >
          <Grip onClose={close} />
          <header>
            <h2 class="clip">{open.label}</h2>
            {open.Actions && <open.Actions />}
            <IconButton icon={X} command={{ label: "Close the panel", keys: ["\\"], run: close }} />
          </header>
          <div class="dock-body" key={open.id}>
            {pictureIsIn && <open.Body />}
          </div>
        </aside>
      )}
    </>
  );
}

function Tab({ bench, panel }: { bench: Workbench; panel: Panel }) {
  const count = panel.badge?.() ?? 0;
  return (
    <IconButton command={panelCommand(bench, panel)}>
      {count > 0 && <span class="badge">{count > MAX_BADGE ? `${MAX_BADGE}+` : count}</span>}
    </IconButton>
  );
}

/** The edge by which the dock is widened, or the sheet raised. The style sheet decides which it is. */
function Grip({ onClose }: { onClose: () => void }) {
  const held = useRef<{ x: number; y: number; dock: DOMRect; part: number }>();
  const isSheet = (dock: DOMRect) => dock.left === 0;
  const dockOf = (grip: HTMLElement) => (grip.parentElement ?? grip).getBoundingClientRect();
  const grow = (dock: DOMRect, leftPx: number, upPx: number) => {
    if (isSheet(dock)) sheetPart.value = clamp((dock.height + upPx) / innerHeight, SHEET_PART.least, SHEET_PART.most);
    else widthPx.value = Math.round(clamp(dock.width + leftPx, WIDTH_PX.least, WIDTH_PX.most));
  };
  return (
    <div
      class="grip"
      role="separator"
      tabIndex={0}
      aria-label="Size of the panel"
      aria-valuemin={WIDTH_PX.least}
      aria-valuemax={WIDTH_PX.most}
      aria-valuenow={widthPx.value}
      onPointerDown={({ currentTarget, pointerId, x, y }) => {
        currentTarget.setPointerCapture(pointerId);
        held.current = { x, y, dock: dockOf(currentTarget), part: sheetPart.value };
      }}
      onPointerMove={({ x, y }) => {
        if (held.current) grow(held.current.dock, held.current.x - x, held.current.y - y);
      }}
      onLostPointerCapture={() => {
        const start = held.current;
        held.current = undefined;
        if (!start || !isSheet(start.dock) || sheetPart.value > SHEET_PART.least) return;
        sheetPart.value = start.part;
        onClose();
      }}
      onDblClick={() => {
        widthPx.value = WIDTH_PX.usual;
        sheetPart.value = SHEET_PART.usual;
      }}
      onKeyDown={(event) => {
        if (!event.key.startsWith("Arrow")) return;
        event.preventDefault();
        const stepPx = /Left|Up/.test(event.key) ? KEY_STEP_PX : -KEY_STEP_PX;
        grow(dockOf(event.currentTarget), stepPx, stepPx);
      }}
    />
  );
}
