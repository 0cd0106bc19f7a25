import { signal } from "@preact/signals";
import { Box, Braces, Cable, Crosshair, Component, Search, SearchX, Type, type LucideIcon } from "lucide-preact";
import { showAsTop } from "../views/cells";
import { pointOut, spotlight, stepSpotlight } from "../cells/spotlight";
import { SearchKind, type SearchAnswer_Result } from "../generated/query_pb";
import { layerNumber } from "../model/entries";
import { traceAndFit } from "../nets/navigation";
import { netsOf } from "../nets/net_list";
import { TOOL_ID as TRACE_TOOL } from "../nets/trace_tool";
import { steppedByKey } from "../ui/keys";
import {
  counted,
  EmptyState,
  IconButton,
  Latest,
  ListRow,
  Name,
  PanelBar,
  SearchField,
  Select,
  shortened,
  VirtualList,
} from "../ui/kit";
import { middleOf } from "../view/camera";
import type { Workbench } from "../workbench";
import { resemblesCoordinates } from "./coordinates";
import { destinationOf } from "./go_to";
import { searchFor, type Found } from "../cells/results";

const KINDS: readonly { value: SearchKind; label: string; one: string; icon: LucideIcon }[] = [
  { value: SearchKind.UNSPECIFIED, label: "Everything", one: "", icon: Search },
  { value: SearchKind.CELL, label: "Cells", one: "Cell", icon: Box },
  { value: SearchKind.LABEL, label: "Labels", one: "Label", icon: Type },
  { value: SearchKind.INSTANCE, label: "Instances", one: "Instance", icon: Component },
  { value: SearchKind.PROPERTY, label: "Properties", one: "Property", icon: Braces },
];
const PAGE_ROWS = 10;
/** Letters shown before a match that lies far into a name. */
const LEAD_LETTERS = 18;

/** The state of the Search panel, which outlasts its being closed. */
export class Searching {
  readonly text = signal("");
  readonly kind = signal(SearchKind.UNSPECIFIED);
  readonly wantsKeyboard = signal(false);
  readonly search: Latest<Found>;
  private readonly cursor = signal<{ found: Found; position: number } | undefined>(undefined);

  constructor(private readonly bench: Workbench) {
    const kinds = () => (this.kind.value === SearchKind.UNSPECIFIED ? [] : [this.kind.value]);
    this.search = new Latest(bench.viewer.calls, (signal) => searchFor(bench.viewer, this.text.value, kinds(), signal));
  }

  get current(): number {
    const cursor = this.cursor.value;
    return cursor && cursor.found === this.search.answer.value ? cursor.position : -1;
  }

  /**
   * Flies to a result. Unless it is only being passed, a cell that is not under the top cell is shown by itself, and a
   * label is traced while the trace tool is held.
   */
  visit(position: number, passing = false): void {
    const { bench } = this;
    const found = this.search.answer.value;
    if (!found) return;
    const cursor = (this.cursor.value = { found, position });
    found.results.get(position).then((result) => {
      if (!result || this.cursor.peek() !== cursor) return;
      const { kind, cell, id, text, first } = result;
      if (!passing && kind === SearchKind.LABEL && bench.tool.peek() === TRACE_TOOL) this.trace(result);
      else if (first?.count) {
        const of =
          kind === SearchKind.CELL
            ? ({ case: "cell", value: cell } as const)
            : ({ case: "result", value: id } as const);
        pointOut(bench, { text, of, count: first.count });
        stepSpotlight(bench, 0);
      } else if (!passing) showAsTop(bench, result.cellName);
    }, bench.report);
  }

  /** Traces a label's net, from the occurrence that has been stepped to, or else from the first. */
  trace({ id, first }: SearchAnswer_Result): void {
    const { of, at } = spotlight.peek() ?? {};
    const boxDbu = (of?.case === "result" && of.value === id ? at?.boundsDbu : undefined) ?? first?.boundsDbu;
    spotlight.value = undefined;
    if (boxDbu) traceAndFit(netsOf(this.bench), { atDbu: middleOf(boxDbu), layer: first?.layer });
  }

  /** Goes to the current result, or to the first once the text as typed has been answered. */
  async visitBest(): Promise<void> {
    const { pending, answer } = this.search;
    if (pending.peek()) {
      await new Promise<void>((resolve) => {
        const stop = pending.subscribe((isPending) => {
          if (isPending) return;
          stop();
          resolve();
        });
      });
    }
    if (answer.peek()?.results.total) this.visit(Math.max(this.current, 0));
  }
}

export function SearchPanel({ bench, searching }: { bench: Workbench; searching: Searching }) {
  const { text, kind, search, current } = searching;
  const typed = text.value.trim();
  const found = typed ? search.answer.value : undefined;
  const total = found?.results.total ?? 0;
  const destination = destinationOf(bench, typed);
  const enter = () => {
    if ("go" in destination && current < 0) destination.go();
    else void searching.visitBest();
    // A keyboard on the glass would cover what was found.
    if (matchMedia("(pointer: coarse)").matches && document.activeElement instanceof HTMLElement)
      document.activeElement.blur();
  };
  const problem = "problem" in destination && (resemblesCoordinates(typed) ? destination.problem : "");
  const failure = search.failure.value || found?.results.failure.value;

  return (
    <>
      <PanelBar>
        <SearchField
          label="Search"
          placeholder="Name, pattern or x, y"
          value={text.value}
          focusOn={searching.wantsKeyboard}
          onInput={(typing) => (text.value = typing)}
          onEnter={enter}
          onKeyDown={(event) => {
            const next = /^(Arrow|Page)/.test(event.key) ? steppedByKey(event, current, total, PAGE_ROWS) : undefined;
            if (next !== undefined) searching.visit(next, true);
          }}
        />
      </PanelBar>
      {typed && (total > 0 || kind.value !== SearchKind.UNSPECIFIED) && (
        <PanelBar class="search-tally">
          <span class="muted" role="status">
            {found && counted(total, "result")}
          </span>
          <Select
            label="Search among"
            value={kind.value}
            options={KINDS}
            onChange={(chosen) => (kind.value = chosen)}
          />
        </PanelBar>
      )}
      {"go" in destination && (
        <ListRow
          class="search-place"
          role="button"
          aria-selected={undefined}
          icon={Crosshair}
          title={`Go to ${destination.text}`}
          trailing={<kbd>Enter</kbd>}
          onClick={destination.go}
        />
      )}
      {found && total > 0 && (
        <VirtualList
          tall
          key={found.text}
          label="Results"
          count={total}
          current={current}
          onCurrent={(position) => searching.visit(position, true)}
          onActivate={(position) => searching.visit(position)}
          row={(position) => (
            <ResultRow
              key={position}
              result={found.results.at(position)}
              sought={found.text}
              selected={position === current}
              onClick={() => searching.visit(position)}
              onTrace={(result) => searching.trace(result)}
            />
          )}
        />
      )}
      {!typed && <Introduction />}
      {typed && problem && !total ? (
        <EmptyState icon={Crosshair} title="That is not a place here">
          {problem}
        </EmptyState>
      ) : failure && !("go" in destination) ? (
        <EmptyState title="The search failed">{failure}</EmptyState>
      ) : (
        found &&
        !total &&
        !("go" in destination) && (
          <EmptyState icon={SearchX} title="Nothing found">
            No name in this top cell matches “{shortened(found.text)}”.
          </EmptyState>
        )
      )}
    </>
  );
}

function Introduction() {
  return (
    <EmptyState icon={Search} title="Find anything on the chip">
      <p>Cells, labels, instance names and properties, or a place from a report.</p>
      <p class="search-examples">
        <code>clk</code> <code>*fill*</code> <code>12.5, 30</code> <code>(1,2;3,4)</code>
      </p>
    </EmptyState>
  );
}

interface RowProps {
  readonly result: SearchAnswer_Result | undefined;
  readonly sought: string;
  readonly selected: boolean;
  readonly onClick: () => void;
  readonly onTrace: (result: SearchAnswer_Result) => void;
}

function ResultRow({ result, sought, onTrace, ...row }: RowProps) {
  if (!result) return <ListRow {...row} title={<span class="skeleton" />} aria-busy />;
  const { text, first, cellName } = result;
  const kind = KINDS.find(({ value }) => value === result.kind);
  const count = first?.count ?? 0;
  const layer = first?.layer ? ` on ${layerNumber(first.layer)}` : "";
  const where = result.kind !== SearchKind.CELL ? `${layer} in ${cellName}` : count ? "" : ", outside this top cell";
  return (
    <ListRow
      {...row}
      class="search-result"
      icon={kind?.icon}
      title={<Marked text={text} sought={sought} />}
      detail={<Name of={`${kind?.one ?? ""}${where}`} />}
      trailing={
        <>
          {count > 1 && `×${count.toLocaleString("en")}`}
          {result.kind === SearchKind.LABEL && (
            <IconButton icon={Cable} command={{ label: "Trace its net", run: () => onTrace(result) }} />
          )}
        </>
      }
    />
  );
}

/** `text` with its match picked out, and brought into view. */
function Marked({ text, sought }: { text: string; sought: string }) {
  const start = text.toLowerCase().indexOf(sought.toLowerCase());
  if (start < 0) return <span title={shortened(text)}>{shortened(text)}</span>;
  const end = start + sought.length;
  const lead =
    end > 2 * LEAD_LETTERS && start > LEAD_LETTERS
      ? `…${text.slice(start - LEAD_LETTERS, start)}`
      : text.slice(0, start);
  return (
    <span title={shortened(text)}>
      {shortened(lead)}
      <mark>{shortened(text.slice(start, end))}</mark>
      {shortened(text.slice(end))}
    </span>
  );
}
