import { create } from "@bufbuild/protobuf";
import { useSignal } from "@preact/signals";
import { dbuUmOf } from "../on_show";
import { ComparisonSchema, type Comparison } from "../generated/view_pb";
import { layerNumber } from "../model/entries";
import { messageOf } from "../format";
import { Button, Labelled, Select, shortened, TextField, type Choice } from "../ui/kit";
import { boxToUm } from "../view/units";
import type { Comparing } from "./comparing";
import { readLayers, readOffset, readTolerance } from "./typed_settings";

type Area = "all" | "a" | "box" | "view";

export function openSettings(comparing: Comparing, from: Comparison | undefined): void {
  if (from)
    comparing.bench.dialog.value = { title: "Comparison settings", Body: () => <Form {...{ comparing, from }} /> };
}

function Form({ comparing, from }: { comparing: Comparing; from: Comparison }) {
  const { bench } = comparing;
  const { viewer } = bench;
  const layout = viewer.layout.value;
  const typed = useSignal({
    topA: from.topA,
    topB: layout?.top?.name ?? "",
    offset: from.offset?.x || from.offset?.y ? `${from.offset.x}, ${from.offset.y}` : "",
    layers: from.layers.map(layerNumber).join(", "),
    tolerance: from.toleranceUm ? String(from.toleranceUm) : "",
  });
  const area = useSignal<Area>(from.within ? "box" : from.withinA ? "a" : "all");
  const problem = useSignal("");
  const known = layout?.layers.looks.layers.value ?? [];

  const apply = async () => {
    const { topA, topB, offset, layers, tolerance } = typed.value;
    const view = boxToUm(viewer.viewport.rig.boxDbu, dbuUmOf(viewer));
    const comparison = create(ComparisonSchema, {
      other: from.other,
      topA: topA.trim(),
      topB: topB.trim(),
      offset: readOffset(offset, dbuUmOf(viewer)),
      layers: readLayers(layers, known),
      toleranceUm: readTolerance(tolerance),
      withinA: area.value === "a",
      within: area.value === "view" ? view : area.value === "box" ? from.within : undefined,
    });
    if (comparison.other === "self" && !comparison.topA) throw new Error("Name the cell to compare with, as side A.");
    const before = viewer.subject.value.topCell;
    await viewer.choose({ topCell: comparison.topB });
    if (comparison.topB && viewer.subject.value.topCell !== comparison.topB) {
      await viewer.choose({ topCell: before });
      throw new Error(`This layout has no cell “${shortened(comparison.topB)}”.`);
    }
    comparing.compare(comparison);
    bench.dialog.value = undefined;
  };
  const submit = () => void apply().catch((error: unknown) => (problem.value = messageOf(error)));
  const set = (name: keyof typeof typed.value, text: string) => (typed.value = { ...typed.value, [name]: text });
  const field = (name: keyof typeof typed.value, label: string, placeholder: string) => (
    <Labelled label={label}>
      <TextField
        {...{ label, placeholder }}
        value={typed.value[name]}
        onInput={(text) => set(name, text)}
        onEnter={submit}
      />
    </Labelled>
  );
  const areas: Choice<Area>[] = [
    { value: "all", label: "Everywhere" },
    { value: "a", label: "Only where A lies" },
    { value: "view", label: "Only what is in view" },
    ...(from.within ? [{ value: "box" as const, label: "The same area as before" }] : []),
  ];
  const shown = known.filter((layer) => layout?.layers.isShown(layer)).map(({ number }) => number);
  return (
    <div class="compare-form">
      <div class="compare-fields">
        {field("topA", "Top cell of A", from.other === "self" ? "A cell’s name" : "The one that corresponds")}
        {field("topB", "Top cell of B", "The layout’s own")}
        {field("offset", "A’s origin in B, µm", "0, 0")}
        <Labelled label="Area">
          <Select label="Area" value={area.value} options={areas} onChange={(to) => (area.value = to)} />
        </Labelled>
      </div>
      <p class="muted">
        For a block against its copy in a chip, name the copy’s cell as B. If it was flattened, give its origin and
        compare only where A lies.
      </p>
      <div class="compare-layers">
        {field("layers", "Layers", "All, or such as met1, 68/20")}
        <Button onClick={() => set("layers", shown.join(", "))}>Those shown</Button>
      </div>
      {field("tolerance", "Ignore slivers up to, µm", "0")}
      {problem.value && (
        <p class="compare-problem" role="alert">
          {problem.value}
        </p>
      )}
      <div class="dialog-actions">
        <Button onClick={() => (bench.dialog.value = undefined)}>Cancel</Button>
        <Button kind="primary" onClick={submit}>
          Compare
        </Button>
      </div>
    </div>
  );
}
