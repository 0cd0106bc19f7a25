import { signal } from "@preact/signals";
import { Check, Dot } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Command, Workbench } from "../workbench";
import { Modal } from "../ui/dialog";
import { SearchField } from "../ui/fields";
import { grouped } from "./help";
import { isEnabled, keyName, steppedByKey } from "../ui/keys";
import { ListRow } from "../ui/list_row";
import { EmptyState } from "../ui/panel_parts";
import { VirtualList } from "../ui/virtual_list";

export const paletteIsOpen = signal(false);

const PAGE_ROWS = 8;

/** The commands whose label or group holds every word of `text`; those whose label starts with it come first. */
function matching(commands: readonly Command[], text: string): Command[] {
  const wanted = text.trim().toLowerCase();
  const rank = ({ label }: Command) =>
    [label.toLowerCase().startsWith(wanted), label.toLowerCase().includes(wanted), true].indexOf(true);
  return grouped(commands.filter(isEnabled))
    .flatMap(([, members]) => members)
    .filter(({ label, group }) => wanted.split(/\s+/).every((word) => `${label} ${group}`.toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}

export function Palette({ bench }: { bench: Workbench }) {
  const [{ text, current }, set] = useState({ text: "", current: 0 });
  const commands = matching(bench.commands, text);
  const close = () => (paletteIsOpen.value = false);
  const run = (position: number) => {
    const command = commands[position];
    if (!command) return;
    // At once, so that the command finds the page no longer inert.
    document.querySelector<HTMLDialogElement>("dialog.palette")?.close();
    close();
    command.run();
  };
  const row = (position: number) => {
    const command = commands[position];
    if (!command) return null;
    return (
      <ListRow
        key={`${command.group} ${command.label}`}
        icon={command.icon ?? Dot}
        title={command.label}
        selected={position === current}
        onClick={() => run(position)}
        trailing={
          <>
            {command.checked?.() && <Check class="tick" aria-label="On" />}
            {command.group}
            {command.keys?.[0] && <kbd>{keyName(command.keys[0])}</kbd>}
          </>
        }
      />
    );
  };
  return (
    <Modal class="dialog palette" label="All commands" onClose={close}>
      <SearchField
        label="Find a command"
        autofocus
        value={text}
        onInput={(text) => set({ text, current: 0 })}
        onEnter={() => run(current)}
        onKeyDown={(event) => {
          if (event.key === "Home" || event.key === "End") return;
          const next = steppedByKey(event, current, commands.length, PAGE_ROWS);
          if (next !== undefined) set({ text, current: next });
        }}
      />
      {commands.length ? (
        <VirtualList
          label="Commands"
          count={commands.length}
          current={current}
          row={row}
          onCurrent={(current) => set({ text, current })}
          onActivate={run}
        />
      ) : (
        <EmptyState title="No command matches" />
      )}
    </Modal>
  );
}
