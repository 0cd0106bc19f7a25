import { batch, computed, effect, signal } from "@preact/signals";
import { INKS, strokeWithHalo } from "../canvas/drawing";
import { labelsWithheld } from "../canvas/labels/add_labels";
import { drawTag } from "../canvas/tags";
import { Comparison_Mode as Mode } from "../generated/view_pb";
import { hexOf } from "../model/theme";
import type { Mirrored, Overlay, Painting } from "../workbench";
import type { Comparing } from "./comparing";
import { OtherPictures } from "./other_pictures";

/** Each side's turn. Well under the three flashes a second that can bring on a seizure. */
const BLINK_MS = 550;
const SPLIT_STEPS = 255;
const TAG_GAP_PX = 28;

/** The swipe and the blink: side A, drawn over a part of the canvas or over all of it. */
export class SideBySide implements Overlay {
  readonly order = -1;

  /** The divider's place, as a part of the canvas's width. A is on its left. */
  readonly split = signal(0.5);
  readonly blinking = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  readonly showsA = signal(false);
  readonly active = computed(() => !!this.comparing.result.value && this.comparing.mode.value !== Mode.DIFFERENCES);
  readonly pictures: OtherPictures;

  constructor(readonly comparing: Comparing) {
    this.pictures = new OtherPictures(comparing, this.active);
    this.active.subscribe((active) => (labelsWithheld.value = active));
    effect(() => {
      if (!this.isIn(Mode.BLINK) || !this.blinking.value || !this.pictures.any.value) return undefined;
      const timer = setInterval(() => (this.showsA.value = !this.showsA.value), BLINK_MS);
      return () => clearInterval(timer);
    });
  }

  isIn(mode: Mode): boolean {
    return this.active.value && this.comparing.mode.value === mode;
  }

  /** Shows the other side, and stays there. */
  flip(): void {
    batch(() => {
      this.showsA.value = !(this.isIn(Mode.BLINK) && this.showsA.value);
      this.blinking.value = false;
      this.comparing.chosenMode.value = Mode.BLINK;
    });
  }

  readonly pending = (): boolean => this.pictures.pending.value;

  readonly paint = (painting: Painting): void => {
    if (!this.active.value || !this.pictures.any.value) return;
    const { context, size, theme } = painting;
    const { viewport } = this.comparing.bench.viewer;
    const swiping = this.isIn(Mode.SWIPE);
    const part = swiping ? this.split.value : Number(this.showsA.value);
    const sizePx = { ...viewport.size.value, width: Math.round(part * viewport.size.value.width) };
    context.save();
    context.resetTransform();
    context.fillStyle = hexOf(viewport.background);
    context.fillRect(0, 0, sizePx.width, sizePx.height);
    if (sizePx.width) this.pictures.draw(context, viewport.camera.value, sizePx);
    context.restore();
    if (!swiping) return;

    // Here and not in the handle, so that an exported picture says which side is which.
    const [x, y] = [part * size.width, size.height / 2];
    strokeWithHalo(painting, new Path2D(`M${x} 0V${size.height}`), INKS[theme].text, 1.5);
    drawTag(painting, "A", { x: x - TAG_GAP_PX, y }, { color: INKS[theme].text, anchor: { x: 1, y: 0.5 } });
    drawTag(painting, "B", { x: x + TAG_GAP_PX, y }, { color: INKS[theme].text, anchor: { x: 0, y: 0.5 } });
  };

  /** `shares` rises when the leader shares a side, so that followers are told of the view anew. */
  mirrored(shares: () => number): Mirrored {
    const own = computed(() => {
      const still = this.blinking.value ? 0 : 1 + Number(this.showsA.value);
      return Uint8Array.of(Math.round(this.split.value * SPLIT_STEPS), still, shares());
    });
    const mirror = ([split, still]: Uint8Array = new Uint8Array()) => {
      if (split === undefined) return;
      this.split.value = split / SPLIT_STEPS;
      this.blinking.value = !still;
      if (still) this.showsA.value = still === 2;
    };
    return { id: "compare", own, mirror };
  }
}
