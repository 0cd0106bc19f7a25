import { effect } from "@preact/signals";
import { FileDown, FileUp, RotateCcw, Rows4, Undo2 } from "lucide-preact";
import { messageOf } from "../format";
import { IconButton, MenuButton, pickFiles } from "../ui/kit";
import type { Command, Workbench } from "../workbench";
import { Editor } from "./editor";
import { StackPanel } from "./panel";
import { PANEL_ID } from "./technology";
import "./technology.css";

const SURELY_OURS = /\.(lyt|lyd25)$/i;
/** GDS3D files are called so, but so may DRC results be, whose ".waived" file must stay with them. */
const PERHAPS_OURS = /\.(txt|tech|gds3d)(\.waived)?$/i;
const SNIFFED_BYTES = 64 << 10;

const isGds3d = async (file: File) =>
  /LayerStart/i.test((await file.slice(0, SNIFFED_BYTES).text()).replaceAll("\0", ""));

function takeDrops(bench: Workbench, load: (files: readonly File[]) => Promise<void>): void {
  const dropped: File[] = [];
  const sort = async (files: readonly File[]) => {
    const ours = await Promise.all(files.map(async (file) => SURELY_OURS.test(file.name) || isGds3d(file)));
    for (const file of files.filter((_, index) => !ours[index]))
      bench.dropTargets.some((other) => other !== take && other(file));
    await load(files.filter((_, index) => ours[index]));
  };
  const take = (file: File) => {
    if (!SURELY_OURS.test(file.name) && !PERHAPS_OURS.test(file.name)) return false;
    if (dropped.push(file) === 1) queueMicrotask(() => void sort(dropped.splice(0)).catch(bench.report));
    return true;
  };
  bench.dropTargets.push(take);
}

export function addTechnology(bench: Workbench): void {
  const editor = new Editor(bench);
  const { state } = editor;
  bench.viewParts.push({
    capture: (view) => (view.technology = state.special.value),
    restore: (view, how) => state.restore(view, how),
  });
  effect(() => {
    if (!state.shared.value) editor.earlier.value = [];
  });

  /** In turn, since each is laid over the one before. */
  const loadAll = async (files: readonly File[]) => {
    for (const file of files) await editor.load(file).catch((error: unknown) => bench.warn(messageOf(error)));
  };
  takeDrops(bench, loadAll);

  const group = "Stack";
  const load: Command = {
    label: "Load a stack or .lyt file…",
    group,
    icon: FileUp,
    enabled: () => editor.shown.value !== undefined,
    run: () => void pickFiles("", true).then(loadAll),
  };
  const saveAs = (extension: "lyd25" | "lyt", part: "slabs" | "connections", what: string): Command => ({
    label: `Save the ${what} as .${extension}`,
    group,
    icon: FileDown,
    enabled: () => Boolean(editor.shown.value?.[part].length),
    run: () => void editor.save(extension).catch(bench.report),
  });
  const saves = [saveAs("lyd25", "slabs", "heights"), saveAs("lyt", "connections", "connections")];
  const undo = { label: "Undo", icon: Undo2, enabled: () => editor.earlier.value.length > 0, run: editor.undo };
  const unshare = {
    label: "Reset for everybody",
    icon: RotateCcw,
    enabled: () => state.ofLayout.answer.value?.saved !== undefined,
    run: () => void editor.share(undefined).catch(bench.report),
  };
  bench.commands.push(load, ...saves);
  bench.panels.push({
    id: PANEL_ID,
    label: "Stack",
    icon: Rows4,
    Actions: () => (
      <>
        <IconButton command={undo} />
        <IconButton command={load} />
        <MenuButton label="Stack options" items={state.isOwner.value ? [...saves, "separator", unshare] : saves} />
      </>
    ),
    Body: () => <StackPanel editor={editor} load={load} />,
  });
}
