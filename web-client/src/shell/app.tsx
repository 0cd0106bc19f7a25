import { useEffect } from "preact/hooks";
import type { Workbench } from "../workbench";
import { CurrentDialog } from "../ui/dialog";
import { Dock } from "../ui/dock";
import { DropZone } from "../ui/drop_zone";
import { shortened } from "../format";
import { Gate } from "./gate";
import { Palette, paletteIsOpen } from "./palette";
import { Stage } from "./stage";
import { TopBar } from "./top_bar";

const WELCOME = "layer styles (.lyp), a stack (.lyd25, .lyt, GDS3D) or DRC results";

export function App({ bench }: { bench: Workbench }) {
  const layout = bench.viewer.layout.value;
  const name = layout?.info.name;
  useEffect(() => {
    document.title = name ? `${shortened(name)} · diecast` : "diecast";
  }, [name]);
  const takeFiles = (files: File[]) => {
    for (const file of layout ? files : []) {
      if (bench.dropTargets.some((take) => take(file))) continue;
      bench.warn(`${shortened(file.name)} cannot be opened here. Drop ${WELCOME}.`);
    }
  };

  return (
    <div class="app">
      {layout ? <TopBar bench={bench} layout={layout} /> : <Gate viewer={bench.viewer} />}
      <Stage bench={bench} />
      {layout && <Dock bench={bench} />}
      {layout && <CurrentDialog bench={bench} />}
      {layout && paletteIsOpen.value && <Palette bench={bench} />}
      <DropZone invitation={layout && `Drop ${WELCOME}`} onDrop={takeFiles} />
    </div>
  );
}
