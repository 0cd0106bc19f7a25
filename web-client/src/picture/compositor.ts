import type { Camera, Point, Size } from "../view/camera";
import type { Footprint } from "./placement";
import { patchworkOf, type Patchwork } from "./warp";

export type DecodedImage = ImageBitmap | VideoFrame;

export interface Picture<Texture = unknown> extends Footprint {
  readonly texture: Texture;
}

/** Holds pictures, and draws them under any camera. It copies each image, which may be closed afterwards. */
export interface Compositor<Texture = unknown> {
  readonly canvas: HTMLCanvasElement;
  /** The browser has taken all textures away, for now. */
  readonly lost: boolean;
  createTexture(): Texture;
  deleteTexture(texture: Texture): void;
  /** The texture takes the image's size. */
  upload(texture: Texture, image: DecodedImage): void;
  allocate(texture: Texture, size: Size): void;
  patch(texture: Texture, at: Point, image: DecodedImage): void;
  /** Onto the canvas, which has `size`. `pictures` go bottom first, over `background` (0xRRGGBB). */
  draw(pictures: readonly Picture<Texture>[], camera: Camera, size: Size, background: number): void;
  /** What `draw` would show. It leaves the canvas as it is. */
  read(pictures: readonly Picture<Texture>[], camera: Camera, size: Size, background: number): ImageData;
}

/** Where each picture goes, without those that are off the canvas or under one that fills it. */
export function inSight<Texture>(
  pictures: readonly Picture<Texture>[],
  camera: Camera,
  size: Size,
): { picture: Picture<Texture>; placement: Patchwork }[] {
  const placed = pictures.flatMap((picture) => {
    const placement = patchworkOf(picture, camera, size);
    return placement ? [{ picture, placement }] : [];
  });
  const lowestSeen = placed.findLastIndex(({ placement }) => placement.fillsCanvas);
  return placed.slice(Math.max(lowestSeen, 0));
}
