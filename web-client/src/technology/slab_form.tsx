import { ArrowDown, ArrowUp, Trash2 } from "lucide-preact";
import type { Slab, Substrate, Technology } from "../generated/technology_pb";
import { ColorInput } from "../layers/paint_editor";
import { Button, IconButton, Slider } from "../ui/kit";
import type { Change, Editor } from "./editor";
import { moved, neighbourOf, replaced, thickened, without } from "./edits";
import { Entry } from "./entry";
import { readLength } from "../view/units";

export const changeSlab =
  (index: number, change: Partial<Slab>): Change =>
  (technology) => ({ ...technology, slabs: replaced(technology.slabs, index, change) });

export const changeSubstrate =
  (change: Partial<Substrate>): Change =>
  (technology) => ({ ...technology, substrate: technology.substrate && { ...technology.substrate, ...change } });

function Length(props: { editor: Editor; label: string; um: number; change: (um: number) => Change }) {
  const { editor, label, um, change } = props;
  const commit = (text: string) => editor.edit(change(readLength(text)));
  return <Entry label={label} caption={`${label} (µm)`} value={String(um)} onCommit={commit} />;
}

interface Props {
  readonly editor: Editor;
  readonly technology: Technology;
  readonly index: number;
  readonly slab: Slab;
  /** As it is drawn. */
  readonly color: number;
}

export function SlabForm({ editor, technology, index, slab, color }: Props) {
  const thicken = (um: number): Change => {
    if (um <= 0) throw new Error("It needs a thickness above zero.");
    return (now) => thickened(now, index, um);
  };
  const share = (key: "metalness" | "roughness", label: string) => (
    <div class="tech-setting">
      <span aria-hidden>{label}</span>
      <Slider
        label={label}
        min={0}
        max={100}
        step={5}
        value={Math.round(100 * slab[key])}
        onInput={(percent) => editor.change(changeSlab(index, { [key]: percent / 100 }), `${key}${index}`)}
      />
      <span class="number">{Math.round(100 * slab[key])}%</span>
    </div>
  );
  const move = (way: "up" | "down") => (
    <Button
      icon={way === "up" ? ArrowUp : ArrowDown}
      aria-label={`Move ${way}`}
      disabled={neighbourOf(technology, index, way) === undefined}
      onClick={() => editor.change((now) => moved(now, index, way))}
    >
      {way === "up" ? "Up" : "Down"}
    </Button>
  );
  const remove = () => {
    editor.chosen.value = undefined;
    editor.change((now) => ({ ...now, slabs: without(now.slabs, index) }));
  };
  return (
    <div class="tech-form">
      <div class="tech-pair">
        <Entry
          label="Name"
          caption="Name"
          value={slab.name}
          onCommit={(name) => editor.edit(changeSlab(index, { name }))}
        />
        <Entry
          code
          label="Layers"
          caption="Layers"
          value={slab.layers}
          onCommit={(layers) => editor.edit(changeSlab(index, { layers }))}
        />
      </div>
      <div class="tech-pair">
        <Length
          editor={editor}
          label="Bottom"
          um={slab.bottomUm}
          change={(bottomUm) => changeSlab(index, { bottomUm })}
        />
        <Length editor={editor} label="Thickness" um={slab.thicknessUm} change={thicken} />
      </div>
      <div>
        <div class="tech-setting">
          <span aria-hidden>Colour</span>
          <ColorInput
            label="Colour"
            color={color}
            onInput={(chosen) => editor.change(changeSlab(index, { color: chosen }), `color${index}`)}
          />
          {slab.color === undefined ? (
            <span>As in 2D</span>
          ) : (
            <Button kind="quiet" onClick={() => editor.change(changeSlab(index, { color: undefined }))}>
              Use the layer's
            </Button>
          )}
        </div>
        {share("metalness", "Metalness")}
        {share("roughness", "Roughness")}
      </div>
      <footer>
        {move("up")}
        {move("down")}
        <IconButton icon={Trash2} command={{ label: "Remove the slab", run: remove }} />
      </footer>
    </div>
  );
}

export function SubstrateForm({ editor, substrate }: { editor: Editor; substrate: Substrate }) {
  return (
    <div class="tech-form">
      <div class="tech-pair">
        <Length editor={editor} label="Top" um={substrate.topUm} change={(topUm) => changeSubstrate({ topUm })} />
        <Length
          editor={editor}
          label="Thickness"
          um={substrate.thicknessUm}
          change={(thicknessUm) => changeSubstrate({ thicknessUm })}
        />
      </div>
      <div class="tech-setting">
        <span aria-hidden>Colour</span>
        <ColorInput
          label="Colour"
          color={substrate.color}
          onInput={(color) => editor.change(changeSubstrate({ color }), "substrate")}
        />
      </div>
    </div>
  );
}
