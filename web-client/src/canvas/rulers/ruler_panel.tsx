import { List, Ruler as RulerIcon, ScanSearch, Trash2, X } from "lucide-preact";
import type { Ruler } from "../../generated/ruler_pb";
import { Button, CopyButton, EmptyState, Facts, IconButton } from "../../ui/kit";
import { boxAround, middleOf } from "../../view/camera";
import type { Viewer } from "../../viewer";
import type { Workbench } from "../../workbench";
import { rulerActions } from "../actions";
import { ActionButtons, Card } from "../card";
import { formatPoint } from "../inspect/shape_facts";
import { dbuUmOf, layerName } from "../../on_show";
import { showWithRoom } from "../zoom_box";
import { pointsOf, readingsOf, rulerText } from "./ruler";
import type { RulerStore } from "./ruler_store";

interface Props {
  readonly bench: Workbench;
  readonly store: RulerStore;
}

/** Such as "Gap · met1 68/20" or "dx 1.000 · dy 0.250". */
function describe(viewer: Viewer, ruler: Ruler): string {
  const [{ name }, ...more] = readingsOf(ruler, dbuUmOf(viewer));
  const legs = more.filter((reading) => /^d[xy]$/.test(reading.name)).map((leg) => `${leg.name} ${leg.value}`);
  return [name, ...(ruler.layer ? [layerName(viewer, ruler.layer)] : legs)].join(" · ");
}

function Summary({ viewer, ruler }: { viewer: Viewer; ruler: Ruler }) {
  return (
    <span class="canvas-summary">
      <strong class="ruler-reading number clip">{rulerText(ruler, dbuUmOf(viewer))}</strong>
      <span class="muted number clip">{describe(viewer, ruler)}</span>
    </span>
  );
}

function RulerButtons({ store, ruler }: { store: RulerStore; ruler: Ruler }) {
  const remove = () => store.remove(ruler);
  return (
    <>
      <ActionButtons actions={rulerActions} args={[ruler, remove]} />
      <IconButton icon={Trash2} command={{ label: "Delete this ruler", run: remove }} />
    </>
  );
}

function RulerRow({ bench: { viewer }, store, ruler }: Props & { ruler: Ruler }) {
  const open = store.chosen.value === ruler;
  const dbuUm = dbuUmOf(viewer);
  const points = pointsOf(ruler, dbuUm);
  const show = { label: "Zoom to this ruler", run: () => showWithRoom(viewer.viewport.rig, boxAround(points)) };
  const readings = readingsOf(ruler, dbuUm).map(({ name, value, unit }) => [name, value + unit, value] as const);
  const places = points.map((point, at) => [`Point ${at + 1}`, formatPoint(point, dbuUm)] as const);
  return (
    <li class="ruler-row" data-open={open}>
      <div class="canvas-line">
        <button type="button" aria-expanded={open} onClick={() => (store.chosen.value = open ? undefined : ruler)}>
          <Summary viewer={viewer} ruler={ruler} />
        </button>
        <IconButton icon={ScanSearch} command={show} />
        <RulerButtons store={store} ruler={ruler} />
      </div>
      {open && <Facts rows={[...readings, ...places]} />}
    </li>
  );
}

export function RulerPanel({ bench, store }: Props) {
  const rulers = store.rulers.value;
  if (!rulers.length) {
    return (
      <EmptyState icon={RulerIcon} title="No rulers on this cell">
        <p>Measure lengths, widths, gaps, radii and angles, exact to the file's grid.</p>
        <Button icon={RulerIcon} onClick={() => (bench.tool.value = "ruler")}>
          Measure
        </Button>
      </EmptyState>
    );
  }
  return (
    <ul class="ruler-list scroll" aria-label="Rulers, newest first">
      {rulers.map((ruler, at) => <RulerRow key={at} bench={bench} store={store} ruler={ruler} />).reverse()}
    </ul>
  );
}

/** For pasting into a spreadsheet. It holds no text from the file. */
export function rulerTable(rulers: readonly Ruler[], dbuUm: number): string {
  const rows = rulers.map((ruler) => {
    const [{ name, value, unit }, ...more] = readingsOf(ruler, dbuUm);
    const legs = ["dx", "dy"].map((leg) => more.find((reading) => reading.name === leg)?.value ?? "");
    const places = pointsOf(ruler, dbuUm).flatMap((point) => formatPoint(point, dbuUm).split(", "));
    return [name, value, unit.trim(), ...legs, ...places];
  });
  return [["Kind", "Value", "Unit", "dx", "dy", "x1", "y1", "x2", "y2"], ...rows]
    .map((row) => row.join("\t"))
    .join("\n");
}

export function RulerCard({ bench, store }: Props) {
  const { viewer, tool, panel } = bench;
  const ruler = store.chosen.value;
  if (!ruler || tool.value !== "select" || panel.value === "rulers") return null;
  const dbuUm = dbuUmOf(viewer);
  return (
    <Card viewer={viewer} label="Selected ruler" aboutDbu={middleOf(boxAround(pointsOf(ruler, dbuUm)))}>
      <div class="canvas-line">
        <Summary viewer={viewer} ruler={ruler} />
        <IconButton icon={X} command={{ label: "Close", run: () => (store.chosen.value = undefined) }} />
      </div>
      <div class="canvas-line buttons">
        <Button kind="quiet" icon={List} onClick={() => (panel.value = "rulers")}>
          Details
        </Button>
        <CopyButton text={readingsOf(ruler, dbuUm)[0].value} label="Copy the reading" />
        <RulerButtons store={store} ruler={ruler} />
      </div>
    </Card>
  );
}
