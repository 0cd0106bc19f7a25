import { Eye, EyeOff, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Technology } from "../generated/technology_pb";
import type { Layer } from "../model/entries";
import { hexOf } from "../model/theme";
import { Button, IconButton, shortened } from "../ui/kit";
import type { Change, Editor } from "./editor";
import { fromTheTop, leadingLayer, topOf, withSlab } from "./edits";
import { changeSlab, changeSubstrate, SlabForm, SubstrateForm } from "./slab_form";
import { tidy } from "../view/units";

const SUBSTRATE = -1;
const GREY = 0x8894a8;

export interface TabProps {
  readonly editor: Editor;
  readonly technology: Technology;
  /** The layout's, in draw order. */
  readonly layers: readonly Layer[];
}

/** The layer that an expression belongs to, if the layout has it. */
export function layerOf(layers: readonly Layer[], expression: string): Layer | undefined {
  const leading = leadingLayer(expression);
  return layers.find(({ number, paint }) => leading === number || leading === `${paint.layer}/*`);
}

interface RowProps {
  readonly editor: Editor;
  readonly index: number;
  readonly name: string;
  readonly color: number;
  readonly spanUm: readonly [number, number];
  /** The heights of the whole stack, against which its own are drawn. */
  readonly scaleUm?: readonly [number, number];
  readonly hidden: boolean;
  readonly hide: (hidden: boolean) => Change;
  readonly absent?: boolean;
  readonly children: ComponentChildren;
}

function Row({ editor, index, name, color, spanUm, scaleUm, hidden, hide, absent, children }: RowProps) {
  const isOpen = editor.chosen.value === index;
  const item = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (isOpen) item.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen, spanUm[0]]);
  const part = (um: number) => scaleUm && (um - scaleUm[0]) / (scaleUm[1] - scaleUm[0]);
  const toggle = {
    label: `${hidden ? "Show" : "Hide"} ${shortened(name)} in 3D`,
    run: () => editor.change(hide(!hidden)),
  };
  return (
    <li ref={item} class={`tech-slab ${isOpen ? "open" : ""} ${hidden || absent ? "dim" : ""}`}>
      <button
        type="button"
        class="tech-slab-head"
        aria-expanded={isOpen}
        title={absent ? "The layout has no such layer" : undefined}
        onClick={() => (editor.chosen.value = isOpen ? undefined : index)}
      >
        <span
          class="tech-gauge"
          style={{ "--color": hexOf(color), "--from": part(spanUm[0]), "--to": part(spanUm[1]) }}
        />
        <span class="tech-name clip">{shortened(name)}</span>
        <span class="tech-height">{spanUm[0].toFixed(3)}</span>
        <span class="tech-height">{tidy(spanUm[1] - spanUm[0]).toFixed(3)}</span>
      </button>
      <IconButton icon={hidden ? EyeOff : Eye} command={toggle} />
      {isOpen && children}
    </li>
  );
}

export function Heights({ editor, technology, layers }: TabProps) {
  const { slabs, substrate } = technology;
  const scaleUm = [Math.min(...slabs.map(({ bottomUm }) => bottomUm)), Math.max(...slabs.map(topOf))] as const;
  const add = () => {
    const taken = new Set(slabs.map((slab) => layerOf(layers, slab.layers)));
    const free = layers.filter((layer) => !taken.has(layer));
    const layer = free.find(({ background }) => !background) ?? free[0] ?? layers[0];
    editor.change((now) => withSlab(now, layer?.label ?? "Slab", layer?.number ?? "1/0"));
    editor.chosen.value = slabs.length;
  };
  return (
    <>
      <div class="tech-columns" aria-hidden>
        <span class="tech-name">In µm</span>
        <span class="tech-height">Bottom</span>
        <span class="tech-height">Thick</span>
      </div>
      <ul class="tech-list" aria-label="Slabs, from the top">
        {fromTheTop(technology).map(([index, slab]) => {
          const layer = layerOf(layers, slab.layers);
          const color = slab.color ?? layer?.paint.fill ?? GREY;
          return (
            <Row
              key={index}
              {...{ editor, index, color, scaleUm }}
              name={slab.name || slab.layers}
              spanUm={[slab.bottomUm, topOf(slab)]}
              hidden={slab.hidden}
              hide={(hidden) => changeSlab(index, { hidden })}
              absent={!layer && leadingLayer(slab.layers) !== undefined}
            >
              <SlabForm {...{ editor, technology, index, slab, color }} />
            </Row>
          );
        })}
        {substrate && (
          <Row
            editor={editor}
            index={SUBSTRATE}
            name="Substrate"
            color={substrate.color}
            spanUm={[substrate.topUm - substrate.thicknessUm, substrate.topUm]}
            hidden={substrate.hidden}
            hide={(hidden) => changeSubstrate({ hidden })}
          >
            <SubstrateForm editor={editor} substrate={substrate} />
          </Row>
        )}
      </ul>
      <Button kind="quiet" class="tech-add" icon={Plus} onClick={add}>
        Add a slab
      </Button>
    </>
  );
}
