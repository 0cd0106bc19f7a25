import { computed, type ReadonlySignal } from "@preact/signals";
import { ClipboardCopy, ImageDown } from "lucide-preact";
import { ExportNotice_Kind } from "../generated/sharing_pb";
import { recordExport } from "../sharing/record_export";
import { scaleRemarks } from "../view/wording";
import { roundLength } from "../format";
import { saveBlob } from "../ui/kit";
import { isMirrored, turnsOf } from "../view/camera";
import type { Painting, Workbench } from "../workbench";
import { INKS } from "./drawing";
import { paintOverlays, startPainting } from "./surface";
import { drawText, textWidth } from "./tags";

/** Without a GPU, the last refinement of a large picture in 3D takes minutes. */
const PATIENCE_MS = { flat: 60_000, space: 600_000 };
const NOTICE_AFTER_MS = 400;
const LONGEST_BAR_PX = 160;

/** Resolves in a task of its own, once `ready` is true there. */
function whenReady(bench: Workbench, ready: ReadonlySignal<boolean>): Promise<void> {
  return new Promise((resolve, reject) => {
    const end = (settle: () => void) => {
      for (const timer of timers) clearTimeout(timer);
      stop();
      settle();
    };
    const timers = [
      setTimeout(() => bench.say("Waiting for the sharp picture…"), NOTICE_AFTER_MS),
      setTimeout(
        () => end(() => reject(new Error("The picture did not become sharp, so none was made."))),
        bench.viewer.viewport.inSpace.peek() ? PATIENCE_MS.space : PATIENCE_MS.flat,
      ),
    ];
    const stop = ready.subscribe((isReady) => isReady && timers.push(setTimeout(() => ready.value && end(resolve))));
  });
}

function drawScaleBar(painting: Painting, nominal: boolean): void {
  const { context, camera, size, dbuUm, theme } = painting;
  const umPerPx = camera.dbuPerPx * dbuUm;
  const { um, label } = roundLength(umPerPx * Math.min(LONGEST_BAR_PX, size.width / 3));
  const turns = turnsOf(camera.orientation);
  const remarks = camera.eye
    ? [...scaleRemarks(camera.eye), nominal && "nominal heights"]
    : [isMirrored(camera.orientation) && "mirrored", turns && `turned ${90 * turns}°`];
  const text = [label, ...remarks].filter(Boolean).join(" · ");
  const [left, middle, barPx] = [22, Math.round(size.height) - 26, um / umPerPx];
  context.fillStyle = INKS[theme].halo;
  context.beginPath();
  context.roundRect(left - 10, middle - 14, barPx + textWidth(context, text) + 30, 28, 6);
  context.fill();
  context.fillStyle = INKS[theme].text;
  context.fillRect(left, middle + 2, barPx, 2);
  for (const x of [left, left + barPx - 1]) context.fillRect(x, middle - 4, 1, 8);
  drawText(painting, text, { x: left + barPx + 10, y: middle }, { anchor: { x: 0, y: 0.5 } });
}

/** The sharp picture at the display's resolution, under all overlays that are not transient. */
async function makePng(bench: Workbench, ready: ReadonlySignal<boolean>): Promise<Blob> {
  const { viewport } = bench.viewer;
  await whenReady(bench, ready);
  const picture = viewport.read(viewport.camera.value, viewport.size.value);
  const canvas = document.createElement("canvas");
  const painting = startPainting(bench, canvas);
  if (picture) painting.context.putImageData(picture, 0, 0);
  const lasting = bench.overlays.filter(({ transient }) => !transient);
  paintOverlays(lasting, painting);
  drawScaleBar(painting, viewport.stack.value?.nominal === true);
  const png = picture && (await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/png")));
  if (!png) throw new Error("The browser could not make the picture.");
  await recordExport(bench.viewer.calls, ExportNotice_Kind.PICTURE);
  return png;
}

export function addExport(bench: Workbench, overlaysPending: ReadonlySignal<boolean>): void {
  const { viewer } = bench;
  const ready = computed(
    () => viewer.sharp.value && !overlaysPending.value && !bench.overlays.some(({ pending }) => pending?.()),
  );
  const enabled = () => viewer.layout.value?.top !== undefined && viewer.calls.epoch.value > 0;
  const save = async () => {
    const png = await makePng(bench, ready);
    const name = `${(viewer.layout.value?.top?.name ?? "").replace(/[^\w.-]+/g, "_").slice(0, 80) || "view"}.png`;
    saveBlob(png, name);
    bench.say(`Saved ${name}.`);
  };
  const copy = async () => {
    // Safari takes the item only during the click, so it is given a promise.
    await navigator.clipboard.write([new ClipboardItem({ "image/png": makePng(bench, ready) })]);
    bench.say("Copied the picture.");
  };
  const shared = { group: "File", inMenu: true, enabled };
  const run = (job: () => Promise<void>) => () => void job().catch(bench.report);
  bench.commands.push({ ...shared, label: "Save the view as PNG", keys: ["e"], icon: ImageDown, run: run(save) });
  // Pages on plain HTTP have no clipboard for pictures.
  if (isSecureContext && "ClipboardItem" in window) {
    bench.commands.push({
      ...shared,
      label: "Copy the view as a picture",
      keys: ["E"],
      icon: ClipboardCopy,
      run: run(copy),
    });
  }
}
