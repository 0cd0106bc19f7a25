import { batch, computed, signal } from "@preact/signals";
import type { StackHeights } from "../generated/space_pb";
import { CanvasCompositor } from "./canvas_compositor";
import type { Compositor, Picture } from "./compositor";
import { GlCompositor } from "./gl_compositor";
import { PictureStack } from "./picture_stack";
import { sameCamera, type Camera, type Point, type Size } from "../view/camera";
import { CameraRig } from "../view/camera_rig";
import { watchCanvasSize } from "../view/canvas_size";
import { heightsOf } from "../view/heights";
import type { Pose } from "../view/stance";

export interface ViewportEvents {
  /** The rig has changed, or is about to. May come many times a refresh. */
  onStir(): void;
  /** Once a refresh in which anything changed, after drawing. */
  onDrawn(): void;
  /** The browser dropped every picture. */
  onPicturesLost(): void;
}

/** The canvas, its camera and its pictures. Draws once a display refresh while any of them changes, and else never. */
export class Viewport {
  readonly canvas: HTMLCanvasElement;
  readonly rig = new CameraRig(() => {
    this.pose.value = this.rig.destinationPose;
    this.events.onStir();
    this.redraw();
  });
  /** The rig's `destinationPose`. */
  readonly pose = signal<Pose | undefined>(undefined);
  /** Whether the view is in 3D, or on its way there. */
  readonly inSpace = computed(() => this.pose.value !== undefined);
  /** Of the layers on show. */
  readonly stack = signal<StackHeights | undefined>(undefined);
  readonly pictures: PictureStack;
  /** As last drawn. */
  readonly camera = signal(this.rig.camera);
  /** The same in 2D. In 3D, what the view would be from straight above. */
  readonly plan = signal(this.rig.plan);
  /** As last drawn. Absent in 2D. */
  readonly heights = computed(() => {
    const staging = this.camera.value.eye?.staging;
    return staging && heightsOf(this.stack.value, staging);
  });
  /** In device pixels. */
  readonly size = signal(this.rig.size);
  /** Device pixels in a CSS pixel. */
  readonly density = signal(devicePixelRatio);
  readonly cursorPx = signal<Point | undefined>(undefined);
  /** The coarse picture of the whole top cell, as last drawn. */
  readonly wholeChip = signal<Picture | undefined>(undefined);
  /** 0xRRGGBB. */
  background = 0x0b0e14;

  private readonly compositor: Compositor;
  private request: number | undefined;
  private sized = false;
  private stale = false;
  private readonly refreshListeners = new Set<() => void>();

  constructor(private readonly events: ViewportEvents) {
    const onRestored = () => {
      this.pictures.forget();
      events.onPicturesLost();
    };
    this.compositor = GlCompositor.create(onRestored) ?? new CanvasCompositor();
    this.canvas = this.compositor.canvas;
    this.pictures = new PictureStack(this.compositor, () => this.redraw());
    this.canvas.addEventListener("webglcontextlost", () => events.onStir());
    this.rig.spanOf = (staging) => heightsOf(this.stack.peek(), staging);

    const calm = matchMedia("(prefers-reduced-motion: reduce)");
    const followCalm = () => (this.rig.animated = !calm.matches);
    calm.addEventListener("change", followCalm);
    followCalm();

    watchCanvasSize(this.canvas, (sizePx, density) => {
      this.sized = true;
      this.rig.coveredPx = parseFloat(getComputedStyle(this.canvas).scrollMarginTop) * density;
      this.rig.resize(sizePx, density / this.density.value);
      batch(() => {
        this.density.value = density;
        this.size.value = sizePx; // Whoever fits the view to it does so before the server hears of a camera.
      });
      // This refresh's callbacks have run, and waiting for the next would show the old picture stretched.
      this.refresh();
    });
  }

  /** Whether pictures can reach the screen. */
  get usable(): boolean {
    return this.sized && !this.compositor.lost;
  }

  /** `listener` is called in each refresh, after the picture, so what it draws reaches the glass together with that. */
  onRefresh(listener: () => void): void {
    this.refreshListeners.add(listener);
  }

  /** The pixels of `pictures`, by default those on show, under any camera. */
  read(camera: Camera, size: Size, pictures = this.pictures.visible(this.camera.peek())): ImageData | undefined {
    return this.usable ? this.compositor.read(pictures, camera, size, this.background) : undefined;
  }

  redraw(): void {
    this.stale = true;
    this.wake();
  }

  /** Asks for a refresh, in which the picture may stay as it is. */
  wake(): void {
    this.request ??= requestAnimationFrame((nowMs) => {
      this.request = undefined;
      this.refresh(nowMs);
    });
  }

  private refresh(nowMs?: number): void {
    if (this.stale) {
      this.stale = false;
      if (nowMs !== undefined) this.rig.advance(nowMs);
      else this.redraw(); // The rig has yet to learn that it rests.
      this.draw();
    }
    for (const listener of this.refreshListeners) listener();
  }

  private draw(): void {
    const { camera, plan, size } = this.rig;
    if (this.canvas.width !== size.width) this.canvas.width = size.width;
    if (this.canvas.height !== size.height) this.canvas.height = size.height;
    this.compositor.draw(this.pictures.visible(camera), camera, size, this.background);
    batch(() => {
      const before = this.camera.peek();
      if (!sameCamera(camera, before) || camera.level !== before.level) this.camera.value = camera;
      if (!sameCamera(plan, this.plan.peek())) this.plan.value = plan;
      this.wholeChip.value = this.pictures.wholeChip;
      this.events.onDrawn();
    });
  }
}
