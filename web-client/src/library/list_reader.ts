import { fromBinary, mergeFromBinary, create } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import {
  LayoutList_EntrySchema,
  LayoutListSchema,
  type LayoutList,
  type LayoutList_Entry as Entry,
} from "../generated/library_pb";

/** Gives each byte a character of its own. */
const BYTES_AS_TEXT = new TextDecoder("latin1");

/** Decodes only the entries that the last list lacked, so that one visitor more does not hold up the scrolling. */
export class ListReader {
  private known = new Map<string, Entry>();

  read(bytes: Uint8Array): LayoutList {
    const list = create(LayoutListSchema);
    const text = BYTES_AS_TEXT.decode(bytes);
    const seen = new Map<string, Entry>();
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
      const start = reader.pos;
      const [field, wireType] = reader.tag();
      if (field === LayoutListSchema.field.layouts.number) {
        const body = reader.bytes();
        const key = text.slice(start, reader.pos);
        const entry = this.known.get(key) ?? fromBinary(LayoutList_EntrySchema, body);
        seen.set(key, entry);
        list.layouts.push(entry);
      } else {
        reader.skip(wireType, field);
        mergeFromBinary(LayoutListSchema, list, bytes.subarray(start, reader.pos));
      }
    }
    this.known = seen;
    return list;
  }
}
