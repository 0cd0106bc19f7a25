import type { Person } from "../generated/person_pb";
import { hexOf } from "../model/theme";

export const colourOf = (person: Pick<Person, "colour"> | undefined): string => hexOf(person?.colour ?? 0x999999);

/** Text on any person's colour. */
export const ON_COLOUR = "#10141c";

/** One or two letters, or a guest's number. */
export function initialsOf(name: string): string {
  const words = name.split(" ").filter(Boolean);
  const last = words.at(-1) ?? "";
  if (/^\d{3}$/.test(last)) return last;
  const initial = (word = "") => (Array.from(word)[0] ?? "").toUpperCase();
  return initial(words[0]) + (words.length > 1 ? initial(last) : "");
}
