import type { Frame, Grid, Piece, PixelRect } from "../generated/diecast_pb";
import { overlaps, sameGrid, type Camera, type Point, type Rect } from "../view/camera";
import type { Compositor, DecodedImage, Picture } from "./compositor";
import type { Footprint } from "./placement";

export type Textures = Pick<Compositor, "createTexture" | "deleteTexture" | "upload" | "allocate" | "patch">;

export interface DecodedPatch extends Point {
  readonly image: DecodedImage;
}

interface Held extends Picture {
  readonly generation: number;
  /** Orders pictures of one generation. */
  readonly id: number;
}

/** The side of the lattice's squares. Each holds at most one piece. */
const SQUARE_PX = 128;

/**
 * All that the page has to show: a backdrop, the newest frame, and the lossless pieces around the viewport.
 * The server's `keep` rectangle bounds the pieces.
 */
export class PictureStack {
  private backdrop: Held | undefined;
  private frame: Held | undefined;
  private pieces: Held[] = [];
  private oldestGeneration = 0;

  constructor(
    private readonly textures: Textures,
    private readonly onChange: () => void,
  ) {}

  /** The coarse picture of the whole top cell. */
  get wholeChip(): Picture | undefined {
    return this.backdrop && this.backdrop.generation >= this.oldestGeneration ? this.backdrop : undefined;
  }

  setVideoFrame(frame: Frame, image: DecodedImage): void {
    this.textures.upload(this.nextFrame(frame).texture, image);
  }

  patchFrame(frame: Frame, patches: readonly DecodedPatch[]): void {
    if (!frame.key && !this.frame) return;
    const held = this.nextFrame(frame);
    if (frame.key) this.textures.allocate(held.texture, held);
    for (const patch of patches) this.textures.patch(held.texture, patch, patch.image);
  }

  addPiece(piece: Piece, image: DecodedImage): void {
    const { id, generation, keep } = piece;
    const held = { ...footprint(piece.grid, piece.rect), id, generation, texture: this.textures.createTexture() };
    this.textures.upload(held.texture, image);
    if (piece.backdrop) {
      if (this.backdrop) this.textures.deleteTexture(this.backdrop.texture);
      this.backdrop = held;
    } else {
      // The server tracks what is left by the same rule, and never sends it again.
      const kept = (other: Held) =>
        other.generation === generation &&
        sameGrid(other.grid, held.grid) &&
        !overlaps(squareOf(other), squareOf(held)) &&
        (!keep || overlaps(squareOf(other), keep));
      for (const other of this.pieces) if (!kept(other)) this.textures.deleteTexture(other.texture);
      this.pieces = [...this.pieces.filter(kept), held];
    }
    this.onChange();
  }

  /** Older pictures, held or still to come, are of something else and are never shown. */
  hideBefore(generation: number): void {
    this.oldestGeneration = generation;
    this.onChange();
  }

  /** For when the textures have gone with their context. */
  forget(): void {
    this.backdrop = this.frame = undefined;
    this.pieces = [];
  }

  /** What to draw under `camera`, bottom first. Old layers show only until a picture of the new ones has come. */
  visible(camera: Camera): Picture[] {
    const { frame, pieces } = this;
    // The backdrop is flat and whole, which passes for the chip only until that is cut or pulled apart.
    const staging = camera.eye?.staging;
    const backdrop = staging && (staging.clip ?? staging.explode + staging.cutTop) ? undefined : this.backdrop;
    const newest = pieces.at(-1);
    const generation = Math.max(this.oldestGeneration, frame?.generation ?? 0, newest?.generation ?? 0);
    // Pieces of another scale beat the frame they refined, and then still beat the backdrop.
    const piecesOnTop = newest && (sameGrid(newest.grid, camera) || newest.id > (frame?.id ?? 0));
    // On the way into 3D the flat frame does as well as its pieces, at half the cost.
    const useful = frame && camera.eye && !newest?.grid.eye ? [] : pieces;
    const stack = piecesOnTop ? [backdrop, frame, ...useful] : [backdrop, ...useful, frame];
    return stack.filter((held): held is Held => held !== undefined && held.generation >= generation);
  }

  private nextFrame({ id, generation, grid, window, seamX, seamY }: Frame): Held {
    const texture = this.frame?.texture ?? this.textures.createTexture();
    const seam = grid?.eye ? undefined : { x: seamX, y: seamY };
    this.frame = { ...footprint(grid, window), seam, id, generation, texture };
    this.onChange();
    return this.frame;
  }
}

function footprint(grid: Grid | undefined, rect: PixelRect | undefined): Footprint {
  if (!grid || !rect) throw new Error("The server sent a picture without its place");
  const { x: left, y: top, width, height } = rect;
  return { grid: { dbuPerPx: grid.dbuPerPx, orientation: grid.orientation, eye: grid.eye, left, top }, width, height };
}

function squareOf({ grid }: Footprint): Rect {
  const floor = (px: number) => Math.floor(px / SQUARE_PX) * SQUARE_PX;
  return { x: floor(grid.left), y: floor(grid.top), width: SQUARE_PX, height: SQUARE_PX };
}
