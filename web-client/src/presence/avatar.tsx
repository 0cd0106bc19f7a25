import type { Person } from "../generated/person_pb";
import "./avatar.css";
import { colourOf, initialsOf, ON_COLOUR } from "./looks";

/** A disc in somebody's colour. It is decoration: put their name beside it, or on the control that holds it. */
export function Avatar({ person, small }: { person: Pick<Person, "name" | "colour"> | undefined; small?: boolean }) {
  const initials = initialsOf(person?.name ?? "");
  return (
    <span
      class={`avatar ${small ? "small" : ""} ${initials.length > 2 ? "numbered" : ""}`}
      style={{ background: colourOf(person), color: ON_COLOUR }}
      aria-hidden="true"
    >
      {initials}
    </span>
  );
}
