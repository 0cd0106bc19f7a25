import { Eye, EyeOff, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { SearchKind } from "../generated/query_pb";
import { searchFor } from "./results";
import {
  Button,
  counted,
  EmptyState,
  IconButton,
  ListRow,
  Name,
  PanelBar,
  shortened,
  useLatest,
  VirtualList,
  type Action,
} from "../ui/kit";
import { isHidden } from "../model/subject";
import type { Workbench } from "../workbench";
import type { CellBrowser } from "./cell_browser";
import type { Cell, CellTree } from "./cell_tree";
import { setCellHidden, showAsTop } from "../views/cells";
import { globFor, HiddenCells, setGlobHidden } from "./hiding";

export interface BrowserProps {
  readonly bench: Workbench;
  readonly browser: CellBrowser;
}

/** Hides or shows one cell. One that a pattern hides comes back only with the others. */
export function hideAction(
  bench: Workbench,
  { cell, name }: Pick<Cell, "cell" | "name">,
): Action & { hidden: boolean } {
  const subject = bench.viewer.subject.value;
  const hidden = isHidden(subject.hidden, cell);
  const run = () => {
    if (!hidden || subject.hiddenCells.includes(name)) setCellHidden(bench, name, !hidden);
    else bench.dialog.value = { title: "A pattern hides this cell", Body: () => <HiddenCells bench={bench} /> };
  };
  return { hidden, label: `${hidden ? "Show" : "Hide"} ${shortened(name)}`, icon: hidden ? EyeOff : Eye, run };
}

type RowProps = Omit<Parameters<typeof ListRow>[0], "title"> & {
  readonly bench: Workbench;
  readonly cell: Omit<Cell, "childCount"> | undefined;
};

function CellRow({ bench, cell, ...row }: RowProps) {
  if (!cell) return <ListRow {...row} title={<span class="skeleton" />} aria-busy />;
  const hide = hideAction(bench, cell);
  const isTop = cell.cell === bench.viewer.shownTop.value;
  const trailing = (
    <>
      {cell.undefined && <span class="cell-tag undefined">undefined</span>}
      {isTop && <span class="cell-tag">top</span>}
      {cell.count > 1 && (
        <span class="cell-count" title={counted(cell.count, "placement")}>
          ×{cell.count.toLocaleString("en")}
        </span>
      )}
      {!isTop && (
        <IconButton
          command={hide}
          class={hide.hidden ? "" : "cell-eye"}
          tabIndex={-1}
          onDblClick={(event) => event.stopPropagation()}
        />
      )}
    </>
  );
  return (
    <ListRow
      {...row}
      class="cell-row"
      title={<Name of={cell.name} />}
      dim={hide.hidden}
      trailing={trailing}
      onDblClick={() => showAsTop(bench, cell.name)}
    />
  );
}

/** Enter shows a cell as top, and Space hides it. */
function actOnKey(bench: Workbench, event: KeyboardEvent, cell: Pick<Cell, "cell" | "name"> | undefined): void {
  if (!cell || (event.key !== "Enter" && event.key !== " ")) return;
  event.preventDefault();
  if (event.key === "Enter") showAsTop(bench, cell.name);
  else if (cell.cell !== bench.viewer.shownTop.value) hideAction(bench, cell).run();
}

export function TreeRows({ bench, browser, tree }: BrowserProps & { tree: CellTree }) {
  const current = tree.indexOf(browser.path.value);
  const goTo = (index: number) => {
    browser.path.value = tree.row(index).path;
    void tree.cellAt(index).then((cell) => {
      if (cell && tree.indexOf(browser.path.peek()) === index) browser.choose(cell.cell);
    }, bench.report);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (current < 0 || event.altKey) return;
    const { path, cell, expanded } = tree.row(current);
    actOnKey(bench, event, cell);
    if (!cell || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
    event.preventDefault();
    const inwards = event.key === "ArrowRight";
    if (expanded !== inwards && cell.childCount) tree.setExpanded(path, cell, inwards);
    else if (inwards && expanded) goTo(current + 1);
    else if (!inwards && path.length > 1) goTo(tree.indexOf(path.slice(0, -1)));
  };
  const row = (index: number) => {
    const { path, cell, expanded } = tree.row(index);
    return (
      <CellRow
        key={path.join()}
        bench={bench}
        cell={cell}
        depth={path.length - 1}
        expanded={cell?.childCount ? expanded : undefined}
        onExpand={(open) => cell && tree.setExpanded(path, cell, open)}
        selected={index === current && cell?.cell === browser.chosen.value}
        onClick={() => goTo(index)}
      />
    );
  };
  return (
    <VirtualList
      role="tree"
      label="Cells"
      count={tree.rowCount}
      current={current}
      row={row}
      onCurrent={goTo}
      onKeyDown={onKeyDown}
    />
  );
}

/** The cells whose names match the filter, wherever they are in the hierarchy. */
export function MatchingRows({ bench, browser }: BrowserProps) {
  const search = useLatest(bench.viewer.calls, (signal) =>
    searchFor(bench.viewer, browser.filter.value, [SearchKind.CELL], signal),
  );
  const found = search.answer.value;
  const [cursor, setCursor] = useState({ found, position: -1 });
  if (search.failure.value) return <EmptyState title="The search failed">{search.failure.value}</EmptyState>;
  if (!found) return <div class="scroll" />;
  const { text, results } = found;
  if (!results.total) return <EmptyState icon={SearchX} title="No cell matches" />;

  const current = cursor.found === found ? cursor.position : -1;
  const cellAt = (position: number) => {
    const result = results.at(position);
    return result && { cell: result.cell, name: result.cellName, count: result.first?.count ?? 0, undefined: false };
  };
  const goTo = (position: number) => {
    setCursor({ found, position });
    results.get(position).then((result) => result && browser.choose(result.cell), bench.report);
  };
  const glob = globFor(text);
  const areHidden = bench.viewer.subject.value.hiddenGlobs.includes(glob);
  return (
    <>
      <PanelBar class="cell-matches">
        <span class="muted">{counted(results.total, "cell")}</span>
        <Button kind="quiet" icon={areHidden ? Eye : EyeOff} onClick={() => setGlobHidden(bench, glob, !areHidden)}>
          {areHidden ? "Show these" : "Hide these"}
        </Button>
      </PanelBar>
      <VirtualList
        key={text}
        label="Matching cells"
        count={results.total}
        current={current}
        onCurrent={goTo}
        onKeyDown={(event) => actOnKey(bench, event, cellAt(current))}
        row={(position) => (
          <CellRow
            key={position}
            bench={bench}
            cell={cellAt(position)}
            selected={position === current}
            onClick={() => goTo(position)}
          />
        )}
      />
    </>
  );
}
