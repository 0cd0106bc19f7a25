import { effect, untracked } from "@preact/signals";
import { Activity, Command as CommandIcon, Keyboard, PanelRight } from "lucide-preact";
import { remembered, tabStore } from "../storage";
import type { Workbench } from "../workbench";
import { panelCommand } from "../ui/dock";
import { Help } from "./help";
import { bindKeys } from "../ui/keys";
import { paletteIsOpen } from "./palette";
import { showsStatistics } from "./statistics_overlay";
import { addThemes } from "../ui/theme";
import { toolCommand } from "./tool_bar";

/** Narrower screens start with the chip alone. */
const ROOMY = "(min-width: 1100px)";

/** Adds what belongs to the page itself. Call it after every feature has added its parts. */
export function addFrame(bench: Workbench): void {
  addTools(bench);
  addPanels(bench);
  addThemes(bench);
  bench.commands.push(
    {
      label: "Statistics",
      group: "Page",
      keys: ["s"],
      icon: Activity,
      inMenu: true,
      checked: () => showsStatistics.value,
      run: () => (showsStatistics.value = !showsStatistics.value),
    },
    {
      label: "All commands",
      group: "Help",
      keys: ["Ctrl+p"],
      whileTyping: true,
      icon: CommandIcon,
      inMenu: true,
      run: () => (paletteIsOpen.value = true),
    },
    {
      label: "Keys and gestures",
      group: "Help",
      keys: ["?"],
      icon: Keyboard,
      inMenu: true,
      run: () => (bench.dialog.value = { title: "Keys and gestures", wide: true, Body: () => <Help bench={bench} /> }),
    },
  );
  bindKeys(bench);
}

function addTools(bench: Workbench): void {
  const first = bench.tool.value;
  const putDown = () => (bench.tool.value = first);
  bench.commands.push(...bench.tools.map((tool) => toolCommand(bench, tool)), {
    label: "Cancel, or put the tool down",
    group: "Tools",
    keys: ["Escape"],
    enabled: () => bench.tool.value !== first,
    run: putDown,
  });
  let held = bench.tools.find(({ id }) => id === first);
  effect(() => {
    const chosen = bench.tools.find(({ id }) => id === bench.tool.value);
    if (chosen !== held) untracked(() => held?.cancel?.());
    held = chosen;
    if (chosen && !bench.offers(chosen)) putDown();
  });
}

function addPanels(bench: Workbench): void {
  const [first] = bench.panels;
  const kept = remembered("panel.1", (matchMedia(ROOMY).matches ? first?.id : undefined) ?? "", tabStore);
  let last = first?.id;
  bench.panel.value ??= kept.value || undefined;
  effect(() => {
    kept.value = bench.panel.value ?? "";
    last = bench.panel.value ?? last;
  });
  bench.commands.push(...bench.panels.map((panel) => panelCommand(bench, panel)), {
    label: "Show or hide the panel",
    group: "Panels",
    keys: ["\\"],
    icon: PanelRight,
    run: () => (bench.panel.value = bench.panel.value ? undefined : last),
  });
}
