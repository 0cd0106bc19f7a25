import { computed } from "@preact/signals";
import { isCutAway, onLayer, onScreen } from "../canvas/drawing";
import type { Note, NoteFigure } from "../generated/review_pb";
import { colourOf } from "../presence/looks";
import { peopleOf } from "../presence/people";
import { boxAround, toScreen, type Point, type Rect } from "../view/camera";
import { boxToDbu, pointToDbu } from "../view/units";
import type { Overlay, Painting, Pointing } from "../workbench";
import { clustered, type Cluster } from "./clusters";
import { pinUmOf } from "./figures";
import { drawAnchor, drawCluster, drawPin, PIN_PX, type PinLook } from "./pin_drawing";
import type { Review } from "./review";
import { authorOf, hasChanged, isResolved } from "./threads";
import { grown, sideOf } from "../view/geometry";

const RESOLVED_COLOUR = "#a9b2c0";
const CLUSTER_REACH_PX = 40;
/** Clusters change only this often in a doubling of the scale. */
const STEPS_PER_OCTAVE = 2;
const FINGER_SLACK_PX = 9;
/** Pins that lie this close cannot usefully be parted by zooming. */
const TOGETHER_DBU = 4;

const placeUmOf = ({ figure }: Note): Point => (figure ? pinUmOf(figure) : { x: 0, y: 0 });

/** Numbered pins for the comments that pass the filter, gathered into counts where they would pile up. */
export class Pins implements Overlay {
  readonly order = 70;
  readonly inSpace = true;

  private readonly pinned = computed(() => ({
    notes: this.review.filter.comments.value.filter(({ topCell }) => topCell === this.review.topName),
    clustersByStep: new Map<number, Cluster<Note>[]>(),
  }));
  private targets: { rect: Rect; notes: Cluster<Note>["items"] }[] = [];

  constructor(private readonly review: Review) {}

  readonly paint = (painting: Painting): void => {
    const { review } = this;
    const { camera, dbuUm } = painting;
    const onGlass = (pointUm: Point, figure?: NoteFigure) =>
      toScreen(onLayer(painting, figure?.layer).camera, pointToDbu(pointUm, dbuUm));
    const pin = (note: Note, current: boolean) => {
      const look = { ...this.lookOf(note), current };
      if (note.figure) drawAnchor(painting, note.figure, look);
      const tipPx = onGlass(placeUmOf(note), note.figure);
      if (!onScreen(painting, tipPx, 2 * PIN_PX)) return;
      this.targets.push({ rect: drawPin(painting, tipPx, String(note.number || "…"), look), notes: [note] });
    };

    this.targets = [];
    const open = review.threadOpen.value ? review.current.value : undefined;
    if (review.marksShown.value) {
      for (const { at, items } of this.clustersAt(camera.dbuPerPx * dbuUm)) {
        const [first] = items;
        if (isCutAway(painting, boxToDbu(boxAround([at]), dbuUm))) continue;
        if (items.length === 1) {
          // A box can be in sight while its pin is not.
          const inSight =
            (first.figure?.xyUm.length ?? 0) > 2 || onScreen(painting, onGlass(at, first.figure), 2 * PIN_PX);
          if (first !== open && inSight) pin(first, false);
        } else if (onScreen(painting, onGlass(at), PIN_PX)) {
          this.targets.push({ rect: drawCluster(painting, onGlass(at), items.length), notes: items });
        }
      }
      if (open && open.topCell === review.topName) pin(open, true);
    }

    const draft = review.draft.value;
    if (!draft?.figure || draft.view?.topCell !== review.topName) return;
    const look = { colour: colourOf(peopleOf(review.bench).me.value?.person), current: true };
    drawAnchor(painting, draft.figure, look);
    drawPin(painting, onGlass(pinUmOf(draft.figure), draft.figure), "+", look);
  };

  readonly tap = ({ cssPx: { x, y }, kind }: Pointing): boolean => {
    const { review } = this;
    if (!["select", "comment"].includes(review.bench.tool.value)) return false;
    const within = (slackPx: number) =>
      this.targets.findLast(
        ({ rect }) =>
          Math.abs(x - rect.x - rect.width / 2) <= rect.width / 2 + slackPx &&
          Math.abs(y - rect.y - rect.height / 2) <= rect.height / 2 + slackPx,
      );
    const notes = (within(0) ?? (kind === "touch" ? within(FINGER_SLACK_PX) : undefined))?.notes;
    if (!notes) return false;
    const box = boxToDbu(boxAround(notes.map(placeUmOf)), review.dbuUm);
    const marginDbu = sideOf(box) / 2;
    if (marginDbu > TOGETHER_DBU) {
      review.bench.viewer.viewport.rig.showBox(grown(box, marginDbu));
    } else {
      review.openThread(notes[notes.findIndex(({ id }) => id === review.currentId.value) + 1] ?? notes[0]);
    }
    return true;
  };

  private clustersAt(umPerPx: number): Cluster<Note>[] {
    const { notes, clustersByStep } = this.pinned.value;
    const step = Math.ceil(Math.log2(umPerPx) * STEPS_PER_OCTAVE);
    const clusters =
      clustersByStep.get(step) ?? clustered(notes, placeUmOf, CLUSTER_REACH_PX * 2 ** (step / STEPS_PER_OCTAVE));
    clustersByStep.set(step, clusters);
    return clusters;
  }

  private lookOf(note: Note): PinLook {
    return {
      colour: pinColourOf(note),
      fromAnotherRevision: !!this.review.notes.ageOf(note.sha256),
      changed: hasChanged(note),
    };
  }
}

export const pinColourOf = (note: Note): string => (isResolved(note) ? RESOLVED_COLOUR : colourOf(authorOf(note)));
