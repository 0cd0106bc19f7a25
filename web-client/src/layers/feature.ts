import { computed, effect } from "@preact/signals";
import { Layers } from "lucide-preact";
import { h } from "preact";
import { Styles } from "../generated/style_pb";
import { Latest } from "../ui/kit";
import type { Workbench } from "../workbench";
import { keepDark, layerCommands, presetCommands } from "./commands";
import "./layers.css";
import { loadLyp } from "./lyp_files";
import { LayerActions, LayerPanel } from "./panel";
import { borrowedTheme, mirroredLooks, visibleLayersPart } from "./portable";
import { StackStepper } from "./stack_stepper";
import { BACKGROUNDS, pictureTheme } from "../model/theme";

export function addLayers(bench: Workbench): void {
  const { viewer } = bench;
  const tree = computed(() => viewer.layout.value?.layers);
  const commands = layerCommands(bench);

  bench.panels.push({
    id: "layers",
    label: "Layers",
    icon: Layers,
    keys: ["l"],
    Actions: () => h(LayerActions, { bench, commands }),
    Body: () => h(LayerPanel, { bench, commands }),
  });
  bench.banners.push(() => h(StackStepper, { bench, commands }));
  bench.commands.push(...Object.values(commands), ...presetCommands(bench));
  bench.gestures.push({ label: "Solo a layer", how: "Alt+click its row" });
  bench.viewParts.push(visibleLayersPart(() => tree.value));
  bench.mirrored.push(mirroredLooks(() => tree.value));
  bench.dropTargets.push((file) => {
    const taken = /\.lyp$/i.test(file.name);
    if (taken) loadLyp(bench, file).catch(bench.reportLoss);
    return taken;
  });

  effect(() => {
    const theme = borrowedTheme.value ?? (keepDark.value ? "dark" : bench.theme.value);
    pictureTheme.value = bench.ground.value = theme;
    viewer.viewport.background = BACKGROUNDS[theme];
  });
  watchEmptyLayers(bench);
}

function watchEmptyLayers({ viewer }: Workbench): void {
  new Latest(viewer.calls, (signal) => {
    const listing = viewer.layout.peek()?.layers.listing;
    if (viewer.shownTop.value === undefined || !listing) return undefined;
    return viewer.calls.call(Styles.method.findEmptyRows, {}, { signal }).then(({ rows }) => {
      listing.emptyRows.value = new Set(rows);
    });
  });
}
