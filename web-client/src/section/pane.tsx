import {
  ChevronsDownUp,
  ChevronsUpDown,
  Download,
  FileImage,
  FileType,
  Maximize,
  Ratio,
  Table,
  X,
} from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { onScreen } from "../canvas/drawing";
import { distance, midpoint } from "../view/geometry";
import { dbuUmOf } from "../on_show";
import type { CrossSection, CutSlab } from "../generated/section_pb";
import { ExportNotice_Kind } from "../generated/sharing_pb";
import { legible } from "../model/theme";
import { recordExport } from "../sharing/record_export";
import { remembered } from "../storage";
import { openStackEditor } from "../technology/technology";
import { Button, copyAndSay, EmptyState, formatCoordinate, IconButton, MenuButton, saveBlob } from "../ui/kit";
import { toScreen, type Size } from "../view/camera";
import type { Workbench } from "../workbench";
import type { Cutting, Line } from "./cutting";
import { drawSection, plotOf, type Band, type Drawing } from "./drawing";
import { pngOf, svgOf } from "./figure";
import { extentOf, Frame, WHOLE } from "./frame";
import { piecesOf, sectionTable } from "./pieces";
import { Plot } from "./plot";

const UNKNOWN_COLOR = 0x8894a8;
/** What the controls cover of the chip, at its top and at its bottom. */
const CONTROLS_CSS_PX = 80;

const trueScale = remembered("section-to-scale.1", false);
const tall = remembered("section-tall.1", false);

function useBands({ viewer, ground }: Workbench, section: CrossSection | undefined): Band[] {
  const cut = useMemo(() => {
    if (!section) return [];
    const { substrate, slabs, lengthDbu } = section;
    const all = substrate ? [substrate, ...slabs] : slabs;
    return all.map((slab) => ({ slab, pieces: piecesOf(slab, lengthDbu), backdrop: slab === substrate }));
  }, [section]);
  const colorOf = ({ color, layer }: CutSlab) =>
    color ?? (layer && viewer.layout.value?.layers.byNumber(layer.layer, layer.datatype)?.paint.fill) ?? UNKNOWN_COLOR;
  return cut.map((band) => ({ ...band, color: legible(colorOf(band.slab), ground.value) }));
}

function exportItems(bench: Workbench, section: CrossSection, drawing: Drawing) {
  const record = () => recordExport(bench.viewer.calls, ExportNotice_Kind.SECTION);
  const copy = () => {
    // Safari copies only during the click.
    copyAndSay(bench, sectionTable(section, dbuUmOf(bench.viewer)), "Copied the table.");
    record().catch(() => undefined);
  };
  const save = (make: (drawing: Drawing) => Blob | Promise<Blob>, name: string) => () =>
    void record()
      .then(async () => saveBlob(await make(drawing), name))
      .catch(bench.report);
  return [
    { label: "Save as SVG", icon: FileType, run: save(svgOf, "section.svg") },
    { label: "Save as PNG", icon: FileImage, run: save(pngOf, "section.png") },
    { label: "Copy as a table", icon: Table, run: copy },
  ].map((item) => ({ ...item, enabled: () => bench.viewer.calls.epoch.value > 0 }));
}

/** The pane takes its room from the chip. If that pushes the line out of view, the view follows. Returns what ends it. */
function keepInSight({ viewer }: Workbench, line: Line): () => void {
  const { rig, size, density } = viewer.viewport;
  const isSeen = (clearPx: number) =>
    line
      .map((end) => toScreen(rig.destination, end))
      .every((at) => onScreen(rig, at) && at.y >= clearPx && at.y <= rig.size.height - clearPx);
  const [before, wasSeen] = [size.peek(), isSeen(0)];
  const stop = size.subscribe((now) => {
    if (now === before) return;
    stop();
    const isLost = wasSeen && !isSeen(CONTROLS_CSS_PX * density.peek());
    if (isLost && !rig.isFit && !viewer.steered) rig.centreOn(midpoint(...line));
  });
  return stop;
}

export function SectionPane({ cutting, line }: { cutting: Cutting; line: Line }) {
  const { bench, asking, zoom } = cutting;
  const body = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      if (body.current) setSize({ width: body.current.clientWidth, height: body.current.clientHeight });
    });
    if (body.current) observer.observe(body.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => keepInSight(bench, line), [tall.value]);

  const dbuUm = dbuUmOf(bench.viewer);
  const section = asking.answer.value?.answer;
  const bands = useBands(bench, section);
  const frame =
    section && size && new Frame(extentOf(section, dbuUm), plotOf(size, bands), dbuUm, trueScale.value, zoom.value);
  const drawing =
    frame && section.slabs.length ? drawSection(bands, frame, size, bench.ground.value, section.nominal) : undefined;
  const angle = (Math.atan2(line[1].y - line[0].y, line[1].x - line[0].x) * 180) / Math.PI;
  const fit = {
    label: "Fit the section",
    icon: Maximize,
    enabled: () => zoom.value.factor > 1,
    run: () => (zoom.value = WHOLE),
  };

  return (
    <section class={`cut-pane ${tall.value ? "tall" : ""}`} aria-label="Cross-section">
      <header>
        <h2 class="wide-only">Cross-section</h2>
        <span class="cut-length muted number clip">
          {formatCoordinate(distance(...line), dbuUm)} µm at {Number(angle.toFixed(1))}°
        </span>
        {section?.nominal && (
          <Button
            kind="quiet"
            class="cut-nominal"
            title="Give the real heights in the stack editor"
            onClick={() => openStackEditor(bench, "heights")}
          >
            Nominal<span class="wide-only"> heights</span>
          </Button>
        )}
        <IconButton command={fit} />
        <IconButton
          pressed={trueScale.value}
          command={{ label: "Heights to scale", icon: Ratio, run: () => (trueScale.value = !trueScale.value) }}
        />
        {section && drawing && (
          <MenuButton label="Export" icon={Download} items={() => exportItems(bench, section, drawing)} />
        )}
        <IconButton
          class="wide-only"
          icon={tall.value ? ChevronsDownUp : ChevronsUpDown}
          command={{ label: tall.value ? "Smaller pane" : "Larger pane", run: () => (tall.value = !tall.value) }}
        />
        <IconButton icon={X} command={{ label: "Remove the cross-section", run: () => cutting.set(undefined) }} />
      </header>
      <div class="cut-body" ref={body}>
        {frame && drawing ? (
          <Plot {...{ cutting, bands, frame, drawing }} />
        ) : asking.failure.value ? (
          <EmptyState title="No section">{asking.failure.value}</EmptyState>
        ) : (
          section && (
            <EmptyState title="Nothing is cut">
              The line crosses no visible layer of the stack. Move it, or show more layers.
            </EmptyState>
          )
        )}
      </div>
    </section>
  );
}
