import { pairs } from "../view/geometry";
import type { CrossSection, CutSlab } from "../generated/section_pb";
import { formatCoordinate, shortened } from "../format";

/** A stretch of one slab along the line. */
export interface Piece {
  readonly fromDbu: number;
  readonly toDbu: number;
  readonly gap: boolean;
  /** It goes on past an end of the line, so its width is not known. */
  readonly open: boolean;
}

/** Ends within this of the line's own are taken to lie on it. */
const ROUNDING_DBU = 1e-4;

/** The slab's pieces, cut off at the line's ends, and the gaps between them. */
export function piecesOf({ piecesDbu }: CutSlab, lengthDbu: number): Piece[] {
  return pairs(piecesDbu).flatMap(({ x: from, y: to }, at) => {
    const open = from < -ROUNDING_DBU || to > lengthDbu + ROUNDING_DBU;
    const piece = { fromDbu: Math.max(from, 0), toDbu: Math.min(to, lengthDbu), gap: false, open };
    return at ? [{ fromDbu: piecesDbu[2 * at - 1] ?? 0, toDbu: from, gap: true, open: false }, piece] : [piece];
  });
}

/** To the nanometre, or finer for the thinnest films. */
export const formatHeight = (um: number): string =>
  (Number(um.toFixed(4)) + 0).toFixed(Number(um.toFixed(3)) === Number(um.toFixed(4)) ? 3 : 4);

export const formatWidth = ({ fromDbu, toDbu }: Piece, dbuUm: number): string =>
  formatCoordinate(toDbu - fromDbu, dbuUm);

export function pieceText(slab: CutSlab, piece: Piece, dbuUm: number): string {
  const width = `${piece.gap ? "gap" : piece.open ? "width over" : "width"} ${formatWidth(piece, dbuUm)}`;
  const heights = `${formatHeight(slab.bottomUm)} to ${formatHeight(slab.bottomUm + slab.thicknessUm)}`;
  return `${shortened(slab.name)} · ${width} · thickness ${formatHeight(slab.thicknessUm)} · height ${heights} µm`;
}

/** For a spreadsheet. Layers go by number: a name from the file could be a formula there. */
export function sectionTable({ slabs, lengthDbu, nominal }: CrossSection, dbuUm: number): string {
  const heights = nominal ? "Nominal bottom (µm)\tNominal thickness (µm)" : "Bottom (µm)\tThickness (µm)";
  const rows = slabs.flatMap((slab) =>
    piecesOf(slab, lengthDbu)
      .filter(({ gap }) => !gap)
      .map((piece) => [
        ...[slab.layer?.layer, slab.layer?.datatype, formatHeight(slab.bottomUm), formatHeight(slab.thicknessUm)],
        ...[piece.fromDbu, piece.toDbu].map((dbu) => formatCoordinate(dbu, dbuUm)),
        piece.open ? "" : formatWidth(piece, dbuUm),
      ]),
  );
  const head = `Layer\tDatatype\t${heights}\tFrom (µm)\tTo (µm)\tWidth (µm)`;
  return [head, ...rows.map((row) => row.join("\t"))].join("\n");
}
