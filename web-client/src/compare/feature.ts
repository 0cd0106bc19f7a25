import { computed, effect, untracked } from "@preact/signals";
import { GitCompareArrows } from "lucide-preact";
import { h, type FunctionComponent } from "preact";
import { Comparing as Service, OtherSide_Kind } from "../generated/compare_pb";
import { Comparison_Mode as Mode } from "../generated/view_pb";
import { markersOf } from "../markers/browser";
import { DIFFERENCE_COLORS } from "../markers/differences";
import type { Workbench } from "../workbench";
import { compareCommands, type Parts } from "./commands";
import "./compare.css";
import { Comparing, comparisonPart, PANEL_ID } from "./comparing";
import { ComparePanel, PanelActions } from "./panel";
import { sharings } from "./share_side";
import { SideBySide } from "./side_by_side";
import { CompareBar, SwipeHandle } from "./stage";

function highlightDifferences({ bench, result, mode }: Comparing): void {
  effect(() => {
    const serial = bench.viewer.layout.value?.serial ?? 0;
    const shown = mode.value === Mode.DIFFERENCES ? result.value : undefined;
    const highlights = (["removed", "added"] as const).flatMap((kind) =>
      shown?.[kind]
        ? { id: shown[kind], color: parseInt(DIFFERENCE_COLORS[bench.ground.value][kind].slice(1), 16) }
        : [],
    );
    bench.viewer.highlight("compare", highlights.length ? { serial, highlights } : undefined);
  });
}

/** A link to a difference must wait for the comparison that it came with. */
function holdBackMarkerLinks({ bench, working, result }: Comparing): void {
  const { sets, moreToCome } = markersOf(bench);
  effect(() => {
    const set = result.value?.markerSet;
    moreToCome.value = working.value || (!!set && !sets.answer.value?.sets.some(({ id }) => id === set));
  });
}

/** A few differences would be lost among the markers of a DRC run, and counted with them. */
function setOtherMarkersAside({ bench, result }: Comparing): void {
  const markers = markersOf(bench);
  const set = computed(() => markers.sets.answer.value?.sets.find(({ id }) => id === result.value?.markerSet)?.id);
  effect(() => (set.value ? markers.showAlone(set.value) : undefined));
}

/** Adds a button to the notice of a reload, if there is a version to compare with. */
function offerAfterReload({ comparing: { bench, wanted }, commands }: Parts): void {
  const { calls, news } = bench.viewer;
  effect(() => {
    const notice = news.value;
    if (!notice || wanted.peek()) return;
    untracked(() => calls.call(Service.method.listSides, {})).then(({ sides }) => {
      const shown = bench.notice.value;
      if (!shown?.text.startsWith(notice.text) || sides[0]?.kind !== OtherSide_Kind.PREVIOUS) return;
      bench.notice.value = { ...shown, action: { label: "What changed?", run: commands.previous.run } };
    }, bench.report);
  });
}

export function addCompare(bench: Workbench): void {
  const comparing = new Comparing(bench);
  const sides = new SideBySide(comparing);
  const parts: Parts = { comparing, sides, commands: compareCommands(comparing, sides) };
  const bound = (Component: FunctionComponent<Parts>) => () => h(Component, parts);
  bench.commands.push(...Object.values(parts.commands));
  bench.panels.push({
    id: PANEL_ID,
    label: "Compare",
    icon: GitCompareArrows,
    keys: ["D"],
    Actions: bound(PanelActions),
    Body: bound(ComparePanel),
  });
  bench.viewParts.push(comparisonPart(comparing));
  bench.overlays.push(sides);
  bench.mirrored.push(sides.mirrored(() => sharings.value));
  bench.stageItems.unshift(bound(SwipeHandle));
  bench.banners.unshift(bound(CompareBar));
  highlightDifferences(comparing);
  holdBackMarkerLinks(comparing);
  setOtherMarkersAside(comparing);
  offerAfterReload(parts);
}
