import { computed, effect, signal, type ReadonlySignal } from "@preact/signals";
import { Tag, Type } from "lucide-preact";
import { Geometry } from "../../generated/query_pb";
import { remembered } from "../../storage";
import { inCssPx } from "../../view/camera";
import type { Workbench } from "../../workbench";
import { paced } from "../paced";
import { subjectOf } from "../../on_show";
import { switchCommand } from "../switch_command";
import { drawIncomplete, drawLabels, drawOutlineNames, drawOutlines } from "./label_drawing";
import { Occupancy } from "../occupancy";
import { regionFor, type Region } from "./region";

export const showsLabels = remembered("labels.1", true);
const showsInstanceNames = remembered("instance-names.1", false);
/** Another layout is on show with this one, and its labels would pass for that one's too. */
export const labelsWithheld = signal(false);

/** More than the font needs, so that the layout shows between the labels. */
const SPACING = { characterPx: 9, linePx: 26 };
/** Labels fade with the chip, or they would bury a net that is lit. */
const OPACITIES = { full: 1, dimmed: 0.35, absent: 0 };

/** Draws the layout's text, instance names, and named outlines of cells. Returns whether answers are still due. */
export function addLabels(bench: Workbench): ReadonlySignal<boolean> {
  const { viewer } = bench;
  const { calls, viewport } = viewer;
  const subject = computed(() => subjectOf(viewer));
  const enabled = () => !viewport.inSpace.value && !labelsWithheld.value;
  let lastRegion: Region | undefined;
  const region = computed(() => {
    const [density, { width, height }] = [viewport.density.value, viewport.size.value];
    const size = { width: width / density, height: height / density };
    return (lastRegion = regionFor(inCssPx(viewport.plan.value, density), size, lastRegion));
  });
  const scene = computed(() =>
    subject.value && viewer.shown.value && enabled() ? { subject: subject.value, view: region.value } : undefined,
  );
  const wantedLabels = computed(() => {
    const kinds = { withoutText: !showsLabels.value, instanceNames: showsInstanceNames.value };
    return kinds.withoutText && !kinds.instanceNames ? undefined : scene.value && { ...scene.value, kinds };
  });
  const outlines = paced(calls, scene, ({ view }, signal) =>
    calls.call(Geometry.method.outlines, { view }, { signal }),
  );
  const labels = paced(calls, wantedLabels, ({ view, kinds }, signal) =>
    calls.call(Geometry.method.labels, { view, ...kinds, ...SPACING }, { signal }),
  );
  // Or the layout would seem to have none.
  effect(() => {
    const failure = labels.failure.value || outlines.failure.value;
    if (failure) bench.warn(`Labels or outlines are missing. ${failure}`);
  });

  bench.overlays.push({
    order: 10,
    paint: (painting) => {
      const [cells, texts] = [outlines.answer.value, labels.answer.value];
      painting.context.globalAlpha = OPACITIES[viewer.emphasis.value];
      const taken = new Occupancy();
      const fresh = cells?.question.subject === subject.value ? cells.answer : undefined;
      if (fresh) drawOutlines(painting, fresh);
      const words = texts?.question.subject === subject.value ? texts.answer : undefined;
      const missing = [words?.incomplete && "labels", fresh?.incomplete && "outlines"].filter(Boolean);
      if (missing.length) drawIncomplete(painting, missing.join(" and "), taken);
      if (words) drawLabels(painting, words.labels, taken);
      if (fresh) drawOutlineNames(painting, fresh, taken);
    },
  });
  bench.commands.push(
    switchCommand(showsLabels, { label: "Labels", keys: ["t"], icon: Type, enabled }),
    switchCommand(showsInstanceNames, { label: "Instance names", keys: ["T"], icon: Tag, enabled }),
  );
  return computed(() => outlines.pending.value || labels.pending.value);
}
