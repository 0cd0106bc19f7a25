import { signal } from "@preact/signals";
import { Markers, type MarkerSetInfo } from "../generated/markers_pb";
import { messageOf } from "../format";
import { confirm, pickFiles, saveBlob, shortened } from "../ui/kit";
import type { MarkerBrowser } from "./browser";

/** Smaller files are sent as they are. */
const WORTH_GZIPPING_BYTES = 1 << 20;
const MAX_FILE_BYTES = 2 ** 31;
const OTHER_FILES = /\.(lyp|lyt|lyd25|gds2?|gdsii|oas|oasis|png|jpe?g|pdf|zip)(\.gz)?$/i;
const WAIVER_FILE = /\.waived$/i;

/** The file on its way to the server. */
export const uploading = signal<{ readonly name: string; readonly fraction: number } | undefined>(undefined);

/** Checkers name their results as they please, so the server tells by content. */
export const mayHoldMarkers = ({ name }: File): boolean => !OTHER_FILES.test(name);

async function gzipped(file: File): Promise<Blob> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (file.size < WORTH_GZIPPING_BYTES || (first === 0x1f && second === 0x8b)) return file;
  return new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

async function addFile(browser: MarkerBrowser, results: File, waivers: File | undefined): Promise<void> {
  const { calls } = browser.bench.viewer;
  const { name } = results;
  if (results.size > MAX_FILE_BYTES) throw new Error(`${shortened(name)}: a marker file can hold at most 2 GiB.`);
  const onProgress = (fraction: number) => (uploading.value = { name, fraction });
  onProgress(0);
  const file = await calls.upload(await gzipped(results), { onProgress });
  const waiverFile = waivers && (await calls.upload(waivers));
  browser.reveal((await calls.call(Markers.method.add, { name, file, waiverFile })).set);
}

let queue = Promise.resolve();

/** Stores marker files on the server, one at a time, each with its ".waived" file if that is among them. */
export function addFiles(browser: MarkerBrowser, files: readonly File[]): void {
  const { bench } = browser;
  if (!browser.sets.answer.value?.mayAdd) {
    bench.warn("Only reviewers and owners of the whole layout can add markers.");
    return;
  }
  const results = files.filter(({ name }) => !WAIVER_FILE.test(name));
  const waiversOf = (file: File) => files.find(({ name }) => name === `${file.name.replace(/\.gz$/, "")}.waived`);
  const stray = files.find((file) => !results.includes(file) && !results.map(waiversOf).includes(file));
  if (stray) bench.warn(`Add ${shortened(stray.name)} together with the results of the same name.`);
  for (const file of results) {
    queue = queue
      .then(() => addFile(browser, file, waiversOf(file)))
      .catch((error: unknown) => bench.warn(messageOf(error)))
      .finally(() => (uploading.value = undefined));
  }
}

export async function chooseFiles(browser: MarkerBrowser): Promise<void> {
  addFiles(browser, await pickFiles("", true));
}

export async function exportSet({ bench }: MarkerBrowser, { id, name }: MarkerSetInfo): Promise<void> {
  const { calls } = bench.viewer;
  try {
    const { file } = await calls.call(Markers.method.export, { set: id });
    saveBlob(
      await calls.download(file, "application/xml"),
      `${name.replace(/(\.lyrdb)?(\.gz)?$/i, "")}.reviewed.lyrdb`,
    );
  } catch (error) {
    bench.warn(messageOf(error));
  }
}

export async function removeSet({ bench }: MarkerBrowser, { id, name }: MarkerSetInfo): Promise<void> {
  const text = `${shortened(name)} is removed for everybody. Its waivers are kept, and apply again if it comes back.`;
  if (!(await confirm(bench, { title: "Remove these markers?", text, action: "Remove" }))) return;
  await bench.viewer.calls
    .call(Markers.method.remove, { set: id })
    .catch((error: unknown) => bench.warn(messageOf(error)));
}
