import type { Camera, Point, Size } from "../view/camera";
import { inSight, type Compositor, type DecodedImage, type Picture } from "./compositor";
import { covers, facetsOf, isInPerspective } from "./facets";

type Sheet = OffscreenCanvasRenderingContext2D;
type Context = Sheet | CanvasRenderingContext2D;

/** The last keeps the pixels in the page's own memory, where they cannot be lost. */
const SETTINGS: CanvasRenderingContext2DSettings = { alpha: false, willReadFrequently: true };

function granted<Made>(context: Made | null): Made {
  if (!context) throw new Error("The browser has no memory for another canvas.");
  return context;
}

/** For a browser without a GPU. There WebGL is missing, or emulated at several times the cost of this. */
export class CanvasCompositor implements Compositor<Sheet> {
  readonly lost = false;
  readonly canvas = document.createElement("canvas");
  private readonly context = granted(this.canvas.getContext("2d", SETTINGS));

  createTexture(): Sheet {
    return granted(new OffscreenCanvas(1, 1).getContext("2d", SETTINGS));
  }

  deleteTexture({ canvas }: Sheet): void {
    canvas.width = 0; // Frees the pixels now, and not at the next collection of garbage.
  }

  upload(sheet: Sheet, image: DecodedImage): void {
    this.allocate(sheet, "width" in image ? image : { width: image.displayWidth, height: image.displayHeight });
    sheet.drawImage(image, 0, 0);
  }

  allocate({ canvas }: Sheet, { width, height }: Size): void {
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }

  patch(sheet: Sheet, at: Point, image: DecodedImage): void {
    sheet.drawImage(image, at.x, at.y);
  }

  draw(pictures: readonly Picture<Sheet>[], camera: Camera, size: Size, background: number): void {
    compose(this.context, pictures, camera, size, background);
  }

  read(pictures: readonly Picture<Sheet>[], camera: Camera, size: Size, background: number): ImageData {
    const sheet = this.createTexture();
    this.allocate(sheet, size);
    compose(sheet, pictures, camera, size, background);
    const image = sheet.getImageData(0, 0, size.width, size.height);
    this.deleteTexture(sheet);
    return image;
  }
}

function compose(context: Context, pictures: readonly Picture<Sheet>[], camera: Camera, size: Size, ground: number) {
  context.fillStyle = `rgb(${ground >> 16} ${(ground >> 8) & 255} ${ground & 255})`;
  context.fillRect(0, 0, size.width, size.height);
  const seen = inSight(pictures, camera, size);
  for (const [level, { picture, placement }] of seen.entries()) {
    const top = level < seen.length - 1 ? seen.at(-1)?.placement : undefined;
    const { canvas } = picture.texture;
    // As a repeating pattern, a wrap-around frame is filtered across its seam.
    const pattern = picture.seam && context.createPattern(canvas, "repeat");
    context.save();
    // Filtering in perspective would take the time that the next frame needs, for a picture that is soon gone.
    context.imageSmoothingEnabled = !placement.aligned && !isInPerspective(placement);
    if (pattern && camera.eye) {
      context.beginPath();
      for (const { x, y } of placement.vertices) context.lineTo(x, y);
      context.clip();
    }
    for (const { rect, transform } of facetsOf(placement, canvas)) {
      if (top && covers(top, rect)) continue;
      context.save();
      context.beginPath();
      context.rect(rect.x, rect.y, rect.width, rect.height);
      if (pattern) {
        pattern.setTransform(transform);
        context.fillStyle = pattern;
        context.fill();
      } else {
        context.clip();
        context.setTransform(transform);
        context.drawImage(canvas, 0, 0);
      }
      context.restore();
    }
    context.restore();
  }
}
