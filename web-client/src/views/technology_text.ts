// A technology in a link: its message, whose fields keep their numbers, in base 64.

import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { TechnologySchema, type Technology } from "../generated/technology_pb";

export const technologyText = (technology: Technology): string =>
  base64Encode(toBinary(TechnologySchema, technology), "url");

/** Nothing if the text is damaged or cut short. */
export function readTechnologyText(text: string): Technology | undefined {
  try {
    const technology = fromBinary(TechnologySchema, base64Decode(text));
    return technology.substrate && technology;
  } catch {
    return undefined;
  }
}
