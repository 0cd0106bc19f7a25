import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import { MirroredLayersSchema } from "../generated/style_pb";
import { LayerSetSchema } from "../generated/view_pb";
import type { Mirrored, ViewPart } from "../workbench";
import { layerNumber } from "../model/entries";
import type { LayerTree } from "../model/layer_tree";
import { borrowedStyling, UNSTYLED } from "../model/looks";
import { pictureTheme, type Theme } from "../model/theme";

// What other people get of the layers: the visible ones in a view, and their looks while following.

const MAX_MIRRORED_BYTES = 16_000;
const MAX_NAMED = 5;

/** The leader's, while following. */
export const borrowedTheme = signal<Theme | undefined>(undefined);

/** "By default" means the server's default, since a link's reader may not have the same .lyp loaded. */
export function visibleLayersPart(tree: () => LayerTree | undefined): ViewPart {
  return {
    capture: (view) => {
      const layers = tree();
      if (!layers) return;
      const visible = layers.visible.value;
      if (layers.rows.every((row, index) => !row.paint || row.visible === visible[index])) return;
      const ids = layers.rows.flatMap(({ paint }, index) =>
        paint && visible[index] ? [{ layer: paint.layer, datatype: paint.datatype }] : [],
      );
      view.visible = create(LayerSetSchema, { layers: ids });
    },
    restore: ({ visible }) => {
      const layers = tree();
      if (!layers) return [];
      const ids = visible?.layers ?? [];
      const lacking = ids.filter(({ layer, datatype }) => !layers.byNumber(layer, datatype)).map(layerNumber);
      const numbers = new Set(ids.map(layerNumber));
      const byDefault = !visible || (lacking.length > 0 && lacking.length === ids.length);
      layers.showOnly(({ row, number }) => (byDefault ? layers.isServedOn(row) : numbers.has(number)));
      if (!lacking.length) return [];
      const more = lacking.length > MAX_NAMED ? ` or ${lacking.length - MAX_NAMED} more` : "";
      return [`This layout has no layer ${lacking.slice(0, MAX_NAMED).join(", ")}${more}.`];
    },
  };
}

function parsed(state: Uint8Array) {
  try {
    return fromBinary(MirroredLayersSchema, state);
  } catch {
    return undefined;
  }
}

/** A styling that is too large to send is left out. */
export function mirroredLooks(tree: () => LayerTree | undefined): Mirrored {
  const styling = computed(() => tree()?.looks.styling.value);
  let mirrored: string | undefined;
  return {
    id: "layers",
    own: computed(() => {
      const light = pictureTheme.value === "light";
      const whole = toBinary(MirroredLayersSchema, create(MirroredLayersSchema, { light, styling: styling.value }));
      if (whole.length <= MAX_MIRRORED_BYTES) return whole;
      return toBinary(MirroredLayersSchema, create(MirroredLayersSchema, { light }));
    }),
    mirror: (state) => {
      // The same state again must not ask for a new picture.
      if (state?.join() === mirrored) return;
      mirrored = state?.join();
      const leader = state && state.length <= MAX_MIRRORED_BYTES ? parsed(state) : undefined;
      batch(() => {
        borrowedTheme.value = leader && (leader.light ? "light" : "dark");
        borrowedStyling.value = leader && (leader.styling ?? UNSTYLED);
      });
    },
  };
}
