/** A line that the page shows for a few seconds. */
export interface Notice {
  readonly text: string;
  readonly tone?: "plain" | "warning";
  readonly action?: { readonly label: string; readonly run: () => void };
}
