import { useSignal, useSignalEffect } from "@preact/signals";
import {
  Check,
  CheckCheck,
  Download,
  Eye,
  EyeOff,
  Focus,
  ShieldCheck,
  ShieldOff,
  Trash2,
  TriangleAlert,
  Undo2,
} from "lucide-preact";
import { useRef } from "preact/hooks";
import {
  DecideMarkersRequest_Decision as Decision,
  MarkerRow_Kind as Kind,
  Markers,
  type MarkerRow,
  type MarkerSetInfo,
} from "../generated/markers_pb";
import { counted, ListRow, MenuButton, useLatest, VirtualList, type MenuItem } from "../ui/kit";
import type { MarkerBrowser } from "./browser";
import { mark, waive, withdraw } from "./decisions";
import { exportSet, removeSet } from "./files";
import { idText, sameId } from "./ids";

/** Rows are asked for in pages of this many, with one more page on either side. */
const PAGE_ROWS = 40;
const MAX_ROWS = 200;

function setItems(browser: MarkerBrowser, set: MarkerSetInfo): MenuItem[] {
  const others = browser.hiddenSets.value.filter((id) => id !== set.id);
  const hidden = others.length < browser.hiddenSets.value.length;
  return [
    {
      label: hidden ? "Show on the layout" : "Hide from the layout",
      icon: hidden ? Eye : EyeOff,
      run: () => (browser.hiddenSets.value = hidden ? others : [...others, set.id]),
    },
    { label: "Export as .lyrdb", icon: Download, enabled: () => !!set.stamp, run: () => void exportSet(browser, set) },
    ...(set.removable
      ? [{ label: "Remove…", icon: Trash2, danger: true, run: () => void removeSet(browser, set) }]
      : []),
  ];
}

function decisionItems(browser: MarkerBrowser, row: MarkerRow): MenuItem[] {
  const { count, visited, waived, title } = row;
  const items: [number, MenuItem][] = [
    [
      count - waived,
      {
        label: `Waive ${counted(count - waived, "marker")}…`,
        icon: ShieldCheck,
        run: () => void waive(browser, { id: row.id, stamp: row.stamp, rule: title, count: count - waived }),
      },
    ],
    [
      waived,
      {
        label: `Withdraw ${counted(waived, "waiver")}…`,
        icon: ShieldOff,
        run: () => void withdraw(browser, target(row), waived),
      },
    ],
    [
      count - visited,
      { label: "Mark as visited", icon: CheckCheck, run: () => mark(browser, Decision.VISIT, target(row)) },
    ],
    [visited, { label: "Mark as unvisited", icon: Undo2, run: () => mark(browser, Decision.UNVISIT, target(row)) }],
  ];
  return browser.mayDecide.value ? items.flatMap(([concerned, item]) => (concerned ? [item] : [])) : [];
}

const target = ({ id, stamp }: MarkerRow) => ({ id, stamp });

function menuOf(browser: MarkerBrowser, row: MarkerRow, set: MarkerSetInfo | undefined): MenuItem[] {
  const focused = sameId(browser.focus.value?.id, row.id);
  const focus: MenuItem = {
    label: "Only these",
    icon: Focus,
    checked: () => focused,
    run: () => (browser.focus.value = focused ? undefined : { id: row.id, title: row.title }),
  };
  return [focus, ...decisionItems(browser, row), ...(set ? ["separator" as const, ...setItems(browser, set)] : [])];
}

function Count({ row: { count, visited, waived } }: { row: MarkerRow }) {
  const state = waived === count ? "waived" : visited === count ? "visited" : "unvisited";
  const text = waived && waived < count ? `${(count - waived).toLocaleString("en")} / ` : "";
  return (
    <span class={`marker-count ${state}`} title={`${counted(count, "marker")}: ${visited} visited, ${waived} waived`}>
      {state === "waived" && <Check />}
      {text + count.toLocaleString("en")}
    </span>
  );
}

function Row({ browser, row, onClick }: { browser: MarkerBrowser; row: MarkerRow; onClick: () => void }) {
  if (row.kind === Kind.MARKER) {
    const state = row.waived ? "waived" : row.visited ? "visited" : "unvisited";
    return (
      <ListRow
        class="marker-row"
        depth={row.depth - 2}
        aria-level={row.depth + 1}
        leading={<span class={`marker-dot ${state}`} role="img" aria-label={state} />}
        title={row.title}
        trailing={row.waived ? "waived" : row.detail}
        dim={row.waived > 0}
        selected={sameId(row.id, browser.choice.value?.id)}
        onClick={onClick}
      />
    );
  }
  const set = row.kind === Kind.SET ? browser.sets.answer.value?.sets.find(({ id }) => id === row.id?.set) : undefined;
  const hidden = browser.hiddenSets.value.some((id) => id === set?.id);
  return (
    <ListRow
      class={`marker-branch ${set ? "marker-set" : ""}`}
      depth={row.depth}
      expanded={row.count ? row.open : undefined}
      icon={set?.problem ? TriangleAlert : hidden ? EyeOff : undefined}
      title={
        <span title={[row.title, row.detail, set?.description, set?.problem].filter(Boolean).join("\n")}>
          {row.title} {row.detail !== row.title && <span class="muted">{row.detail}</span>}
        </span>
      }
      dim={hidden}
      selected={sameId(row.id, browser.focus.value?.id)}
      onClick={onClick}
      trailing={
        <>
          {set?.loading ? "Reading…" : row.stamp && <Count row={row} />}
          <span class="marker-menu" onClick={(event) => event.stopPropagation()}>
            <MenuButton label={`Actions for ${row.title}`} items={() => menuOf(browser, row, set)} />
          </span>
        </>
      }
    />
  );
}

/** Sets, rules, cells and markers. The server flattens the tree, and sends only the rows near those in view. */
export function MarkerTree({ browser }: { browser: MarkerBrowser }) {
  const { calls } = browser.bench.viewer;
  const first = useSignal(0);
  const count = useSignal(3 * PAGE_ROWS);
  const cursor = useSignal(-1);
  const { answer, failure } = useLatest(calls, (signal) => {
    const folds = [...browser.folds.value.values()];
    const ids = (open: boolean) => folds.flatMap((fold) => (fold.open === open ? [fold.id] : []));
    const choice = browser.choice.value;
    const request = {
      filter: browser.filter.value,
      opened: ids(true),
      closed: ids(false),
      cleanRules: browser.cleanRules.value,
      first: first.value,
      count: count.value,
      locate: choice?.id,
    };
    if (!browser.changes.value) return undefined;
    return calls.call(Markers.method.rows, request, { signal }).then((page) => ({ page, choice }));
  });
  // The list goes to each newly chosen marker once, and is then free to scroll.
  const followed = useRef<unknown>();
  useSignalEffect(() => {
    const { page, choice } = answer.value ?? {};
    if (page?.located === undefined || followed.current === choice) return;
    followed.current = choice;
    cursor.value = page.located;
  });

  const page = answer.value?.page;
  const rowAt = (position: number) => page?.rows[position - page.first];
  const fold = ({ id }: MarkerRow, open: boolean) => {
    browser.fold([id], open);
    browser.opened = open ? id : undefined;
  };
  const activate = (position: number) => {
    const row = rowAt(position);
    cursor.value = position;
    if (row?.kind === Kind.MARKER) browser.choose(row.id);
    else if (row) fold(row, !row.open);
  };
  if (failure.value) return <p class="marker-problem">{failure.value}</p>;
  return (
    <VirtualList
      label="Markers"
      role="tree"
      class="marker-tree"
      count={page?.total ?? 0}
      current={Math.min(cursor.value, (page?.total ?? 0) - 1)}
      row={(position) => {
        const row = rowAt(position);
        if (!row) return <ListRow key={position} title="" />;
        return <Row key={idText(row.id)} browser={browser} row={row} onClick={() => activate(position)} />;
      }}
      onCurrent={(position) => {
        cursor.value = position;
        if (rowAt(position)?.kind === Kind.MARKER) activate(position);
      }}
      onActivate={activate}
      onRange={(from, end) => {
        first.value = Math.max(Math.floor(from / PAGE_ROWS) - 1, 0) * PAGE_ROWS;
        count.value = Math.min((Math.ceil(end / PAGE_ROWS) + 1) * PAGE_ROWS - first.value, MAX_ROWS);
      }}
      onKeyDown={(event) => {
        const row = rowAt(cursor.value);
        if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
        event.preventDefault();
        if (row && row.kind !== Kind.MARKER) fold(row, event.key === "ArrowRight");
      }}
    />
  );
}
