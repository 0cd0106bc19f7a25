import { create } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { Eraser, MoveUpRight, PenLine, Redo2, Undo2, Users } from "lucide-preact";
import { lastHistory, rulerActions } from "../canvas/actions";
import { distance, heading, plus } from "../view/geometry";
import { rulerText } from "../canvas/rulers/ruler";
import { NoteFigure_Kind, NoteFigureSchema, type Note, type NoteFigure } from "../generated/review_pb";
import { colourOf } from "../presence/looks";
import { peopleOf } from "../presence/people";
import { remembered } from "../storage";
import { IconButton, PopoverButton, Segmented, type Choice } from "../ui/kit";
import type { Command, Drag, Pointing } from "../workbench";
import { drawFigure, passesNear } from "./drawings";
import { makeFigure } from "./figures";
import { MAX_FIGURE_POINTS } from "./limits";
import type { Review } from "./review";
import { Sketchbook } from "./sketchbook";

type Nib = "pen" | "arrow" | "eraser";

const NIBS: Choice<Nib>[] = [
  { value: "pen", label: "Pen", icon: PenLine },
  { value: "arrow", label: "Arrow", icon: MoveUpRight },
  { value: "eraser", label: "Eraser", icon: Eraser },
];
const INKS = { Red: 0xff5c5c, Yellow: 0xffd54a, Green: 0x4fe08b, Blue: 0x5cb8ff, White: 0xffffff };
/** A stroke keeps no points nearer than this. */
const STEP_PX = 2;
const MAX_ERASER_STEPS = 200;
/** A tap leaves a stroke this long, which is just enough to be drawn. */
const DOT_PX = 3.5;
/** A hand that writes lifts for less than this. */
const PAUSE_MS = 1500;

/** Pen strokes, arrows and shared rulers, which everybody in the room sees. */
export class SketchTool {
  private readonly book: Sketchbook;
  private readonly nib = signal<Nib>("pen");
  private readonly ink = remembered("sketch-ink.1", INKS.Red);
  /** Under the pointer, and not yet shared. */
  private readonly wet = signal<NoteFigure | undefined>(undefined);
  private readonly rubbedOut = signal<readonly Note[]>([]);
  private readonly writing = signal(false);
  private pause: ReturnType<typeof setTimeout> | undefined;
  /** Once a pen has drawn, fingers move the view, unless they are "welcome" to draw too. */
  private fingers: "alone" | "beside a pen" | "told" | "welcome" = "alone";
  private readonly drawings = computed(() =>
    this.review.notes.drawings.value.filter(({ topCell }) => topCell === this.review.topName),
  );

  constructor(private readonly review: Review) {
    const { bench } = review;
    const book = (this.book = new Sketchbook(review));
    const undo: Command = {
      label: "Undo the drawing",
      group: "Review",
      keys: ["Ctrl+z"],
      icon: Undo2,
      enabled: () =>
        book.isInSight(book.done.value) && (bench.tool.value === "sketch" || lastHistory.value === "drawings"),
      run: () => book.undo(),
    };
    const redo: Command = {
      label: "Redo the drawing",
      group: "Review",
      keys: ["Ctrl+Z", "Ctrl+y"],
      icon: Redo2,
      enabled: () => book.isInSight(book.undone.value),
      run: () => book.redo(),
    };
    bench.commands.push(undo, redo);
    bench.handiwork.push(() => this.writing.value || this.wet.value !== undefined || this.rubbedOut.value.length > 0);

    bench.tools.push({
      id: "sketch",
      label: "Sketch",
      icon: PenLine,
      keys: ["p"],
      available: review.mayWrite,
      Options: () => (
        <>
          <Segmented
            label="Draw with"
            value={this.nib.value}
            options={NIBS}
            onChange={(nib) => (this.nib.value = nib)}
          />
          <this.InkChoice />
          <IconButton command={undo} />
          <IconButton command={redo} />
        </>
      ),
      tap: (at) => {
        if (!this.takes(at)) return;
        if (this.nib.value === "eraser") this.rub(at).end(at);
        else if (this.nib.value === "pen" && at.kind === "pen") this.dot(at);
      },
      drag: (from) => {
        if (this.takes(from)) return this.nib.value === "eraser" ? this.rub(from) : this.draw(from);
        if (this.fingers === "beside a pen") {
          this.fingers = "told";
          const run = () => (this.fingers = "welcome");
          bench.say("The pen draws, and a finger moves the view.", { label: "Draw with fingers too", run });
        }
        return undefined;
      },
    });

    bench.overlays.push({
      order: 50,
      paint: (painting) => {
        const rubbedOut = new Set(this.rubbedOut.value);
        for (const note of review.marksShown.value ? this.drawings.value : []) {
          if (note.figure && !rubbedOut.has(note)) drawFigure(painting, note.figure);
        }
        if (this.wet.value) drawFigure(painting, this.wet.value);
      },
    });

    rulerActions.push({
      label: "Share this ruler",
      icon: Users,
      available: review.mayWrite,
      run: (ruler, remove) => {
        const color = peopleOf(bench).me.value?.person?.colour;
        const figure = { kind: NoteFigure_Kind.RULER, rulerKind: ruler.kind, xyUm: ruler.xyUm, color };
        book.add(create(NoteFigureSchema, figure), rulerText(ruler, review.dbuUm));
        remove();
        bench.say("Everybody now sees this ruler. The sketch tool's eraser removes it.");
      },
    });
  }

  private readonly InkChoice = () => {
    const swatch = (colour: number) => <span class="review-ink" style={{ background: colourOf({ colour }) }} />;
    return (
      <PopoverButton label="Ink colour" face={swatch(this.ink.value)} bodyClass="review-inks">
        {(close) =>
          Object.entries(INKS).map(([label, colour]) => {
            const run = () => {
              this.ink.value = colour;
              close();
            };
            return (
              <IconButton key={label} command={{ label, run }} pressed={colour === this.ink.value}>
                {swatch(colour)}
              </IconButton>
            );
          })
        }
      </PopoverButton>
    );
  };

  private takes({ kind }: Pointing): boolean {
    if (kind === "pen" && this.fingers === "alone") this.fingers = "beside a pen";
    return kind !== "touch" || this.fingers === "alone" || this.fingers === "welcome";
  }

  private share(figure: NoteFigure): void {
    this.writing.value = true;
    clearTimeout(this.pause);
    this.pause = setTimeout(() => (this.writing.value = false), PAUSE_MS);
    this.book.add(figure);
  }

  /** Handwriting needs its decimal points. */
  private dot({ dbu }: Pointing): void {
    const { camera, density } = this.review.bench.viewer.viewport;
    const halfDbu = (DOT_PX / 2) * camera.value.dbuPerPx * density.value;
    const ends = [-halfDbu, halfDbu].map((offset) => ({ x: dbu.x + offset, y: dbu.y }));
    this.share(makeFigure(NoteFigure_Kind.STROKE, ends, this.review.dbuUm, { color: this.ink.value }));
  }

  private draw(from: Pointing): Drag {
    const kind = this.nib.value === "arrow" ? NoteFigure_Kind.ARROW : NoteFigure_Kind.STROKE;
    let points = [from.dbu];
    let last = from;
    const share = () => {
      if (this.wet.value) this.share(this.wet.value);
      this.wet.value = undefined;
    };
    const move = (to: Pointing) => {
      if (distance(last.cssPx, to.cssPx) < STEP_PX) return;
      if (points.length === MAX_FIGURE_POINTS) {
        share();
        points = [last.dbu];
      }
      points = [...(kind === NoteFigure_Kind.ARROW ? [from.dbu] : points), to.dbu];
      last = to;
      this.wet.value = makeFigure(kind, points, this.review.dbuUm, { color: this.ink.value });
    };
    const end = (at: Pointing) => {
      move(at);
      share();
    };
    return { move, end, cancel: () => (this.wet.value = undefined) };
  }

  private rub(from: Pointing): Drag {
    const { notes, bench, dbuUm, marksShown } = this.review;
    let last = from.dbu;
    let forbidden = false;
    const move = ({ dbu, reachDbu }: Pointing) => {
      // A quick hand leaves gaps between its samples.
      const [start, length] = [last, distance(last, dbu)];
      const steps = Math.min(Math.ceil(length / reachDbu), MAX_ERASER_STEPS) || 1;
      const trail = Array.from({ length: steps + 1 }, (_, at) =>
        plus(start, heading(start, dbu), (length * at) / steps),
      );
      const touched = (marksShown.value ? this.drawings.value : []).filter(
        ({ figure }) => figure && trail.some((point) => passesNear(figure, point, reachDbu, dbuUm)),
      );
      forbidden ||= touched.some((note) => !notes.mayRemove(note));
      this.rubbedOut.value = [
        ...new Set([...this.rubbedOut.value, ...touched.filter((note) => notes.mayRemove(note))]),
      ];
      last = dbu;
    };
    const cancel = () => (this.rubbedOut.value = []);
    const end = (at: Pointing) => {
      move(at);
      this.book.erase(this.rubbedOut.value);
      cancel();
      if (forbidden) bench.say("Only its author or the layout's owner can erase a drawing.");
    };
    return { move, end, cancel };
  }
}
