import { create, fromBinary, toBinary, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { browserStore } from "../storage";

const VERSION = 1;

/** One message that the browser keeps for a layout. What is damaged reads as empty. */
export class Stored<Schema extends DescMessage> {
  private readonly key: string;

  constructor(
    private readonly schema: Schema,
    name: string,
    layoutId: string,
  ) {
    this.key = `${name}.${VERSION}.${layoutId}`;
  }

  read(): MessageShape<Schema> {
    try {
      return fromBinary(this.schema, base64Decode(browserStore.get(this.key) ?? ""));
    } catch {
      return create(this.schema);
    }
  }

  /** Returns false if it will last only as long as the page. */
  write(message: MessageShape<Schema>): boolean {
    return browserStore.set(this.key, base64Encode(toBinary(this.schema, message)));
  }
}
