import { signal } from "@preact/signals";
import { ArrowDown, ArrowUp, Eraser, EyeOff, FileDown, FileUp, ListRestart, Moon, Plus, X } from "lucide-preact";
import { remembered } from "../storage";
import { askText, pickFiles, shortened } from "../ui/kit";
import type { Command, Workbench } from "../workbench";
import type { LayerTree } from "../model/layer_tree";
import { hideEmpty } from "../model/listing";
import { UNSTYLED } from "../model/looks";
import { loadLyp, saveLyp, startAfresh } from "./lyp_files";

export const PRESET_KEYS = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/** Also in the light theme, since a die looks much weaker on white. */
export const keepDark = remembered("dark-layout.1", true);
export const wantsFilter = signal(false);

export type LayerCommands = ReturnType<typeof layerCommands>;

/** For a change of looks, which throws if it is too large. */
export function attempt(bench: Workbench, change: () => void): void {
  try {
    change();
  } catch (error) {
    bench.report(error);
  }
}

async function savePreset(bench: Workbench): Promise<void> {
  const name = await askText(bench, { title: "Save these layers as a preset", label: "Name" });
  const layers = bench.viewer.layout.value?.layers;
  if (!name || !layers) return;
  const preset = layers.asPreset(name);
  const before = layers.presets.value.find((other) => other.name === name);
  const keep = (kept: typeof preset) =>
    layers.changePresets((presets) => {
      const replaced = presets.map((other) => (other.name === name ? kept : other));
      return replaced.includes(kept) ? replaced : [...presets, kept];
    });
  if (!keep(preset)) bench.warn("The browser has no room to store this preset, so it lasts only as long as the page.");
  else if (before) bench.say(`Replaced the preset ${shortened(name)}.`, { label: "Undo", run: () => keep(before) });
  else bench.say(`Saved the preset ${shortened(name)}.`);
}

export function layerCommands(bench: Workbench) {
  const command = (
    face: Omit<Command, "group" | "run" | "enabled">,
    run: (layers: LayerTree) => void,
    enabled: (layers: LayerTree) => boolean = () => true,
  ): Command => ({
    ...face,
    group: "Layers",
    enabled: () => bench.viewer.layout.value !== undefined && enabled(bench.viewer.layout.value.layers),
    run: () => attempt(bench, () => bench.viewer.layout.value && run(bench.viewer.layout.value.layers)),
  });
  const step = (label: string, icon: Command["icon"], key: string, up: boolean) =>
    command(
      { label, icon, keys: [key] },
      (layers) => layers.step(up),
      (layers) => layers.nextStep(up) !== undefined,
    );
  const online = () => bench.viewer.calls.epoch.value > 0;
  const load = async () => {
    const [file] = await pickFiles(".lyp");
    if (file) await loadLyp(bench, file);
  };

  return {
    filter: command({ label: "Filter layers", keys: ["L"] }, () => {
      bench.panel.value = "layers";
      wantsFilter.value = true;
    }),
    down: step("Step down the metal stack", ArrowDown, "[", false),
    up: step("Step up the metal stack", ArrowUp, "]", true),
    endSolo: command(
      { label: "Back to the layers from before", icon: X, keys: ["Escape"] },
      (layers) => (layers.solo.value = undefined),
      (layers) => layers.solo.value !== undefined,
    ),
    all: command({ label: "Show all layers", keys: ["a"] }, (layers) => layers.showOnly(() => true)),
    byDefault: command({ label: "Show the default layers", icon: ListRestart, keys: ["0"] }, (layers) =>
      layers.showDefault(),
    ),
    preset: command({ label: "Save as a preset…", icon: Plus }, () => void savePreset(bench)),
    hideEmpty: command({ label: "Hide empty layers", icon: EyeOff, checked: () => hideEmpty.value }, () => {
      hideEmpty.value = !hideEmpty.value;
    }),
    keepDark: command(
      { label: "Keep the layout on black", icon: Moon, checked: () => keepDark.value },
      () => (keepDark.value = !keepDark.value),
      () => bench.theme.value === "light",
    ),
    load: command({ label: "Load a .lyp…", icon: FileUp }, () => void load().catch(bench.reportLoss), online),
    save: command({ label: "Save as .lyp", icon: FileDown }, () => void saveLyp(bench).catch(bench.reportLoss), online),
    reset: command(
      { label: "Reset colours and order", icon: Eraser },
      () => bench.say("The layers are as the server has them.", startAfresh(bench, UNSTYLED)),
      (layers) => layers.looks.changed.value,
    ),
  };
}

/** One for each digit, named after its preset. */
export function presetCommands(bench: Workbench): Command[] {
  return PRESET_KEYS.map((key, index) => {
    const layers = () => bench.viewer.layout.value?.layers;
    const preset = () => layers()?.presets.value[index];
    return {
      get label() {
        return `Layer preset ${shortened(preset()?.name ?? key)}`;
      },
      group: "Layers",
      get keys() {
        return preset() || index === 0 ? [key] : []; // Or the help sheet would list nine that do nothing.
      },
      enabled: () => preset() !== undefined,
      run: () => {
        const chosen = preset();
        if (chosen) attempt(bench, () => layers()?.applyPreset(chosen));
      },
    };
  });
}
