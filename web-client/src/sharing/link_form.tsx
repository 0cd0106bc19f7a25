import { Link } from "lucide-preact";
import { useState } from "preact/hooks";
import { Role } from "../generated/diecast_pb";
import { Sharing as Service, type MadeLink } from "../generated/sharing_pb";
import type { Layer } from "../model/entries";
import { messageOf } from "../format";
import { Button, Labelled, Segmented, Select, Switch, TextField } from "../ui/kit";
import { CellChoice, LayerChoice } from "./scope_choice";
import type { Sharing } from "./sharing";
import { DAY_S, HOUR_S, roleAllows, roleName } from "./terms";

const ROLES = [Role.VIEWER, Role.REVIEWER].map((value) => ({ value, label: roleName(value) }));
const LIVES = [
  { value: HOUR_S, label: "1 hour" },
  { value: DAY_S, label: "1 day" },
  ...[7, 30, 90, 365].map((days) => ({ value: days * DAY_S, label: `${days} days` })),
];
const MAX_LABEL_LENGTH = 60;

export function LinkForm({ sharing, onMade }: { sharing: Sharing; onMade: (made: MadeLink) => void }) {
  const { viewer } = sharing.bench;
  const [label, setLabel] = useState("");
  const [role, setRole] = useState(Role.VIEWER);
  const [lifeS, setLifeS] = useState(7 * DAY_S);
  const [everyRevision, setEveryRevision] = useState(false);
  // Absent for no limit.
  const [cell, setCell] = useState<string>();
  const [layers, setLayers] = useState<readonly Layer[]>();
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const layout = viewer.layout.value;
  if (!layout) return null;

  // To the server, no cell or no layers would mean all of them.
  const ready = !busy && cell !== "" && layers?.length !== 0;
  const make = async () => {
    if (!ready) return;
    setBusy(true);
    const scope = { cell, layers: layers?.map(({ paint: { layer, datatype } }) => ({ layer, datatype })) };
    const request = { label: label.trim(), role, lifeS, everyRevision, scope, revision: layout.info.revision };
    try {
      onMade(await viewer.calls.call(Service.method.makeLink, request));
    } catch (error) {
      setProblem(messageOf(error));
      setBusy(false);
    }
  };
  const shownLayers = () => layout.layers.looks.layers.value.filter((layer) => layout.layers.isShown(layer));

  return (
    <section class="share-form">
      <h3>New link</h3>
      <Labelled label="Who is it for?">
        <TextField
          label="Who is it for?"
          placeholder="A note that only owners see"
          maxLength={MAX_LABEL_LENGTH}
          value={label}
          onInput={setLabel}
          onEnter={() => void make()}
        />
      </Labelled>
      <div class="share-pair">
        <Labelled label="Role">
          <Segmented label="Role" value={role} options={ROLES} onChange={setRole} />
        </Labelled>
        <Labelled label="Lasts">
          <Select label="Lasts" value={lifeS} options={LIVES} onChange={setLifeS} />
        </Labelled>
      </div>
      <p class="muted">{roleAllows(role)}</p>
      <div class="share-limits">
        <Switch label="Only this revision" checked={!everyRevision} onChange={(on) => setEveryRevision(!on)} />
        <Switch
          label="Only one cell"
          checked={cell !== undefined}
          onChange={(on) => setCell(on ? (layout.top?.name ?? "") : undefined)}
        />
        {cell !== undefined && <CellChoice calls={viewer.calls} cell={cell} onChange={setCell} />}
        <Switch
          label="Only some layers"
          checked={layers !== undefined}
          onChange={(on) => setLayers(on ? shownLayers() : undefined)}
        />
        {layers && <LayerChoice tree={layout.layers} chosen={layers} onChange={setLayers} />}
        {layers && (
          <p class="muted">Its guests see no DRC markers, and only comments made with no other layers showing.</p>
        )}
      </div>
      {problem && (
        <p class="share-problem" role="alert">
          {problem}
        </p>
      )}
      <Button kind="primary" icon={Link} disabled={!ready} onClick={() => void make()}>
        Make link
      </Button>
    </section>
  );
}
