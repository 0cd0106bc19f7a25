import type { FunctionComponent } from "preact";

/** The components that features have put in one place of the page. */
export function Items({ of }: { of: readonly FunctionComponent[] }) {
  return (
    <>
      {of.map((Item, index) => (
        <Item key={index} />
      ))}
    </>
  );
}
