// The spelling of a link's fragment: `key=value` parts between ampersands.

/** Also escapes what mail and chat programs leave out of a link, such as a closing bracket or a last full stop. */
export function escaped(text: string): string {
  const wellFormed = text.replace(/\p{Surrogate}/gu, "\ufffd");
  return encodeURIComponent(wellFormed).replace(
    /[!'()]|[.*]$/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

export function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The `key=value` parts of a fragment, even one that was escaped once more on its way. */
export function partsOf(fragment: string): string[] {
  const text = fragment.replace(/^#/, "");
  return (text.includes("=") ? text : unescaped(text)).split(/&(?:amp;)?/).filter(Boolean);
}
