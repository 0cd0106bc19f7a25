import { Sharing as Service, type ExportNotice_Kind } from "../generated/sharing_pb";
import type { Calls } from "../net/calls";
import { messageOf } from "../format";

/** Puts a picture that the page makes itself into the audit log. Rejects with a sentence that `report` shows. */
export async function recordExport(calls: Calls, kind: ExportNotice_Kind): Promise<void> {
  try {
    await calls.call(Service.method.recordExport, { kind });
  } catch (error) {
    throw new Error(`Nothing was exported. ${messageOf(error)}`);
  }
}
