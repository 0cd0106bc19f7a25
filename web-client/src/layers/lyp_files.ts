import { create, toBinary } from "@bufbuild/protobuf";
import { batch } from "@preact/signals";
import { LypOutlineSchema, Styles, StylingSchema, type Styling } from "../generated/style_pb";
import { stemOf } from "../format";
import { counted, saveBlob, shortened } from "../ui/kit";
import type { Workbench } from "../workbench";

/** What any role may upload. */
const MAX_LYP_MB = 16;

/** Replaces all the looks and switches. Returns what brings the old ones back. */
export function startAfresh(bench: Workbench, styling: Styling) {
  const layers = () => bench.viewer.layout.value?.layers;
  const before = layers()?.asPreset("");
  if (before) before.styling = layers()?.looks.own.value; // Not a leader's.
  batch(() => {
    layers()?.looks.adopt(styling);
    layers()?.showDefault();
  });
  return { label: "Undo", run: () => before && layers()?.applyPreset(before) };
}

export async function loadLyp(bench: Workbench, file: File): Promise<void> {
  const { calls } = bench.viewer;
  const name = shortened(file.name);
  if (file.size > MAX_LYP_MB << 20) throw new Error(`${name} is over ${MAX_LYP_MB} MB. Give it to the server's --lyp.`);
  const sheet = await calls.call(Styles.method.readLyp, { file: await calls.upload(file), name });
  const undo = startAfresh(bench, create(StylingSchema, { loaded: { ...sheet, warnings: [] } }));
  const [warning, ...more] = sheet.warnings;
  if (!warning) bench.say(`Loaded ${name}.`, undo);
  else bench.warn(`Loaded ${warning}${more.length ? `, and ${counted(more.length, "more warning")}` : ""}.`, undo);
}

export async function saveLyp(bench: Workbench): Promise<void> {
  const { calls, layout } = bench.viewer;
  if (!layout.value) return;
  const { layers, info } = layout.value;
  const entries = layers.looks.entries.value.map((entry) => ({
    name: entry.name,
    depth: entry.depth,
    row: entry.paint && entry.row,
  }));
  const outline = new Blob([toBinary(LypOutlineSchema, create(LypOutlineSchema, { entries }))]);
  const { file } = await calls.call(Styles.method.writeLyp, { file: await calls.upload(outline) });
  saveBlob(await calls.download(file, "application/octet-stream"), `${stemOf(info.name)}.lyp`);
}
