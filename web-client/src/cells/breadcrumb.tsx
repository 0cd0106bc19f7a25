import { effect } from "@preact/signals";
import { ChevronDown, ChevronRight, CornerLeftUp } from "lucide-preact";
import { Fragment } from "preact";
import type { LayoutInfo } from "../generated/diecast_pb";
import { Button, counted, MenuButton, Name, shortened } from "../ui/kit";
import { defaultTop } from "../model/subject";
import type { Command, Workbench } from "../workbench";
import { showAsTop, trail } from "../views/cells";

/** A longer trail folds its outer cells into a menu. */
const MAX_CRUMBS = 2;

/** Keeps the trail true when the top cell changes in any other way, as by a link. */
export function followTopCell({ viewer }: Workbench): void {
  let shown: string | undefined;
  effect(() => {
    const layout = viewer.layout.value;
    const name = layout?.top?.name;
    if (name === shown) return;
    shown = name;
    const before = trail.peek();
    const visited = before.findIndex(({ topCell }) => topCell === name);
    const home = layout && defaultTop(layout.info);
    if (!home || layout.info.topCells.some((top) => top.name === name)) trail.value = [];
    else if (visited >= 0) trail.value = before.slice(0, visited);
    else if (!before.length) trail.value = [{ topCell: home.name, orientation: 0 }];
  });
}

export function upCommand(bench: Workbench): Command {
  const run = () => showAsTop(bench, trail.value.at(-1)?.topCell ?? "");
  return {
    label: "Back to the previous top cell",
    group: "Cells",
    keys: ["u"],
    icon: CornerLeftUp,
    enabled: () => trail.value.length > 0,
    run,
  };
}

export function Breadcrumb({ bench }: { bench: Workbench }) {
  const layout = bench.viewer.layout.value;
  if (!layout?.top) return null;
  const { top, info } = layout;
  const crumbs = trail.value.map(({ topCell }) => ({
    label: shortened(topCell),
    run: () => showAsTop(bench, topCell),
  }));
  const folded = crumbs.slice(0, -MAX_CRUMBS);
  const name = <Name class="top-cell-name" of={top.name} />;
  return (
    <nav class="breadcrumb" aria-label="Top cell">
      {folded.length > 0 && <MenuButton label="Outer cells" class="wide-only" items={folded} />}
      {crumbs.slice(-MAX_CRUMBS).map(({ label, run }) => (
        <Fragment key={label}>
          <Button kind="quiet" class="crumb" title={`Back to ${label}`} onClick={run}>
            <span class="clip">{label}</span>
          </Button>
          <ChevronRight />
        </Fragment>
      ))}
      {!crumbs.length && info.topCellCount > 1 ? (
        <div class="top-cell choosable">
          {name}
          <span class="top-cell-count">{counted(info.topCellCount, "top cell")}</span>
          <ChevronDown />
          <TopCells info={info} chosen={top.name} onChoose={(cell) => showAsTop(bench, cell)} />
        </div>
      ) : (
        <div class="top-cell" aria-current="location">
          {name}
        </div>
      )}
    </nav>
  );
}

function TopCells({ info, chosen, onChoose }: { info: LayoutInfo; chosen: string; onChoose: (name: string) => void }) {
  const { topCells, topCellCount } = info;
  const unlisted = topCellCount - topCells.length;
  return (
    <select
      aria-label="Top cell"
      value={topCells.findIndex(({ name }) => name === chosen)}
      onChange={({ currentTarget }) => {
        onChoose(topCells[currentTarget.selectedIndex]?.name ?? chosen);
        currentTarget.blur(); // It would take the keys that are meant for the chip.
      }}
    >
      {topCells.map(({ name }, index) => (
        <option key={index} value={index}>
          {shortened(name)}
        </option>
      ))}
      {unlisted > 0 && <option disabled>{counted(unlisted, "smaller cell")} in the Cells panel</option>}
    </select>
  );
}
