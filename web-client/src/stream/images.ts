import type { DecodedImage } from "../picture/compositor";

/** With its colours exactly as they were sent. */
export function decodeBitmap(bytes: Uint8Array, type: string): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([bytes], { type }), { colorSpaceConversion: "none", premultiplyAlpha: "none" });
}

/** The same, and sooner where the page has WebCodecs: Chromium takes each `Blob` to another process and back. */
export async function decodeImage(bytes: Uint8Array, type: string): Promise<DecodedImage> {
  if (!("ImageDecoder" in globalThis)) return decodeBitmap(bytes, type);
  const decoder = new ImageDecoder({ data: bytes, type, colorSpaceConversion: "none" });
  try {
    return (await decoder.decode()).image;
  } finally {
    decoder.close();
  }
}
