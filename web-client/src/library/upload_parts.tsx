import { CircleCheck, FileCog, FileUp, Folder, Trash2, TriangleAlert, X } from "lucide-preact";
import type { Uploads as Terms } from "../generated/library_pb";
import { whyFailed } from "../net/http";
import { Button, IconButton } from "../ui/buttons";
import { ask, confirm } from "../ui/dialog";
import { formatBytes, shortened } from "../format";
import { Name } from "../ui/name";
import { pickFiles } from "../ui/transfer";
import type { Library } from "./library";
import type { Upload, Uploaded } from "./uploads";

export async function upload(library: Library, files: readonly File[]): Promise<void> {
  const { folders } = library.listing.list.value?.uploads ?? {};
  if (!files.length) return;
  if (!folders) {
    library.notice.value = { text: "You cannot upload to this library.", tone: "warning" };
    return;
  }
  const folder = folders.length > 1 ? await askFolder(library, folders) : (folders[0] ?? "");
  if (folder !== undefined) library.uploads.add(files, folder);
}

export function pickUploads(library: Library): void {
  // File choosers know an ending only from its last dot.
  const endings = library.listing.list.value?.uploads?.endings.map((ending) => ending.replace(/.+\./, "."));
  void pickFiles([...new Set(endings)].join(), true).then((files) => upload(library, files));
}

function askFolder(library: Library, folders: readonly string[]) {
  return ask<string>(library, "Upload into which folder?", ({ answer }) => (
    <div class="upload-folders">
      {folders.map((folder) => (
        <Button key={folder} icon={Folder} onClick={() => answer(folder)}>
          <Name of={folder || "Uploads"} />
        </Button>
      ))}
    </div>
  ));
}

export async function deleteUpload(library: Library, file: Uploaded): Promise<void> {
  const name = shortened(file.name);
  const loss = file.layout ? " Its links and comments do not come back with a new upload of that name." : "";
  const text = `${name} is deleted from the server, for everybody.${loss}`;
  if (!(await confirm(library, { title: "Delete this upload?", text, action: "Delete" }))) return;
  try {
    await library.uploads.delete(file);
    library.notice.value = { text: `${name} has been deleted.` };
  } catch (error) {
    library.notice.value = { text: `${name} could not be deleted. ${whyFailed(error)}`, tone: "warning" };
  }
}

export const roomName = ({ freeBytes, quotaBytes }: Terms): string =>
  `${formatBytes(freeBytes)} free of ${formatBytes(quotaBytes)}`;

/** The quota, and the uploads that are no layouts. */
export function UploadSummary({ library, terms }: { library: Library; terms: Terms }) {
  return (
    <section class="upload-summary">
      <label class="progress">
        <span class="number">{roomName(terms)}</span>
        <progress value={terms.quotaBytes - terms.freeBytes} max={terms.quotaBytes} />
      </label>
      <ul aria-label="Style, technology and marker files">
        {terms.companions.map((file) => (
          <li key={`${file.folder}/${file.name}`}>
            <FileCog />
            <Name of={[file.folder, file.name].filter(Boolean).join("/")} />
            <span class="muted number">{formatBytes(file.bytes)}</span>
            <IconButton
              icon={Trash2}
              command={{ label: `Delete ${shortened(file.name)}`, run: () => void deleteUpload(library, file) }}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}

/** How this page's uploads stand. */
export function UploadTray({ library }: { library: Library }) {
  const { all, busy } = library.uploads;
  const terms = library.listing.list.value?.uploads;
  if (!all.value.length) return null;
  return (
    <section class="upload-tray floating" aria-label="Uploads">
      <header>
        <h2>{busy.value ? "Uploading" : "Uploads"}</h2>
        <span class="muted number clip">{terms && roomName(terms)}</span>
        {!busy.value && <IconButton icon={X} command={{ label: "Close", run: () => (all.value = []) }} />}
      </header>
      <ul class="scroll">
        {all.value.map((one, index) => (
          <UploadRow key={index} library={library} upload={one} />
        ))}
      </ul>
    </section>
  );
}

function UploadRow({ library, upload }: { library: Library; upload: Upload }) {
  const { name, size } = upload.file;
  const state = upload.state.value;
  const Icon = state.kind === "done" ? CircleCheck : state.kind === "failed" ? TriangleAlert : FileUp;
  return (
    <li data-state={state.kind}>
      <Icon />
      <div>
        <Name of={name} />
        {state.kind === "failed" ? (
          <p role="alert">{state.reason}</p>
        ) : (
          <p class="muted number">
            {state.kind === "sending" && `${formatBytes(state.sentBytes)} of `}
            {formatBytes(size)}
            {state.kind === "waiting" && ", waiting"}
          </p>
        )}
        {state.kind === "sending" && <progress aria-label="Sent" value={state.sentBytes} max={size} />}
      </div>
      {state.kind === "done" && state.layoutId && (
        <a href={library.addressOf({ id: state.layoutId })} target={library.uploads.busy.value ? "_blank" : undefined}>
          Open
        </a>
      )}
      {!upload.finished && (
        <Button kind="quiet" aria-label={`Cancel ${shortened(name)}`} onClick={() => library.uploads.dismiss(upload)}>
          Cancel
        </Button>
      )}
    </li>
  );
}
