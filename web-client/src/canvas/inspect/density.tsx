import { computed, signal } from "@preact/signals";
import { Percent, X } from "lucide-preact";
import { Geometry, type DensityAnswer } from "../../generated/query_pb";
import { Button, CopyButton, Facts, IconButton, Latest, Section, shortened } from "../../ui/kit";
import type { Box } from "../../view/camera";
import type { Workbench } from "../../workbench";
import { dragBox } from "../box_drag";
import { LayerSwatch } from "../card";
import { boxPath, INKS, strokeWithHalo } from "../drawing";
import { dbuUmOf, layerName, subjectOf } from "../../on_show";
import { formatArea, formatBox, formatSize } from "./shape_facts";

const percent = (fraction: number) => (fraction > 0 && fraction < 5e-5 ? "<0.01" : (100 * fraction).toFixed(2));

/** How much of a box each visible layer covers: at once, and then exactly if the first answer is an estimate. */
export class Density {
  readonly boxDbu = signal<Box | undefined>(undefined);
  /** Of the present box and layers. */
  readonly result = signal<DensityAnswer | undefined>(undefined);
  readonly progress = signal(0);
  readonly asking: Latest<unknown>;

  constructor(private readonly bench: Workbench) {
    const { viewer } = bench;
    computed(() => subjectOf(viewer)).subscribe(() => (this.boxDbu.value = undefined));
    this.asking = new Latest(viewer.calls, (signal) => {
      const boxDbu = this.boxDbu.value;
      return boxDbu && viewer.shown.value ? this.ask(boxDbu, signal) : undefined;
    });

    const wholeView = () => this.measure(viewer.viewport.rig.boxDbu);
    bench.tools.push({
      id: "density",
      label: "Layer density",
      icon: Percent,
      keys: ["d"],
      Options: () => (
        <>
          <span class="hint">Drag a box</span>
          <Button onClick={wholeView}>Whole view</Button>
        </>
      ),
      drag: (from) => dragBox(from, (box) => this.measure(box)),
    });
    bench.overlays.push({
      order: 41,
      paint: (painting) => {
        if (!this.boxDbu.value) return;
        painting.context.setLineDash([7, 5]);
        strokeWithHalo(painting, boxPath(painting, this.boxDbu.value), INKS[painting.theme].accent);
      },
    });
  }

  private measure(boxDbu: Box): void {
    this.boxDbu.value = boxDbu;
    this.bench.panel.value = "inspect";
  }

  private async ask(boxDbu: Box, signal: AbortSignal): Promise<void> {
    const { calls } = this.bench.viewer;
    this.result.value = undefined;
    this.progress.value = 0;
    const quick = await calls.call(Geometry.method.density, { boxDbu, quick: true }, { signal });
    this.result.value = quick;
    if (!quick.estimate) return;
    const onProgress = (fraction: number) => (this.progress.value = fraction);
    this.result.value = await calls.call(Geometry.method.density, { boxDbu }, { signal, onProgress });
  }
}

export function DensitySection({ bench: { viewer }, density }: { bench: Workbench; density: Density }) {
  const result = density.result.value;
  const box = result?.boxDbu ?? density.boxDbu.value;
  if (!box) return null;
  const dbuUm = dbuUmOf(viewer);
  const { pending, failure } = density.asking;
  // Layers go by number: a name from the file could be a formula to a spreadsheet.
  const table = () =>
    [
      `Layer\tDatatype\t${result?.estimate ? "Estimated percent" : "Percent"}\tArea (µm²)`,
      ...(result?.layers ?? []).map(({ layer, fraction, areaDbu2 }) =>
        [layer?.layer, layer?.datatype, (100 * fraction).toFixed(6), formatArea(areaDbu2, dbuUm)].join("\t"),
      ),
    ].join("\n");
  const actions = (
    <>
      <CopyButton text={table} label="Copy as a table" />
      <IconButton icon={X} command={{ label: "Remove the box", run: () => (density.boxDbu.value = undefined) }} />
    </>
  );
  return (
    <Section title="Layer density" actions={actions}>
      <Facts
        rows={[
          ["Box", formatBox(box, dbuUm)],
          ["Size", `${formatSize(box, dbuUm)} µm`],
        ]}
      />
      {pending.value && (
        <p class="canvas-note muted" role="status">
          {result ? `Estimates. Measuring exactly: ${Math.round(100 * density.progress.value)}%` : "Measuring…"}
        </p>
      )}
      {failure.value && (
        <p class="canvas-note" role="alert">
          {failure.value}
        </p>
      )}
      {result?.layers.length === 0 && !pending.value && (
        <p class="canvas-note muted">No visible layer has shapes here.</p>
      )}
      <ul class="density-list">
        {result?.layers.map(({ layer, fraction, margin, areaDbu2 }, at) => (
          <li key={at} style={{ "--covered": fraction }} title={`${formatArea(areaDbu2, dbuUm)} µm²`}>
            <LayerSwatch viewer={viewer} id={layer} />
            <span class="clip">{shortened(layerName(viewer, layer))}</span>
            <span class="number">
              {percent(fraction)}
              {result.estimate && <span class="muted"> ± {percent(margin)}</span>}%
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
