// The lists of a finished comparison: its layers, cells and labels.

import { signal, useSignal } from "@preact/signals";
import { EyeOff, GitCompareArrows } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { dbuUmOf } from "../on_show";
import { pointOut, stepSpotlight } from "../cells/spotlight";
import {
  CellDifference_Kind as CellKind,
  type CellDifference,
  type ComparisonResult,
  type LabelDifference,
  type LayerDifference,
} from "../generated/compare_pb";
import { Hierarchy } from "../generated/query_pb";
import { layerNumber } from "../model/entries";
import { counted, EmptyState, IconButton, ListRow, Name, PanelBar, Segmented, shortened, VirtualList } from "../ui/kit";
import { boxToDbu } from "../view/units";
import { cameraCommands } from "../views/camera_commands";
import { goToDifference } from "./commands";
import { compact } from "../format";
import type { Comparing } from "./comparing";

type Tab = "layers" | "cells" | "labels";
type Row = Pick<Parameters<typeof ListRow>[0], "title" | "detail" | "leading" | "trailing"> & { go: () => void };

const tab = signal<Tab>("layers");
const areaText = (um2: number) => um2.toLocaleString("en", { maximumSignificantDigits: 4 });
const NOTHING: Record<Tab, string> = {
  layers: "Both sides draw exactly the same",
  cells: "No cell has changed",
  labels: "No label has changed",
};

const sign = (kind: string, text: string, label: string): ComponentChildren => (
  <span class={`compare-sign ${kind}`} role="img" aria-label={label}>
    {text}
  </span>
);
const ADDED = () => sign("added", "+", "Added");
const REMOVED = () => sign("removed", "−", "Removed");

function layerRow(comparing: Comparing, { id, name, addedUm2, removedUm2, regions, markerKey }: LayerDifference): Row {
  const tree = comparing.bench.viewer.layout.value?.layers;
  const layer = id && tree?.byNumber(id.layer, id.datatype);
  const number = id ? layerNumber(id) : "";
  const label = layer?.label ?? (name || number);
  const hidden = layer && !tree?.isShown(layer);
  return {
    title: (
      <>
        {shortened(label)} {label !== number && <span class="muted">{number}</span>}
      </>
    ),
    detail: (
      <>
        {addedUm2 > 0 && <span class="added">+{areaText(addedUm2)} </span>}
        {removedUm2 > 0 && <span class="removed">−{areaText(removedUm2)} </span>}µm²
      </>
    ),
    leading: <span class="compare-swatch" style={{ background: layer && tree?.cssColor(layer) }} />,
    trailing: (
      <>
        {hidden && <EyeOff role="img" aria-label="This layer is hidden" />}
        {regions.toLocaleString("en")}
      </>
    ),
    go: () => {
      if (hidden) tree?.showOnly((each) => each.key === layer.key || tree.isShown(each));
      goToDifference(comparing, markerKey);
    },
  };
}

function cellRow(comparing: Comparing, cell: CellDifference): Row {
  const { bench } = comparing;
  const { kind, name, oldName, copies } = cell;
  const parts = (["shapes", "placements", "labels"] as const).filter((part) => cell[part]).join(", ");
  const [leading, what] = {
    [CellKind.CHANGED]: [sign("", "±", "Changed"), `Its ${parts}${oldName && ` · was ${oldName}`}`] as const,
    [CellKind.ADDED]: [ADDED(), "Only in B"] as const,
    [CellKind.REMOVED]: [REMOVED(), "Only in A"] as const,
    [CellKind.RENAMED]: [sign("", "=", "Renamed"), `Was ${oldName}`] as const,
  }[kind];
  const point = async () => {
    const [entry] = (await bench.viewer.calls.call(Hierarchy.method.resolve, { names: [name] })).cells;
    if (!entry || kind === CellKind.REMOVED) bench.say("Only side A places this cell.");
    else if (entry.cell === bench.viewer.shownTop.value) cameraCommands(bench.viewer.viewport.rig).fit.run();
    else {
      pointOut(bench, { text: name, of: { case: "cell", value: entry.cell }, count: copies });
      stepSpotlight(bench, 0);
    }
  };
  const alone = {
    label: "Compare this cell alone",
    icon: GitCompareArrows,
    run: () => void comparing.compareCell(name, oldName).catch(bench.report),
  };
  const opens = kind === CellKind.CHANGED && name !== bench.viewer.layout.value?.top?.name;
  return {
    title: <Name of={name} />,
    detail: copies > 1 ? `${what} · ${counted(copies, "placement")}` : what,
    leading,
    trailing: opens ? <IconButton command={alone} /> : undefined,
    go: () => void point().catch(bench.report),
  };
}

function labelRow({ bench }: Comparing, { added, text, layer, at }: LabelDifference): Row {
  const { x = 0, y = 0 } = at ?? {};
  const boundsDbu = boxToDbu({ x0: x, y0: y, x1: x, y1: y }, dbuUmOf(bench.viewer));
  return {
    title: text,
    detail: `${layer ? layerNumber(layer) : ""} · ${Number(x.toFixed(4))}, ${Number(y.toFixed(4))}`,
    leading: added ? ADDED() : REMOVED(),
    go: () =>
      pointOut(bench, {
        text: `${added ? "Added" : "Removed"}: ${text}`,
        count: 1,
        at: { index: 0, path: [], boundsDbu },
      }),
  };
}

export function Findings({ comparing, result }: { comparing: Comparing; result: ComparisonResult }) {
  const { layers, cells, cellCount, labels, moreLabels } = result;
  const tabs = [
    { value: "layers" as const, label: `Layers ${layers.length}` },
    { value: "cells" as const, label: `Cells ${compact(cellCount)}` },
    { value: "labels" as const, label: `Labels ${compact(labels.length)}${moreLabels ? "+" : ""}` },
  ];
  const rows = {
    layers: layers.map((layer) => () => layerRow(comparing, layer)),
    cells: cells.map((cell) => () => cellRow(comparing, cell)),
    labels: labels.map((label) => () => labelRow(comparing, label)),
  }[tab.value];
  const more = { layers: false, cells: cellCount > cells.length, labels: moreLabels }[tab.value];
  return (
    <>
      <PanelBar>
        <Segmented label="What has changed" value={tab.value} options={tabs} onChange={(to) => (tab.value = to)} />
      </PanelBar>
      {rows.length ? (
        <List key={tab.value} rows={rows} />
      ) : (
        <EmptyState title={more ? "Not all were compared" : NOTHING[tab.value]} />
      )}
      {more && (
        <p class="compare-foot muted">There may be more than these. Compare one cell, or one area, to list them.</p>
      )}
    </>
  );
}

function List({ rows }: { rows: readonly (() => Row)[] }) {
  const current = useSignal(-1);
  const visit = (position: number) => {
    current.value = position;
    rows[position]?.().go();
  };
  const row = (position: number) => {
    const { title = "", detail, leading, trailing } = rows[position]?.() ?? {};
    return (
      <ListRow
        key={position}
        {...{ title, detail, leading, trailing }}
        selected={position === current.value}
        onClick={() => visit(position)}
      />
    );
  };
  return (
    <VirtualList
      tall
      class="compare-findings"
      label={`Changed ${tab.value}`}
      count={rows.length}
      current={current.value}
      row={row}
      onCurrent={visit}
      onActivate={visit}
    />
  );
}
