import { computed } from "@preact/signals";
import { paced } from "./paced";
import { Space } from "../generated/space_pb";
import type { LayerId } from "../generated/view_pb";
import { cameraMessage } from "../stream/camera_matrices";
import { toLayout, toScreen, type Camera, type Point, type Spot } from "../view/camera";
import type { Xyz } from "../view/eye";
import type { Viewer } from "../viewer";
import { oneForEach } from "../one_for_each";

/** What a pixel shows in 3D. The die itself has no layer. */
export interface Hit extends Xyz {
  readonly layer?: LayerId | undefined;
}

/** A hit stands for the pixels this near to it. */
const NEAR_CSS_PX = 6;

/** Asks the server what pixels show, and keeps asking about the one under a resting pointer. Pixels are the device's. */
export class Probe {
  private readonly hovered;

  constructor(private readonly viewer: Viewer) {
    const wanted = computed(() => {
      const [camera, atPx] = [viewer.resting.value, viewer.viewport.cursorPx.value];
      return camera?.eye && atPx && viewer.shown.value ? { camera, atPx } : undefined;
    });
    this.hovered = paced(viewer.calls, wanted, ({ camera, atPx }, signal) => this.ask(camera, atPx, signal));
  }

  async ask(camera: Camera, { x, y }: Point, signal?: AbortSignal): Promise<Hit | undefined> {
    const request = { camera: cameraMessage(camera, this.viewer.viewport.size.peek()), xPx: x, yPx: y };
    const { hit } = await this.viewer.calls.call(Space.method.probe, request, { signal });
    return hit && { x: hit.xDbu, y: hit.yDbu, z: hit.zDbu, layer: hit.layer };
  }

  /** Whether `point` is drawn at `atPx`. */
  isAt(point: Xyz, atPx: Point): boolean {
    const { camera, density } = this.viewer.viewport;
    const { x, y } = toScreen(camera.value, point);
    return Math.hypot(x - atPx.x, y - atPx.y) <= NEAR_CSS_PX * density.value;
  }

  /** The last answer about the pointer, if it still holds for this pixel. */
  known(atPx: Point): Hit | undefined {
    const hit = this.hovered.answer.value?.answer;
    return hit && this.isAt(hit, atPx) ? hit : undefined;
  }

  /** The point of the layout at a pixel, in 2D or 3D, as well as that is known without waiting. */
  best(atPx: Point): Spot {
    const camera = this.viewer.viewport.camera.value;
    if (!camera.eye) return toLayout(camera, atPx);
    return (
      this.known(atPx) ?? toLayout({ ...camera, level: this.hovered.answer.value?.answer?.z ?? camera.eye.z }, atPx)
    );
  }
}

export const probeOf = oneForEach((viewer: Viewer) => new Probe(viewer));
