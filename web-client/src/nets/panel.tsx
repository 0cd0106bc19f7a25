import { Cable, CircleStop, Eye, EyeOff, Info, ScanSearch, Trash2, X } from "lucide-preact";
import { dbuUmOf, layerName } from "../on_show";
import { hexOf, legible } from "../model/theme";
import { Banner, Button, EmptyState, IconButton, Name, PopoverButton, type Action } from "../ui/kit";
import type { Workbench } from "../workbench";
import { NET_COLORS } from "./colors";
import type { NetCommands } from "./commands";
import { TraceDetails } from "./details";
import { fitNet } from "./navigation";
import { PANEL_ID, type NetList } from "./net_list";
import type { Trace } from "./trace";
import { TOOL_ID } from "./trace_tool";
import { standingOf, titleOf } from "./wording";

interface Props {
  readonly list: NetList;
  readonly commands: NetCommands;
}

function Dot({ bench, color }: { bench: Workbench; color: number }) {
  return <span class="net-dot" style={{ background: hexOf(legible(color, bench.ground.value)) }} />;
}

const stopping = (trace: Trace): Action => ({
  label: "Stop tracing",
  icon: CircleStop,
  run: () => (trace.stopped.value = true),
});

function Summary({ bench: { viewer }, trace, withStep }: { bench: Workbench; trace: Trace; withStep?: boolean }) {
  const { brief, caveat } = standingOf(trace, dbuUmOf(viewer));
  const [net, step] = [trace.net.value, trace.step.value];
  const leg = withStep && !caveat ? net?.legs[step] : undefined;
  return (
    <span class="canvas-summary net-summary">
      <strong>
        <Name of={titleOf(trace)} />
      </strong>
      <span class={`number clip ${caveat ? "caution" : "muted"}`}>
        {leg ? `Step ${step + 1} of ${net?.legCount} · ${layerName(viewer, leg.layer)}` : brief}
        {net?.namesClash && " · labels differ"}
      </span>
    </span>
  );
}

function ColorButton({ bench, trace: { color } }: { bench: Workbench; trace: Trace }) {
  return (
    <PopoverButton label="Colour" class="net-color" face={<Dot bench={bench} color={color.value} />}>
      {(close) => (
        <div class="layer-tiles net-tiles" role="group" aria-label="Colours">
          {Object.entries(NET_COLORS).map(([name, value]) => (
            <button
              key={name}
              type="button"
              aria-label={name}
              aria-pressed={color.value === value}
              onClick={() => {
                color.value = value;
                close();
              }}
            >
              <Dot bench={bench} color={value} />
            </button>
          ))}
        </div>
      )}
    </PopoverButton>
  );
}

function TraceRow({ list, trace }: { list: NetList; trace: Trace }) {
  const { bench, chosen } = list;
  const { hidden } = trace;
  const [open, net] = [chosen.value === trace, trace.net.value];
  const busy = net && standingOf(trace, 1).busy;
  const fit = { label: "Zoom to it", icon: ScanSearch, enabled: () => !!net?.boundsDbu, run: () => fitNet(bench, net) };
  return (
    <li class="net-row" data-open={open} data-hidden={hidden.value}>
      <div class="net-line">
        <ColorButton bench={bench} trace={trace} />
        <button type="button" aria-expanded={open} onClick={() => (chosen.value = open ? undefined : trace)}>
          <Summary bench={bench} trace={trace} />
        </button>
        <IconButton command={busy ? stopping(trace) : fit} />
        <IconButton
          icon={hidden.value ? EyeOff : Eye}
          command={{ label: hidden.value ? "Show it" : "Hide it", run: () => (hidden.value = !hidden.value) }}
        />
        <IconButton icon={Trash2} command={{ label: "Remove it", run: () => list.remove(trace) }} />
      </div>
      {busy && <progress aria-label="Share of the limit" value={trace.shapesFound.value / net.mostShapes} />}
      {open && <TraceDetails list={list} trace={trace} />}
    </li>
  );
}

export function NetPanel({ list, commands }: Props) {
  const traces = list.traces.value;
  if (!traces.length) {
    return (
      <EmptyState icon={Cable} title="No nets are traced">
        <p>Light up all that a wire is connected to, or find the path between two points that are shorted.</p>
        <div class="net-starts">
          <Button icon={Cable} onClick={() => (list.bench.tool.value = TOOL_ID)}>
            Trace a net
          </Button>
          <Button icon={commands.path.icon} onClick={commands.path.run}>
            Find a path
          </Button>
        </div>
      </EmptyState>
    );
  }
  return (
    <ul class="net-list scroll" aria-label="Nets, newest first">
      {traces.toReversed().map((trace) => (
        <TraceRow key={trace} list={list} trace={trace} />
      ))}
    </ul>
  );
}

/** Says why the chip is dimmed, and how the chosen net stands. */
export function NetBanner({ list, commands }: Props) {
  const { bench } = list;
  const visible = list.visible.value;
  const trace = visible.find((one) => one === list.chosen.value) ?? visible.at(-1);
  if (!trace) return null;
  const { busy, caveat } = standingOf(trace, 1);
  const net = trace.net.value;
  const steps = trace === list.chosen.value && Boolean(net?.legs.length);
  const doubtful = visible.filter((other) => other !== trace && standingOf(other, 1).flag === "incomplete").length;
  const details = () => {
    list.chosen.value = trace;
    bench.panel.value = PANEL_ID;
  };
  const buttons = (
    <>
      {busy && net && <IconButton command={stopping(trace)} />}
      {steps && <IconButton command={commands.previous} />}
      {steps && <IconButton command={commands.next} />}
      <IconButton class={steps ? "wide-only" : ""} command={commands.alone} />
      {bench.panel.value !== PANEL_ID && <IconButton icon={Info} command={{ label: "Details", run: details }} />}
      <IconButton icon={X} command={commands.clear} />
    </>
  );
  return (
    <Banner
      class={`net-banner ${bench.panel.value === PANEL_ID ? "repeated" : ""}`}
      tone={caveat ? "warning" : "plain"}
      trailing={buttons}
    >
      <Dot bench={bench} color={trace.color.value} />
      <Summary bench={bench} trace={trace} withStep />
      {visible.length > 1 && <span class="muted number">+{visible.length - 1}</span>}
      {doubtful > 0 && <span class="caution number">{doubtful} incomplete</span>}
    </Banner>
  );
}
