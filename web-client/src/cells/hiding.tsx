import { Asterisk, Box, EyeOff, X } from "lucide-preact";
import { useState } from "preact/hooks";
import {
  Banner,
  Button,
  counted,
  IconButton,
  ListRow,
  PopoverButton,
  shortened,
  TextField,
  VirtualList,
} from "../ui/kit";
import type { Command, Workbench } from "../workbench";
import { setCellHidden } from "../views/cells";

const MAX_LISTED_ROWS = 7;

/** A pattern for what a search for `text` finds. */
export const globFor = (text: string): string => (/[*?]/.test(text) ? text : `*${text.replace(/[[\]\\]/g, "\\$&")}*`);

export function setGlobHidden(bench: Workbench, glob: string, hidden: boolean): void {
  const others = (globs: readonly string[]) => globs.filter((other) => other !== glob);
  bench.viewer
    .choose(({ hiddenGlobs }) => ({ hiddenGlobs: [...others(hiddenGlobs), ...(hidden ? [glob] : [])] }))
    .catch(bench.report);
}

export function showAllCommand(bench: Workbench): Command {
  const { viewer } = bench;
  return {
    label: "Show all cells and levels",
    group: "Cells",
    enabled: () => {
      const { hiddenCells, hiddenGlobs, maxDepth } = viewer.subject.value;
      return hiddenCells.length + hiddenGlobs.length > 0 || maxDepth !== undefined;
    },
    run: () => void viewer.choose({ hiddenCells: [], hiddenGlobs: [], maxDepth: undefined }).catch(bench.report),
  };
}

/** Lists what is hidden, and takes new patterns. */
export function HiddenCells({ bench }: { bench: Workbench }) {
  const { hiddenCells, hiddenGlobs, hidden } = bench.viewer.subject.value;
  const [text, setText] = useState("");
  const add = () => {
    if (text.trim()) setGlobHidden(bench, globFor(text.trim()), true);
    setText("");
  };
  const count = hiddenGlobs.length + hiddenCells.length;
  const row = (position: number) => {
    const glob = hiddenGlobs[position];
    const name = glob ?? hiddenCells[position - hiddenGlobs.length] ?? "";
    const show = () => (glob === undefined ? setCellHidden : setGlobHidden)(bench, name, false);
    return (
      <ListRow
        key={position}
        role="listitem"
        aria-selected={undefined}
        icon={glob === undefined ? Box : Asterisk}
        title={name}
        trailing={
          <>
            {glob === undefined
              ? hidden.unknown.includes(name) && "not in the layout"
              : counted(hidden.globCounts[position] ?? 0, "cell")}
            <IconButton icon={X} command={{ label: `Show ${shortened(name)}`, run: show }} />
          </>
        }
      />
    );
  };
  return (
    <div class="hidden-cells" style={{ "--rows": Math.min(count, MAX_LISTED_ROWS) }}>
      <div class="hidden-cells-form">
        <TextField
          label="Hide cells by pattern"
          placeholder="A pattern, such as *fill*"
          value={text}
          onInput={setText}
          onEnter={add}
        />
        <Button disabled={!text.trim()} onClick={add}>
          Hide
        </Button>
      </div>
      {count > 0 && <VirtualList role="list" tabIndex={-1} label="Hidden cells" count={count} current={-1} row={row} />}
      {count > 0 && <Button onClick={showAllCommand(bench).run}>Show all cells and levels</Button>}
    </div>
  );
}

/** Always on screen while the picture is less than the whole cell. */
export function HiddenBanner({ bench }: { bench: Workbench }) {
  const { hidden, maxDepth } = bench.viewer.subject.value;
  if (!hidden.total && maxDepth === undefined) return null;
  return (
    <Banner class="hidden-banner" icon={EyeOff} tone="warning" action={{ ...showAllCommand(bench), label: "Show all" }}>
      {hidden.total > 0 && (
        <PopoverButton label="Hidden cells" face={`${counted(hidden.total, "cell")} hidden`}>
          {() => <HiddenCells bench={bench} />}
        </PopoverButton>
      )}
      {maxDepth !== undefined && <span>{maxDepth ? `${counted(maxDepth, "level")} deep` : "Top level only"}</span>}
    </Banner>
  );
}
