import type { Command, Tool, Workbench } from "../workbench";
import { IconButton } from "../ui/buttons";
import { isEnabled } from "../ui/keys";
import { MenuButton } from "../ui/menu";

export function toolCommand(bench: Workbench, tool: Tool): Command {
  const { id, label, icon, keys } = tool;
  const enabled = () => bench.offers(tool);
  const checked = () => bench.tool.value === id;
  return { label, group: "Tools", icon, keys, enabled, checked, run: () => (bench.tool.value = id) };
}

/** All the tools, or on a small stage one button that lists them. The style sheet shows one of the two. */
export function ToolBar({ bench }: { bench: Workbench }) {
  const commands = bench.tools.map((tool) => toolCommand(bench, tool)).filter(isEnabled);
  if (!commands.length) return null;
  const chosen = commands.find(({ checked }) => checked?.());
  return (
    <div class="tool-bar floating" role="group" aria-label="Tools">
      {commands.map((command) => (
        <IconButton key={command.label} command={command} class="tool" />
      ))}
      <MenuButton label="Choose a tool" icon={chosen?.icon} class="tool-menu" items={commands} />
    </div>
  );
}

export function ToolOptions({ bench }: { bench: Workbench }) {
  const tool = bench.tools.find(({ id }) => id === bench.tool.value);
  if (!tool?.Options) return null;
  return (
    <div class="tool-options floating" role="group" aria-label={`Options: ${tool.label}`} key={tool.id}>
      <tool.Options />
    </div>
  );
}
