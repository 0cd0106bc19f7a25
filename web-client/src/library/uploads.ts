import { fromBinary } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { UploadedSchema } from "../generated/library_pb";
import { authorization, checked, Refused, request, whyFailed, withQuery } from "../net/http";
import type { Listing } from "./listing";

const PATH = "api/uploads";

export type UploadState =
  | { readonly kind: "waiting" }
  | { readonly kind: "sending"; readonly sentBytes: number }
  /** `layoutId` is empty for a style, technology or marker file. */
  | { readonly kind: "done"; readonly layoutId: string }
  | { readonly kind: "failed"; readonly reason: string };

/** A file on the server. `layout` is its id, if it is one. */
export interface Uploaded {
  readonly name: string;
  readonly folder: string;
  readonly layout?: string;
}

export class Upload {
  readonly state = signal<UploadState>({ kind: "waiting" });
  readonly stopping = new AbortController();

  constructor(
    readonly file: File,
    readonly folder: string,
  ) {}

  get finished(): boolean {
    return ["done", "failed"].includes(this.state.value.kind);
  }
}

/** Sends files one at a time. */
export class Uploads {
  readonly all = signal<readonly Upload[]>([]);
  readonly busy = computed(() => this.all.value.some(({ finished }) => !finished));

  private queue = Promise.resolve();

  constructor(private readonly listing: Pick<Listing, "refresh">) {
    addEventListener("beforeunload", (event) => {
      if (this.busy.value) event.preventDefault();
    });
  }

  /** Small files go first, so that a layout's style is there when its thumbnail is drawn. */
  add(files: readonly File[], folder: string): void {
    for (const file of [...files].sort((a, b) => a.size - b.size)) {
      const upload = new Upload(file, folder);
      const isRepeat = (old: Upload) => old.finished && old.file.name === file.name;
      this.all.value = [...this.all.value.filter((old) => !isRepeat(old)), upload];
      this.queue = this.queue.then(() => this.send(upload));
    }
  }

  /** Cancels it too, if it is unfinished. */
  dismiss(upload: Upload): void {
    upload.stopping.abort();
    this.all.value = this.all.value.filter((other) => other !== upload);
  }

  /** Throws as `request` does. */
  async delete({ name, folder, layout = "" }: Uploaded): Promise<void> {
    await request(withQuery(PATH, { name, folder, layout }), [404], { method: "DELETE" });
    this.all.value = this.all.value.filter(({ file, finished }) => !finished || file.name !== name);
    await this.listing.refresh();
  }

  private async send({ file, folder, state, stopping: { signal } }: Upload): Promise<void> {
    const { name, size } = file;
    try {
      // A browser may not show an answer that comes while it is still sending.
      await request(withQuery(PATH, { name, folder, bytes: String(size) }), [], { signal });
      const onSent = (sentBytes: number) => (state.value = { kind: "sending", sentBytes });
      onSent(0);
      const response = await checked(await put(withQuery(PATH, { name, folder }), file, signal, onSent));
      const { layoutId } = fromBinary(UploadedSchema, new Uint8Array(await response.arrayBuffer()));
      state.value = { kind: "done", layoutId };
    } catch (error) {
      state.value = { kind: "failed", reason: whyFailed(error) };
    }
    await this.listing.refresh();
  }
}

/** `fetch` cannot tell how much it has sent. */
async function put(path: string, file: File, signal: AbortSignal, onSent: (bytes: number) => void): Promise<Response> {
  const exchange = new XMLHttpRequest();
  exchange.open("PUT", path);
  exchange.responseType = "blob";
  for (const header of Object.entries({ ...authorization(), Accept: "application/x-protobuf" }))
    exchange.setRequestHeader(...header);
  exchange.upload.onprogress = ({ loaded }) => onSent(loaded);
  signal.addEventListener("abort", () => exchange.abort());
  await new Promise((resolve, reject) => {
    exchange.onload = resolve;
    exchange.onerror = exchange.onabort = () => reject(new Refused("The connection broke, and nothing was kept."));
    exchange.send(file);
  });
  const lines = exchange.getAllResponseHeaders().matchAll(/^(.+?): (.*)$/gm);
  const headers = Array.from(lines, ([, name = "", value = ""]): [string, string] => [name, value]);
  return new Response(exchange.response as Blob, { status: exchange.status, headers });
}
