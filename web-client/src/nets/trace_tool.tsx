import { signal } from "@preact/signals";
import { Cable } from "lucide-preact";
import { isSameSpot } from "../canvas/inspect/selection";
import { dbuUmOf, layerName } from "../on_show";
import { Nets, type NetFoothold } from "../generated/nets_pb";
import { openStackEditor, technologyOf } from "../technology/technology";
import { Button, Segmented, type Choice } from "../ui/kit";
import type { Pointing } from "../workbench";
import type { NetList } from "./net_list";
import { drawFirstPoint } from "./overlay";
import { spotOf, type Trace } from "./trace";

export const TOOL_ID = "trace";

type Mode = "net" | "path";

const MODES: readonly Choice<Mode>[] = [
  { value: "net", label: "Whole net" },
  { value: "path", label: "Path" },
];

/** The wires that one tap found, and which of them is meant. */
interface Tapped {
  readonly at: Pointing;
  readonly footholds: readonly NetFoothold[];
  readonly index: number;
}

function footholdOf({ footholds, index }: Tapped) {
  const { atDbu, layer } = footholds[index] ?? {};
  return { atDbu, layer };
}

const beneath = (tapped: Tapped): Tapped => ({ ...tapped, index: (tapped.index + 1) % tapped.footholds.length });
const probeOf = ({ dbu, reachDbu, layer }: Pointing) => ({ atDbu: dbu, reachDbu, layer });

/** Turns taps into nets and paths. Another tap on the same spot means the wire beneath. */
export class TraceTool {
  readonly mode = signal<Mode>("net");
  /** Of a path. */
  readonly first = signal<Tapped | undefined>(undefined);
  /** The last tap, and the trace that it added, if any. For a path, also the tap before. */
  private readonly last = signal<{ tapped: Tapped; added?: Trace | undefined; from?: Tapped } | undefined>(undefined);

  constructor(private readonly list: NetList) {
    const { bench } = list;
    bench.viewer.shownTop.subscribe(() => this.cancel());
    bench.tools.push({
      id: TOOL_ID,
      label: "Trace a net",
      icon: Cable,
      keys: ["w"],
      inSpace: true,
      Options: () => <Options list={list} tool={this} />,
      tap: (at) => {
        if (at.missed) bench.warn("Nothing is there. Choose a wire or a via.");
        else list.steps.add((signal) => (this.mode.value === "net" ? this.light(at, signal) : this.link(at, signal)));
      },
      cancel: () => this.cancel(),
    });
    bench.overlays.push({
      order: 94,
      transient: true,
      inSpace: true,
      paint: (painting) => {
        const first = this.first.value && footholdOf(this.first.value);
        if (first) drawFirstPoint(painting, first, `A · ${layerName(bench.viewer, first.layer)}`);
      },
    });
  }

  /** Whether another tap on the last spot would find another wire. */
  get hasMoreBeneath(): boolean {
    return ((this.first.value ?? this.last.value?.tapped)?.footholds.length ?? 0) > 1;
  }

  chooseMode(mode: Mode): void {
    this.cancel();
    this.mode.value = mode;
  }

  private cancel(): boolean {
    const started = this.first.peek() !== undefined;
    this.first.value = this.last.value = undefined;
    return started;
  }

  /** If `at` repeats the last tap and there is another wire there, takes back what that tap added. */
  private repeated(at: Pointing) {
    const last = this.last.value;
    if (!last || !this.hasMoreBeneath || !isSameSpot(last.tapped.at, at)) return undefined;
    if (last.added) this.list.remove(last.added);
    return { ...last, tapped: beneath(last.tapped) };
  }

  private async light(at: Pointing, signal: AbortSignal): Promise<void> {
    const again = this.repeated(at)?.tapped;
    const { trace, net, isNew } = await this.list.light(again ? footholdOf(again) : probeOf(at), signal);
    this.last.value = { tapped: again ?? { at, footholds: net.starts, index: 0 }, added: isNew ? trace : undefined };
  }

  private async link(at: Pointing, signal: AbortSignal): Promise<void> {
    const { viewer } = this.list.bench;
    const first = this.first.value;
    if (first && isSameSpot(first.at, at)) {
      this.first.value = beneath(first);
      return;
    }
    const again = first ? undefined : this.repeated(at);
    const land = () => viewer.calls.call(Nets.method.land, probeOf(at), { signal });
    const tapped = again?.tapped ?? { at, footholds: (await land()).footholds, index: 0 };
    const from = first ?? again?.from;
    this.first.value = from ? undefined : tapped;
    if (!from) return;
    const spot = (one: Tapped) => spotOf(footholdOf(one), dbuUmOf(viewer));
    this.last.value = { tapped, from, added: this.list.connect(spot(from), spot(tapped)) };
  }
}

function Options({ list: { bench }, tool }: { list: NetList; tool: TraceTool }) {
  if (technologyOf(bench).current.value?.connections.length === 0) {
    return (
      <>
        <span class="hint">No connectivity is known for this layout</span>
        <Button kind="primary" onClick={() => openStackEditor(bench, "connections")}>
          Set it up
        </Button>
      </>
    );
  }
  const verb = matchMedia("(pointer: coarse)").matches ? "Tap" : "Click";
  const target = tool.mode.value === "net" ? "a wire" : tool.first.value ? "the second point" : "the first point";
  return (
    <>
      <Segmented label="What to trace" value={tool.mode.value} options={MODES} onChange={(to) => tool.chooseMode(to)} />
      <span class="hint">
        {verb} {target}
        {tool.hasMoreBeneath && <span class="wide-only">, or again for the wire beneath</span>}
      </span>
    </>
  );
}
