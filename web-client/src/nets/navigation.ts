import { pairs } from "../view/geometry";
import { dbuUmOf } from "../on_show";
import { pointOut } from "../cells/spotlight";
import type { TracedNet, TracedNet_Label } from "../generated/nets_pb";
import { boxAround, clamp, middleOf, type Box } from "../view/camera";
import type { Workbench } from "../workbench";
import type { NetList, Probe } from "./net_list";
import { ORIGIN, type Trace } from "./trace";
import { pinName } from "./wording";

/** No flight ends closer than this, so that a via comes with its surroundings. */
const LEAST_VIEW_UM = 4;

function flyTo({ viewer }: Workbench, box: Box, roomShare: number): void {
  const { x, y } = middleOf(box);
  const half = (size: number) => Math.max(size * (1 + roomShare), LEAST_VIEW_UM / dbuUmOf(viewer)) / 2;
  const [dx, dy] = [half(box.x1 - box.x0), half(box.y1 - box.y0)];
  viewer.viewport.rig.showBox({ x0: x - dx, y0: y - dy, x1: x + dx, y1: y + dy });
}

export function fitNet(bench: Workbench, net: TracedNet | undefined): void {
  if (net?.boundsDbu) flyTo(bench, net.boundsDbu, 0.25);
}

/** Traces the net at a point, and shows all that the first answer holds of it. */
export function traceAndFit(list: NetList, probe: Probe): void {
  list.steps.add(async (signal) => fitNet(list.bench, (await list.light(probe, signal)).net));
}

export function showLabel(bench: Workbench, label: TracedNet_Label): void {
  const boundsDbu = boxAround([label.atDbu ?? ORIGIN]);
  pointOut(bench, { text: pinName(label), count: 1, at: { index: 0, path: [], boundsDbu } });
}

export function showStep(bench: Workbench, trace: Trace, step: number): void {
  const legs = trace.net.value?.legs ?? [];
  const leg = legs[(trace.step.value = clamp(step, 0, legs.length - 1))];
  if (leg) flyTo(bench, boxAround(pairs(leg.pointsDbu)), 0.6);
}
