import { TriangleAlert } from "lucide-preact";
import type { ComparisonResult } from "../generated/compare_pb";
import type { Comparison } from "../generated/view_pb";
import { markersOf } from "../markers/browser";
import { Button, counted, EmptyState, IconButton, Name } from "../ui/kit";
import type { Parts } from "./commands";
import { Findings } from "./findings";
import { SideList } from "./side_list";
import { WorkDone } from "./stage";

const regionsOf = (result: ComparisonResult | undefined): number =>
  result?.layers.reduce((sum, { regions }) => sum + regions, 0) ?? 0;

export function PanelActions({ commands: { share, settings } }: Parts) {
  return (
    <>
      {share.enabled?.() && <IconButton command={share} />}
      {settings.enabled?.() && <IconButton command={settings} />}
    </>
  );
}

/** What is left out must never be forgotten, least of all beside "the same". */
function limitsOf({ offset, layers, toleranceUm, within, withinA }: Comparison): string {
  const limits = [
    offset && (offset.x || offset.y) && `A at ${offset.x}, ${offset.y}`,
    withinA && "only where A lies",
    within && "only one area",
    layers.length && `only ${counted(layers.length, "layer")}`,
    toleranceUm && `without slivers up to ${toleranceUm} µm`,
  ];
  return limits.filter(Boolean).join(" · ");
}

export function ComparePanel({ comparing, commands }: Parts) {
  const { inEffect, side, failure, bench } = comparing;
  if (!inEffect.value) return <SideList comparing={comparing} />;
  const result = comparing.result.value;
  const limits = limitsOf(inEffect.value);
  const layout = bench.viewer.layout.value;
  const regions = regionsOf(result);
  const marked = markersOf(bench).sets.answer.value?.sets.find(({ id }) => id === result?.markerSet)?.count ?? regions;
  const unmarked = `All differences are drawn, but the counts on the layout are of ${counted(marked, "marked one")} only.`;
  const notes = [...(result?.notes ?? []), ...(marked < regions ? [unmarked] : [])];
  const line = (letter: string, name = "", cell = "") => (
    <div>
      <span class="compare-sign">{letter}</span>
      <Name of={name} />
      <Name of={cell} class="muted" />
    </div>
  );
  return (
    <>
      <div class="compare-pair">
        {line("A", side.value?.name ?? "The other side", result?.topA ?? inEffect.value.topA)}
        {line("B", layout?.info.name, layout?.top?.name)}
        {limits && <p class="muted">{limits}</p>}
        {notes.map((note) => (
          <p key={note} class="compare-note">
            {note}
          </p>
        ))}
      </div>
      {result && <Findings comparing={comparing} result={result} />}
      {failure.value && (
        <EmptyState icon={TriangleAlert} title="Nothing is compared">
          <p role="alert">{failure.value}</p>
          <Button onClick={commands.settings.run}>Settings…</Button>{" "}
          <Button onClick={() => comparing.retry()}>Try again</Button>
        </EmptyState>
      )}
      {comparing.working.value && (
        <div class="empty-state" role="status">
          <WorkDone comparing={comparing} />
        </div>
      )}
      <div class="compare-actions">
        <Button onClick={commands.stop.run}>{comparing.working.value ? "Cancel" : "Stop"}</Button>
        {commands.step.enabled?.() && (
          <Button kind="primary" onClick={commands.step.run}>
            Step through {counted(marked, "difference")}
          </Button>
        )}
      </div>
    </>
  );
}
