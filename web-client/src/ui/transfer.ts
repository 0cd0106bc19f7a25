import type { Workbench } from "../workbench";

/** Long enough for a browser that first asks where to save. */
const DOWNLOAD_LIFE_MS = 40_000;

/** Call it from a click or a key press. Returns false if the browser refused. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelecting(text); // Plain HTTP has no `navigator.clipboard`.
  }
}

/** As `copyText`, and tells the user `sentence` or that it failed. */
export function copyAndSay(bench: Pick<Workbench, "say" | "warn">, text: string, sentence: string): void {
  void copyText(text).then((copied) => (copied ? bench.say(sentence) : bench.warn("The browser refused to copy.")));
}

function copyBySelecting(text: string): boolean {
  const focused = document.activeElement;
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "unseen" });
  // All that lies outside a modal dialog is inert.
  (focused?.closest("dialog") ?? document.body).append(field);
  field.select();
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the only way that an insecure page has
  const copied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}

export function saveBlob(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFE_MS);
}

/** Call it from a click or a key press. `accept` is such as ".lyp,.xml". Gives no files if the user cancels. */
export function pickFiles(accept = "", multiple = false): Promise<File[]> {
  // iOS greys out every file whose ending it does not know, so tablets are offered all files.
  const endings = matchMedia("(pointer: coarse)").matches ? "" : accept;
  const input = Object.assign(document.createElement("input"), { type: "file", accept: endings, multiple });
  return new Promise((resolve) => {
    for (const type of ["change", "cancel"]) input.addEventListener(type, () => resolve([...(input.files ?? [])]));
    input.click();
  });
}
