import { ChevronDown, ChevronUp, CornerDownRight, Info, ScanSearch, X } from "lucide-preact";
import { revealCell } from "../../views/cells";
import { PickedShape_Kind, type NamedValue, type PickedShape } from "../../generated/query_pb";
import { Button, CopyButton, counted, Facts, IconButton, Section, shortened } from "../../ui/kit";
import type { Viewer } from "../../viewer";
import type { Workbench } from "../../workbench";
import { shapeActions } from "../actions";
import { ActionButtons, Card, LayerSwatch } from "../card";
import { dbuUmOf, layerName } from "../../on_show";
import { showWithRoom } from "../zoom_box";
import { cycleSelection, selection, type Selection } from "./selection";
import {
  definingPoints,
  factsOf,
  formatPoint,
  formatSize,
  kindName,
  pathText,
  placementText,
  stepName,
} from "./shape_facts";

interface Props {
  readonly bench: Workbench;
  readonly picked: Selection;
  readonly shape: PickedShape;
}

const MAX_LISTED_POINTS = 40;

const topNameOf = (viewer: Viewer) => viewer.layout.value?.top?.name ?? "";
const propertyRows = (properties: readonly NamedValue[]) => properties.map(({ name, value }) => [name, value] as const);

function factRows(viewer: Viewer, shape: PickedShape): [string, string, string?][] {
  return [
    ["Layer", layerName(viewer, shape.layer)],
    ["Kind", kindName(shape)],
    ...factsOf(shape, dbuUmOf(viewer)).map(({ name, value, unit = "" }): [string, string, string] => [
      name,
      value + unit,
      value,
    ]),
    ["Cell", shape.cellName],
  ];
}

/** All that is known of a shape, as lines of text. */
export function shapeText(viewer: Viewer, shape: PickedShape): string {
  const properties = shape.properties.map(({ name, value }) => [`Property ${name}`, value]);
  const rows = [...factRows(viewer, shape), ["Instance path", pathText(shape, topNameOf(viewer))], ...properties];
  return rows.map(([name = "", value = ""]) => `${name}: ${value}`).join("\n");
}

function Heading({ bench: { viewer }, shape }: Props) {
  const size = shape.boundsDbu ? `${formatSize(shape.boundsDbu, dbuUmOf(viewer))} µm` : "";
  return (
    <>
      <LayerSwatch viewer={viewer} id={shape.layer} />
      <span class="canvas-summary">
        <strong class="clip">{shortened(layerName(viewer, shape.layer))}</strong>
        <span class="muted number clip">
          {kindName(shape)} · {shape.kind === PickedShape_Kind.LABEL ? shortened(shape.text) : size}
        </span>
      </span>
    </>
  );
}

function Cycler({ picked }: Props) {
  const { index, shapes, more } = picked;
  if (shapes.length < 2 || picked !== selection.value) return null;
  return (
    <span class="shape-cycler">
      <IconButton icon={ChevronUp} command={{ label: "The shape above", run: () => cycleSelection(-1) }} />
      <span class="number muted">{`${index + 1}/${shapes.length}${more ? "+" : ""}`}</span>
      <IconButton icon={ChevronDown} command={{ label: "The shape beneath", run: () => cycleSelection(1) }} />
    </span>
  );
}

export function ShapeCard(props: Props) {
  const { bench, picked, shape } = props;
  const holder = shape.path.at(-1);
  return (
    <Card viewer={bench.viewer} label="Selected shape" aboutDbu={picked.at.dbu}>
      <div class="canvas-line">
        <Heading {...props} />
        {picked === selection.value && (
          <IconButton icon={X} command={{ label: "Deselect", run: () => (selection.value = undefined) }} />
        )}
      </div>
      <p class="shape-holder clip">
        <span class="muted">in </span>
        {shortened(holder ? stepName(holder) : shape.cellName)}
        {holder?.instanceName && <span class="muted"> {shortened(holder.cellName)}</span>}
      </p>
      <div class="canvas-line buttons">
        <Button kind="quiet" icon={Info} onClick={() => (bench.panel.value = "inspect")}>
          Details
        </Button>
        <Cycler {...props} />
        <ActionButtons actions={shapeActions} args={[shape, picked.at.dbu]} />
      </div>
    </Card>
  );
}

function InstancePath({ bench, shape }: Props) {
  const topName = topNameOf(bench.viewer);
  const dbuUm = dbuUmOf(bench.viewer);
  const rows = [
    { cellName: topName, title: topName, details: ["Top cell"] },
    ...shape.path.map((step) => ({
      cellName: step.cellName,
      title: stepName(step),
      details: [...(step.instanceName ? [step.cellName] : []), placementText(step, dbuUm)],
    })),
  ];
  return (
    <Section
      title="Instance path"
      actions={<CopyButton text={pathText(shape, topName)} label="Copy the instance path" />}
    >
      <ol class="shape-path">
        {rows.map(({ cellName, title, details }, depth) => (
          <li key={depth} class="canvas-line">
            <button type="button" title="Show in the cell tree" onClick={() => revealCell(bench, cellName)}>
              {depth > 0 && <CornerDownRight />}
              <span class="canvas-summary">
                <span class="shape-step">{shortened(title)}</span>
                {details.map((detail) => (
                  <span key={detail} class="muted number clip">
                    {shortened(detail)}
                  </span>
                ))}
              </span>
            </button>
            <CopyButton text={title} label={`Copy ${shortened(title)}`} />
          </li>
        ))}
      </ol>
    </Section>
  );
}

function Points({ bench, shape }: Props) {
  const points = definingPoints(shape);
  if (!points.length) return null;
  const dbuUm = dbuUmOf(bench.viewer);
  const isPath = shape.kind === PickedShape_Kind.PATH;
  const thinned = shape.outlineDbu.length / 2 < shape.vertexCount;
  const all = () => points.map((point) => formatPoint(point, dbuUm)).join("\n");
  return (
    <Section
      title={isPath ? "Centre line" : counted(shape.vertexCount, "corner")}
      actions={<CopyButton text={all} label="Copy the points" />}
    >
      <Facts rows={points.slice(0, MAX_LISTED_POINTS).map((point, at) => [`${at + 1}`, formatPoint(point, dbuUm)])} />
      {points.length > MAX_LISTED_POINTS && (
        <p class="canvas-note muted">
          Copying gives {thinned ? "an even sample of" : "all"} {counted(points.length, "point")}.
        </p>
      )}
    </Section>
  );
}

export function ShapeDetails(props: Props) {
  const { bench, picked, shape } = props;
  const { viewer } = bench;
  const { boundsDbu, properties } = shape;
  const placementProperties = shape.path.at(-1)?.properties ?? [];
  const show = { label: "Zoom to this shape", run: () => boundsDbu && showWithRoom(viewer.viewport.rig, boundsDbu) };
  return (
    <div class="shape-details">
      <div class="canvas-line">
        <Heading {...props} />
      </div>
      <div class="canvas-line buttons">
        <Cycler {...props} />
        <IconButton icon={ScanSearch} command={show} />
        <CopyButton text={() => shapeText(viewer, shape)} label="Copy all details" />
        <ActionButtons actions={shapeActions} args={[shape, picked.at.dbu]} />
      </div>
      <Section title="Shape">
        <Facts rows={factRows(viewer, shape)} />
      </Section>
      <InstancePath {...props} />
      {properties.length > 0 && (
        <Section title="Properties">
          <Facts rows={propertyRows(properties)} />
        </Section>
      )}
      {placementProperties.length > 0 && (
        <Section title="Properties of the instance">
          <Facts rows={propertyRows(placementProperties)} />
        </Section>
      )}
      <Points {...props} />
    </div>
  );
}
