import { Cpu, MessageSquare, Trash2, TriangleAlert, Zap } from "lucide-preact";
import type { CSSProperties } from "preact";
import type { LayoutList_Entry as Entry } from "../generated/library_pb";
import { Avatar } from "../presence/avatar";
import { IconButton } from "../ui/buttons";
import { counted, formatBytes, shortened } from "../format";
import { Name } from "../ui/name";
import { deleteUpload } from "./upload_parts";
import type { Library } from "./library";
import { useThumbnail } from "./thumbnails";
import { ageName, extentName, visitorNames } from "./wording";

const MAX_AVATARS = 3;

interface Props {
  readonly library: Library;
  readonly entry: Entry;
}

/** Leaving the page would end an upload. */
const linkOf = ({ library, entry }: Props) => ({
  href: library.addressOf(entry),
  target: library.uploads.busy.value ? "_blank" : undefined,
  draggable: false,
});

export function Card(props: Props & { readonly position: number; readonly style: CSSProperties }) {
  const { library, entry, position, style } = props;
  const { name, folder, bytes, changed, openComments, uploadFolder, loaded } = entry;
  const words = library.words.value;
  const date = new Date(changed * 1000);
  return (
    <li class="chip-card" style={style} data-position={position}>
      <a {...linkOf(props)}>
        <div class="chip-text">
          <Name class="chip-name" of={name} marked={words} />
          <Name class="muted" of={folder || (entry.linkId && "Shared with you")} marked={words} />
          <div class="chip-facts muted number">
            {changed > 0 && (
              <span class="clip" onPointerEnter={({ currentTarget }) => (currentTarget.title = date.toLocaleString())}>
                {formatBytes(bytes)} · {ageName(library.listing.now.value - changed)}
              </span>
            )}
            {loaded && (
              <span class="chip-loaded" role="img" title="Opens at once" aria-label="Opens at once">
                <Zap />
              </span>
            )}
            {openComments > 0 && <CommentCount count={openComments} />}
          </div>
        </div>
        <Picture entry={entry} />
        {entry.visitorCount > 0 && <Visitors entry={entry} />}
      </a>
      {uploadFolder !== undefined && (
        <IconButton
          class="chip-delete"
          icon={Trash2}
          command={{
            label: `Delete ${shortened(name)}`,
            run: () => void deleteUpload(library, { name, folder: uploadFolder, layout: entry.id }),
          }}
        />
      )}
    </li>
  );
}

/** For the row of those that were opened last. */
export function SmallCard(props: Props) {
  const { entry } = props;
  return (
    <li class="chip-card small">
      <a {...linkOf(props)}>
        <div class="chip-text">
          <Name class="chip-name" of={entry.name} />
          <Name class="muted" of={entry.folder} />
        </div>
        <Picture entry={entry} />
      </a>
    </li>
  );
}

function Picture({ entry }: { entry: Entry }) {
  const { url, why } = useThumbnail(entry);
  const { problem } = entry;
  const extent = extentName(entry);
  const note = shortened(problem || (why ?? ""));
  return (
    <div class="chip-picture" data-state={problem ? "broken" : url ? "shown" : why === undefined ? "coming" : "none"}>
      {url && !problem ? <img src={url} alt="" draggable={false} /> : problem ? <TriangleAlert /> : <Cpu />}
      {note && <p title={note}>{note}</p>}
      {extent && !note && <span class="chip-extent number">{extent}</span>}
    </div>
  );
}

function CommentCount({ count }: { count: number }) {
  const label = counted(count, "open comment");
  return (
    <span class="chip-comments" role="img" title={label} aria-label={label}>
      <MessageSquare />
      {count}
    </span>
  );
}

function Visitors({ entry }: { entry: Entry }) {
  const shown = entry.visitors.slice(0, MAX_AVATARS);
  const more = entry.visitorCount - shown.length;
  const label = visitorNames(entry);
  return (
    <span class="chip-visitors" role="img" title={label} aria-label={label}>
      {shown.map((visitor, index) => (
        <Avatar key={index} person={visitor} />
      ))}
      {more > 0 && <span class="avatar numbered">+{more}</span>}
    </span>
  );
}
