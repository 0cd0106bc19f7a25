import { ArrowUpToLine, Info } from "lucide-preact";
import { dbuUmOf } from "../on_show";
import type { CellDescription } from "../generated/query_pb";
import { Button, counted, Facts, formatCoordinate, ListRow, PopoverButton, Section, shortened } from "../ui/kit";
import type { Workbench } from "../workbench";
import { hideAction } from "./cell_rows";
import { revealCell, showAsTop } from "../views/cells";

interface Props {
  readonly bench: Workbench;
  readonly description: CellDescription;
}

function sizeOf({ bench, description: { entry } }: Props): string {
  const dbuUm = dbuUmOf(bench.viewer);
  if (!entry?.boundsDbu) return entry?.undefined ? "Placed, but not defined in the file" : "No shapes";
  const { x0, y0, x1, y1 } = entry.boundsDbu;
  return `${formatCoordinate(x1 - x0, dbuUm)} × ${formatCoordinate(y1 - y0, dbuUm)} µm`;
}

/** The chosen cell, and what can be done with it. */
export function CellCard(props: Props) {
  const { bench, description } = props;
  const { entry, flatShapes } = description;
  if (!entry) return null;
  const hide = hideAction(bench, entry);
  const isTop = entry.cell === bench.viewer.shownTop.value;
  return (
    <section class="cell-card" aria-label="Chosen cell">
      <h3 class="clip">{shortened(entry.name)}</h3>
      <p class="muted number clip">
        {sizeOf(props)}
        {flatShapes > 0 && ` · ${counted(flatShapes, "shape")}`}
      </p>
      <div class="cell-actions">
        <Button icon={ArrowUpToLine} disabled={isTop} onClick={() => showAsTop(bench, entry.name)}>
          Show as top
        </Button>
        <Button icon={hide.icon} disabled={isTop} onClick={hide.run}>
          {hide.hidden ? "Show" : "Hide"}
        </Button>
        <PopoverButton label="About this cell" icon={Info} bodyClass="cell-details">
          {(close) => <Details {...props} onLeave={close} />}
        </PopoverButton>
      </div>
    </section>
  );
}

function Details({ onLeave, ...props }: Props & { onLeave: () => void }) {
  const { entry, parents, parentCount, properties, ...counts } = props.description;
  const number = (name: string, count: number) => [name, count.toLocaleString("en"), String(count)] as const;
  const reveal = (name: string) => {
    onLeave();
    revealCell(props.bench, name);
  };
  return (
    <>
      <Section title="Cell">
        <Facts
          rows={[
            ["Name", entry?.name ?? ""],
            ["Size", sizeOf(props)],
            number("Placements", entry?.count ?? 0),
            number("Own shapes", counts.ownShapes),
            number("Own labels", counts.ownLabels),
            number("Instances", counts.ownPlacements),
            number("All shapes", counts.flatShapes),
            number("Levels below", counts.levelsBelow),
            ...properties.map(({ name, value }) => [name, value] as const),
          ]}
        />
      </Section>
      {parentCount > 0 && (
        <Section title={`Placed in ${counted(parentCount, "cell")}`}>
          {parents.map(({ cell, name, count }) => (
            <ListRow
              key={cell}
              role="button"
              aria-selected={undefined}
              tabIndex={0}
              title={name}
              trailing={`×${count.toLocaleString("en")}`}
              onClick={() => reveal(name)}
              onKeyDown={({ key }) => key === "Enter" && reveal(name)}
            />
          ))}
        </Section>
      )}
    </>
  );
}
