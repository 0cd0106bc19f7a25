// Side A's pictures, for the swipe and the blink. They are held here and moved with the camera, as side B's are, so
// neither the divider nor a blink ever waits for the server.

import { computed, effect, signal, type ReadonlySignal } from "@preact/signals";
import { paced } from "../canvas/paced";
import { Comparing as Service } from "../generated/compare_pb";
import { place, type Footprint } from "../picture/placement";
import { fitted, overlaps, sameCamera, sameGrid, snapped, type Camera, type Size } from "../view/camera";
import { boxToDbu } from "../view/units";
import type { Comparing } from "./comparing";
import { decodeBitmap } from "../stream/images";

/** Bottom first: all of side A, coarsely; the view, quickly; and squares of the view without loss. */
const KINDS = ["backdrop", "frame", "square"] as const;

interface Question extends Footprint {
  readonly kind: (typeof KINDS)[number];
  /** `Viewer.shown`, which stands for the layers and their style. */
  readonly generation: number;
  /** The view that it was asked for. */
  readonly camera: Camera;
  readonly size: Size;
}

interface Held extends Question {
  readonly image: ImageBitmap;
}

const SQUARE_PX = 512;
const FRAME_PX = 800;
/** Of a frame's side, for the view to move into while the next one is on its way. */
const FRAME_MARGIN = 0.1;

const rectOf = ({ grid, width, height }: Footprint) => ({ x: grid.left, y: grid.top, width, height });

/** Those that cover the view, the most central first. */
function squaresOf(camera: Camera, { width, height }: Size): Footprint[] {
  const starts = (fromPx: number, lengthPx: number) => {
    const first = Math.floor(fromPx / SQUARE_PX);
    return Array.from(
      { length: Math.ceil((fromPx + lengthPx) / SQUARE_PX) - first },
      (_, n) => (first + n) * SQUARE_PX,
    );
  };
  const offCentre = ({ left, top }: Camera) =>
    Math.hypot(left - camera.left + (SQUARE_PX - width) / 2, top - camera.top + (SQUARE_PX - height) / 2);
  return starts(camera.top, height)
    .flatMap((top) => starts(camera.left, width).map((left) => ({ ...camera, left, top })))
    .sort((a, b) => offCentre(a) - offCentre(b))
    .map((grid) => ({ grid, width: SQUARE_PX, height: SQUARE_PX }));
}

function frameOf(camera: Camera, { width, height }: Size): Footprint {
  const coarser = Math.max(1, width / FRAME_PX, height / FRAME_PX);
  const start = (fromPx: number, lengthPx: number) => Math.floor((fromPx - FRAME_MARGIN * lengthPx) / coarser);
  const length = (lengthPx: number) => Math.ceil(((1 + 2 * FRAME_MARGIN) * lengthPx) / coarser) + 1;
  const corner = { left: start(camera.left, width), top: start(camera.top, height) };
  return {
    grid: { ...camera, dbuPerPx: camera.dbuPerPx * coarser, ...corner },
    width: length(width),
    height: length(height),
  };
}

export class OtherPictures {
  /** More is to come for the view as it is. */
  readonly pending: ReadonlySignal<boolean>;
  /** Why the last picture did not come, or empty. */
  readonly failure: ReadonlySignal<string>;
  readonly any = computed(() => this.held.value.length > 0);

  private readonly held = signal<readonly Held[]>([]);

  constructor(
    private readonly comparing: Comparing,
    needed: ReadonlySignal<boolean>,
  ) {
    const { calls } = comparing.bench.viewer;
    const compared = computed(() => !!comparing.result.value);
    effect(() => {
      if (!compared.value) this.keep([]);
    });
    const wanted = computed(() => (needed.value ? this.next() : undefined));
    this.failure = paced(calls, wanted, async (question, signal) => {
      const request = {
        grid: { ...question.grid, eye: undefined },
        rect: rectOf(question),
        quick: question.kind !== "square",
      };
      const { image, mediaType } = await calls.call(Service.method.drawOther, request, { signal });
      const bitmap = await decodeBitmap(image, mediaType);
      if (signal.aborted) bitmap.close();
      else this.add({ ...question, image: bitmap });
    }).failure;
    this.pending = computed(() => wanted.value !== undefined);
  }

  /** The context's units are device pixels. */
  draw(context: CanvasRenderingContext2D, camera: Camera, size: Size): void {
    for (const picture of this.held.value) {
      const placement = picture.grid.orientation === camera.orientation && place(picture, camera, size);
      if (!placement) continue;
      const [left, top, right, bottom] = placement.edgesPx;
      const [from, across, down] = placement.corners;
      const { image, width, height } = picture;
      const source = [
        from.x * width,
        from.y * height,
        (across.x - from.x) * width,
        (down.y - from.y) * height,
      ] as const;
      context.imageSmoothingEnabled = !placement.aligned;
      context.drawImage(image, ...source, left, top, right - left, bottom - top);
    }
  }

  private next(): Question | undefined {
    const { viewport, shown, resting, layout } = this.comparing.bench.viewer;
    const [camera, size, generation] = [snapped(viewport.camera.value), viewport.size.value, shown.value];
    const current = this.held.value.filter((held) => held.generation === generation);
    const has = (kind: Question["kind"], fits: (held: Held) => boolean) =>
      current.some((held) => held.kind === kind && fits(held));
    const common = { generation, camera, size };

    const square = squaresOf(camera, size).find(({ grid }) => !has("square", (held) => sameCamera(held.grid, grid)));
    if (square && !has("frame", (held) => sameCamera(held.camera, camera) && held.size === size)) {
      return { ...common, ...frameOf(camera, size), kind: "frame" };
    }
    if (square && resting.value) return { ...common, ...square, kind: "square" };
    const bounds = this.comparing.result.value?.boundsA;
    if (!bounds || has("backdrop", ({ grid }) => grid.orientation === camera.orientation)) return undefined;
    const whole = { width: FRAME_PX, height: FRAME_PX };
    const grid = snapped(fitted(boxToDbu(bounds, layout.value?.info.dbuUm ?? 1), whole, camera.orientation));
    return { ...common, ...whole, grid, kind: "backdrop" };
  }

  private add(picture: Held): void {
    const { kind, generation, camera, size } = picture;
    const inView = (held: Held) =>
      sameGrid(held.grid, camera) && overlaps(rectOf(held), rectOf({ grid: camera, ...size }));
    const stays = (held: Held) =>
      held.generation === generation && (held.kind === "square" ? inView(held) : held.kind !== kind);
    const rank = (held: Held) => KINDS.indexOf(held.kind);
    this.keep([...this.held.peek().filter(stays), picture].sort((a, b) => rank(a) - rank(b)));
  }

  private keep(pictures: readonly Held[]): void {
    for (const held of this.held.peek()) if (!pictures.includes(held)) held.image.close();
    this.held.value = pictures;
  }
}
