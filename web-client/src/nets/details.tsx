import { Cable, Info, Route, TriangleAlert } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { LayerSwatch } from "../canvas/card";
import { distance, pairs, segmentsOf } from "../view/geometry";
import { formatPoint } from "../canvas/inspect/shape_facts";
import { dbuUmOf, layerName } from "../on_show";
import { TracedNet_Outcome, type TracedNet, type TracedNet_Label } from "../generated/nets_pb";
import { openStackEditor } from "../technology/technology";
import {
  Button,
  CopyButton,
  counted,
  formatCoordinate,
  ListRow,
  Name,
  SearchField,
  Section,
  shortened,
  VirtualList,
} from "../ui/kit";
import { showLabel, showStep } from "./navigation";
import type { NetList } from "./net_list";
import { ORIGIN, probeAt, spotOf, type Trace } from "./trace";
import { pinCount, pinName, standingOf } from "./wording";

interface Props {
  readonly list: NetList;
  readonly trace: Trace;
}

interface NetProps extends Props {
  readonly net: TracedNet;
}

/** A longer list scrolls by itself, and can be filtered. */
const MAX_ROWS = 7;
const MAX_CLASHES = 4;

/** Half a row shows that there are more. */
const rowsStyle = (count: number, most: number) => ({ "--rows": count > most ? most + 0.5 : count });
const formatUm2 = (um2: number) => um2.toLocaleString("en", { minimumFractionDigits: 4, maximumFractionDigits: 4 });

function Caveat({ list: { bench }, trace }: Props) {
  const { caveat, resumable } = standingOf(trace, dbuUmOf(bench.viewer));
  if (!caveat) return null;
  return (
    <div class="net-note caution" role="alert">
      <TriangleAlert />
      <p>{caveat}</p>
      {resumable && (
        <div>
          <Button onClick={() => trace.resume()}>{trace.net.value ? "Trace the rest" : "Try again"}</Button>
          {!trace.net.value && <Button onClick={() => openStackEditor(bench, "connections")}>Connectivity</Button>}
        </div>
      )}
    </div>
  );
}

/** Pairs of labels of one instance that have different words. */
function clashesOf({ labels }: TracedNet): [TracedNet_Label, TracedNet_Label][] {
  const firsts = new Map<string, TracedNet_Label>();
  const clashes = new Map<string, [TracedNet_Label, TracedNet_Label]>();
  for (const label of labels.filter(({ depth }) => depth === labels[0]?.depth)) {
    const first = firsts.get(label.instance) ?? label;
    firsts.set(label.instance, first);
    if (first.text !== label.text && !clashes.has(label.text)) clashes.set(label.text, [first, label]);
  }
  return [...clashes.values()].slice(0, MAX_CLASHES);
}

function Clash({ list, trace, net }: NetProps) {
  const { bench } = list;
  const others = net.names.slice(1);
  const more = others.length > MAX_CLASHES ? ` and ${others.length - MAX_CLASHES} more` : "";
  const spot = (label: TracedNet_Label) => spotOf(label, dbuUmOf(bench.viewer));
  const showPath = (from: TracedNet_Label, to: TracedNet_Label) =>
    list.steps.add(() => {
      list.connect(spot(from), spot(to));
      trace.hidden.value = true; // Two shorted supplies would bury the path.
    });
  return (
    <div class="net-note" role="note">
      <Info />
      <p>
        Also labelled {others.slice(0, MAX_CLASHES).map(shortened).join(", ")}
        {more}. If these are not one signal, a path between them passes through the short.
      </p>
      <div>
        {clashesOf(net).map(([from, to]) => (
          <Button key={to.text} icon={Route} onClick={() => showPath(from, to)}>
            <span class="clip">
              {shortened(from.text)} to {shortened(to.text)}
            </span>
          </Button>
        ))}
      </div>
    </div>
  );
}

function Labels({ list: { bench }, title, labels }: Props & { title: string; labels: readonly TracedNet_Label[] }) {
  const [filter, setFilter] = useState("");
  const [current, setCurrent] = useState<TracedNet_Label>();
  const listed = useMemo(() => {
    const words = filter.toLowerCase().split(/\s+/);
    return labels.filter((label) => words.every((word) => pinName(label).toLowerCase().includes(word)));
  }, [labels, filter]);
  const visit = (position: number) => {
    const label = listed[position];
    setCurrent(label);
    if (label) showLabel(bench, label);
  };
  const dbuUm = dbuUmOf(bench.viewer);
  return (
    <Section title={title} actions={<CopyButton text={() => listed.map(pinName).join("\n")} label="Copy the names" />}>
      {labels.length > MAX_ROWS && <SearchField label="Filter" value={filter} onInput={setFilter} />}
      <VirtualList
        tall
        class="net-rows"
        style={rowsStyle(labels.length, MAX_ROWS)}
        label={title}
        count={listed.length}
        current={current ? listed.indexOf(current) : -1}
        onCurrent={visit}
        onActivate={visit}
        row={(position) => {
          const label = listed[position];
          return (
            <ListRow
              key={position}
              class="net-pin"
              selected={label === current}
              title={label?.text}
              detail={label?.instance ? <Name of={label.instance} /> : layerName(bench.viewer, label?.layer)}
              trailing={formatPoint(label?.atDbu ?? ORIGIN, dbuUm)}
              onClick={() => visit(position)}
            />
          );
        }}
      />
    </Section>
  );
}

function Areas({ list: { bench }, net: { areas } }: NetProps) {
  const largest = Math.max(...areas.map(({ areaUm2 }) => areaUm2));
  // Layers go by number: a name from the file could be a formula to a spreadsheet.
  const table = () =>
    [
      "Layer\tDatatype\tArea (µm²)\tShapes",
      ...areas.map(({ layer, areaUm2, shapes }) =>
        [layer?.layer, layer?.datatype, Number(areaUm2.toPrecision(13)), shapes].join("\t"),
      ),
    ].join("\n");
  return (
    <Section title="Area in µm²" actions={<CopyButton text={table} label="Copy the areas as a table" />}>
      <ul class="density-list net-areas">
        {areas.toReversed().map(({ layer, areaUm2, shapes }, at) => (
          <li key={at} style={{ "--covered": areaUm2 / largest || 0 }} title={counted(shapes, "shape")}>
            <LayerSwatch viewer={bench.viewer} id={layer} />
            <span class="clip">{shortened(layerName(bench.viewer, layer))}</span>
            <span class="number">{formatUm2(areaUm2)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function NetFacts(props: NetProps) {
  const { net } = props;
  const [own, pins] = useMemo(
    () => [net.labels.filter(({ depth }) => depth === 0), net.labels.filter(({ depth }) => depth > 0)],
    [net],
  );
  const all = counted(pinCount(net), "instance pin");
  const pinTitle = pins.length < pinCount(net) ? `The first ${pins.length.toLocaleString("en")} of ${all}` : all;
  return (
    <>
      {net.namesClash && <Clash {...props} />}
      {own.length > 0 && <Labels {...props} title={counted(own.length, "label")} labels={own} />}
      {pins.length > 0 && <Labels {...props} title={pinTitle} labels={pins} />}
      <Areas {...props} />
    </>
  );
}

function Steps({ list: { bench }, trace, net: { legs, legCount } }: NetProps) {
  const { viewer } = bench;
  const dbuUm = dbuUmOf(viewer);
  const visit = (step: number) => showStep(bench, trace, step);
  const row = (step: number) => {
    const { layer, pointsDbu = [], instance, via } = legs[step] ?? {};
    const points = pairs(pointsDbu);
    const lengthDbu = segmentsOf(points).reduce((sum, [from, to]) => sum + distance(from, to), 0);
    return (
      <ListRow
        key={step}
        class="net-step"
        selected={step === trace.step.value}
        leading={<LayerSwatch viewer={viewer} id={layer} />}
        title={`${step + 1}. ${layerName(viewer, layer)}`}
        detail={instance ? <Name of={`in ${instance}`} /> : formatPoint(points[0] ?? ORIGIN, dbuUm)}
        trailing={via ? "via" : `${formatCoordinate(lengthDbu, dbuUm)} µm`}
        onClick={() => visit(step)}
      />
    );
  };
  return (
    <Section title={legs.length < legCount ? `The first ${counted(legs.length, "step")}` : "Steps from A to B"}>
      <VirtualList
        tall
        class="net-rows"
        style={rowsStyle(legs.length, 2 * MAX_ROWS)}
        label="Steps"
        count={legs.length}
        current={trace.step.value}
        onCurrent={visit}
        onActivate={visit}
        row={row}
      />
    </Section>
  );
}

function Separate({ list, trace }: Props) {
  const traceBoth = () => {
    list.remove(trace);
    for (const spot of trace.ends)
      list.steps.add(async (signal) => void (await list.light(probeAt(spot, dbuUmOf(list.bench.viewer)), signal)));
  };
  return (
    <div class="net-note" role="note">
      <Info />
      <p>A and B lie on different nets.</p>
      <div>
        <Button icon={Cable} onClick={traceBoth}>
          Trace both
        </Button>
      </div>
    </div>
  );
}

/** All that is known of a net or a path. */
export function TraceDetails(props: Props) {
  const net = props.trace.net.value;
  return (
    <>
      <Caveat {...props} />
      {net && !props.trace.isPath && <NetFacts {...props} net={net} />}
      {net && net.legs.length > 0 && <Steps {...props} net={net} />}
      {net?.outcome === TracedNet_Outcome.SEPARATE && <Separate {...props} />}
    </>
  );
}
