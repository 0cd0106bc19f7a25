import { Check } from "lucide-preact";
import { Hierarchy, SearchKind } from "../generated/query_pb";
import type { Layer } from "../model/entries";
import type { LayerTree } from "../model/layer_tree";
import type { Calls } from "../net/calls";
import { Button, counted, SearchField, shortened, useLatest } from "../ui/kit";

const MAX_SUGGESTIONS = 6;

interface CellProps {
  readonly calls: Calls;
  readonly cell: string;
  readonly onChange: (cell: string) => void;
}

export function CellChoice({ calls, cell, onChange }: CellProps) {
  const request = { text: cell, kinds: [SearchKind.CELL], limit: MAX_SUGGESTIONS };
  const search = useLatest(
    calls,
    (signal) => (cell.trim() ? calls.call(Hierarchy.method.search, request, { signal }) : undefined),
    [cell],
  );
  const names = search.answer.value?.results.map(({ cellName }) => cellName);
  const others = names?.filter((name) => name !== cell) ?? [];
  return (
    <div class="share-choice">
      <SearchField label="Cell to share" placeholder="Type a cell’s name" value={cell} onInput={onChange} />
      {names?.length === 0 && <p class="muted">No cell has such a name.</p>}
      {others.length > 0 && (
        <div class="share-chips" role="group" aria-label="Cells of a like name">
          {others.map((name) => (
            <Button key={name} onClick={() => onChange(name)}>
              <span class="clip">{shortened(name)}</span>
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

interface LayerProps {
  readonly tree: LayerTree;
  readonly chosen: readonly Layer[];
  readonly onChange: (chosen: readonly Layer[]) => void;
}

export function LayerChoice({ tree, chosen, onChange }: LayerProps) {
  const all = [...tree.looks.layers.value].sort(
    (a, b) => a.paint.layer - b.paint.layer || a.paint.datatype - b.paint.datatype,
  );
  const numbers = new Set(chosen.map(({ number }) => number));
  const toggle = (layer: Layer) =>
    onChange(numbers.has(layer.number) ? chosen.filter(({ number }) => number !== layer.number) : [...chosen, layer]);
  return (
    <div class="share-choice">
      <div class="share-tally">
        <span class="muted">
          {chosen.length} of {counted(all.length, "layer")}
        </span>
        <Button kind="quiet" onClick={() => onChange(all.filter((layer) => tree.isShown(layer)))}>
          Those shown
        </Button>
        <Button kind="quiet" onClick={() => onChange([])}>
          None
        </Button>
      </div>
      <div class="share-layers" role="group" aria-label="Layers to share">
        {all.map((layer) => (
          <button key={layer.key} type="button" aria-pressed={numbers.has(layer.number)} onClick={() => toggle(layer)}>
            <span class="share-dot" style={{ background: tree.cssColor(layer) }} />
            <span class="clip">{shortened(layer.label)}</span>
            {layer.label !== layer.number && <span class="muted number">{layer.number}</span>}
            <Check />
          </button>
        ))}
      </div>
    </div>
  );
}
