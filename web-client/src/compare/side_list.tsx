import { create } from "@bufbuild/protobuf";
import { useSignal } from "@preact/signals";
import { Boxes, File, FolderOpen, History } from "lucide-preact";
import { Comparing as Service, OtherSide_Kind as Kind, type OtherSide } from "../generated/compare_pb";
import { Role } from "../generated/diecast_pb";
import { ComparisonSchema } from "../generated/view_pb";
import { formatBytes, fullTime } from "../format";
import { counted, EmptyState, ListRow, PanelBar, SearchField, useLatest, VirtualList } from "../ui/kit";
import type { Comparing } from "./comparing";
import { openSettings } from "./settings";

const ICONS = { [Kind.PREVIOUS]: History, [Kind.SELF]: Boxes, [Kind.BESIDE]: File, [Kind.ELSEWHERE]: FolderOpen };
const SEARCH_FROM = 9;
const MAX_FOLDER_LENGTH = 36;

function detailOf({ kind, folder, changedUnixS, bytes }: OtherSide): string {
  if (kind === Kind.SELF) return "One of its cells against another";
  if (kind === Kind.PREVIOUS) return `Replaced ${fullTime(changedUnixS)}`;
  // The end of a path is what tells one run from another.
  if (kind === Kind.ELSEWHERE && folder)
    return folder.length > MAX_FOLDER_LENGTH ? `…${folder.slice(-MAX_FOLDER_LENGTH)}` : folder;
  return [fullTime(changedUnixS), bytes && formatBytes(bytes)].filter(Boolean).join(" · ");
}

/** What the layout can be compared with. */
export function SideList({ comparing }: { comparing: Comparing }) {
  const { bench } = comparing;
  const { calls, connection, layout } = bench.viewer;
  const search = useSignal("");
  const current = useSignal(-1);
  const { answer, failure } = useLatest(calls, (signal) => {
    void comparing.gains.value;
    return calls.call(Service.method.listSides, {}, { signal });
  });
  if (!answer.value) return <EmptyState title={failure.value || "Looking for layouts…"} />;
  const { sides, whyNoPrevious, leftOut } = answer.value;
  const listed = sides
    .filter(({ name, folder }) => `${folder}/${name}`.toLowerCase().includes(search.value.trim().toLowerCase()))
    .sort((a, b) => Number(a.kind === Kind.SELF) - Number(b.kind === Kind.SELF));

  const start = async ({ kind, id, handle }: OtherSide) => {
    const other = id || (await calls.call(Service.method.adoptSide, { handle })).id;
    const comparison = create(ComparisonSchema, { other });
    if (kind === Kind.SELF) openSettings(comparing, comparison);
    else comparing.compare(comparison);
  };
  const choose = (position: number) => {
    if (listed[position]) start(listed[position]).catch(bench.report);
  };
  const row = (position: number) => {
    const side = listed[position];
    return (
      side && (
        <ListRow
          key={side.id || side.handle}
          icon={ICONS[side.kind]}
          title={side.name}
          detail={detailOf(side)}
          onClick={() => choose(position)}
        />
      )
    );
  };
  return (
    <>
      <p class="compare-lead muted">Compare this layout with:</p>
      {sides.length >= SEARCH_FROM && (
        <PanelBar>
          <SearchField label="Find a file" value={search.value} onInput={(text) => (search.value = text)} />
        </PanelBar>
      )}
      <VirtualList
        tall
        class="compare-sides"
        label="Layouts to compare with"
        count={listed.length}
        current={current.value}
        row={row}
        onCurrent={(position) => (current.value = position)}
        onActivate={choose}
      />
      <div class="compare-foot muted">
        {whyNoPrevious && <p>{whyNoPrevious}</p>}
        {leftOut > 0 && (
          <p>{counted(leftOut, connection.access.inLibrary.value ? "more layout" : "older file")} left out.</p>
        )}
        {layout.value?.info.role === Role.OWNER && !connection.access.inLibrary.value && (
          <p>
            For other files, start the server with <code>--compare</code> and a file or a folder.
          </p>
        )}
      </div>
    </>
  );
}
