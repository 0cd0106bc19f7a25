import { effect, signal } from "@preact/signals";
import { Bug } from "lucide-preact";
import { h } from "preact";
import type { MarkerId } from "../generated/markers_pb";
import { shortened } from "../ui/kit";
import { onLinkKey } from "../views/address";
import type { Workbench } from "../workbench";
import { markersOf, PANEL_ID, type MarkerBrowser } from "./browser";
import { LINK_KEY, markerCommands } from "./commands";
import { FloatingStepper } from "./details";
import { addFiles, mayHoldMarkers } from "./files";
import { parseId } from "./ids";
import "./markers.css";
import { markerOverlay } from "./overlay";
import { MarkerPanel, PanelActions, UploadProgress } from "./panel";

/** Files that are dropped together come one by one, but a ".waived" file must go with its results. */
function takeDrops(browser: MarkerBrowser): void {
  const dropped: File[] = [];
  browser.bench.dropTargets.push((file) => {
    if (!mayHoldMarkers(file)) return false;
    if (dropped.push(file) === 1) queueMicrotask(() => addFiles(browser, dropped.splice(0)));
    return true;
  });
}

/** A link's own view may show another of the marker's places than its first. One without a view flies to the marker. */
function followLinks(browser: MarkerBrowser): void {
  const linked = signal<MarkerId | undefined>(undefined);
  let fly = false;
  onLinkKey(browser.bench, LINK_KEY, (text, withView) => {
    fly = !withView;
    linked.value = parseId(text);
    if (linked.value) browser.bench.panel.value = PANEL_ID;
    else browser.bench.warn("The link's marker could not be read.");
  });
  effect(() => {
    if (browser.moreToCome.value) return;
    if (!linked.value || browser.sets.answer.value?.sets.some(({ loading }) => loading) !== false) return;
    browser.choose(linked.value, { fly });
    linked.value = undefined;
  });
}

/** An empty canvas must not pass for a clean one, so a file that is not drawn is announced even with the panel closed. */
function announceProblems({ bench, sets }: MarkerBrowser): void {
  const announced = new Set<string>();
  effect(() => {
    for (const { name, problem } of sets.answer.value?.sets ?? []) {
      if (!problem || announced.has(name + problem)) continue;
      announced.add(name + problem);
      if (bench.panel.peek() === PANEL_ID) continue;
      bench.warn(`There is a problem with ${shortened(name)}.`, {
        label: "See why",
        run: () => (bench.panel.value = PANEL_ID),
      });
    }
  });
}

export function addMarkers(bench: Workbench): void {
  const browser = markersOf(bench);
  const commands = markerCommands(browser);
  bench.commands.push(...Object.values(commands));
  bench.panels.push({
    id: PANEL_ID,
    label: "Markers",
    icon: Bug,
    keys: ["m"],
    badge: () => browser.sets.answer.value?.sets.reduce((sum, { count, waived }) => sum + count - waived, 0) ?? 0,
    Actions: () => h(PanelActions, { browser, commands }),
    Body: () => h(MarkerPanel, { browser, commands }),
  });
  bench.overlays.push(markerOverlay(browser));
  bench.banners.push(() => h(FloatingStepper, { browser, commands }), UploadProgress);
  takeDrops(browser);
  followLinks(browser);
  announceProblems(browser);
}
