import { Menu as MenuIcon, Upload } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Account } from "../ui/account";
import { Button } from "../ui/buttons";
import { CurrentDialog } from "../ui/dialog";
import { DropZone } from "../ui/drop_zone";
import { SearchField } from "../ui/fields";
import { EntryGate, LinkForm } from "../ui/gate_cards";
import logo from "../ui/logo.svg";
import { Notices } from "../ui/notices";
import { PopoverButton } from "../ui/popover";
import { ThemeChoice } from "../ui/theme_choice";
import { Cards } from "./cards";
import { Banners, Heading } from "./heading";
import type { Library } from "./library";
import { Sidebar } from "./sidebar";
import { pickUploads, roomName, upload, UploadTray } from "./upload_parts";

export function LibraryPage({ library }: { library: Library }) {
  const list = library.listing.list.value;
  useEffect(() => bindSearchKeys(library), [library]);
  const { access, state } = library.listing;
  const hasNothing =
    list?.layouts.length === 0 && !list.uploads && access.signIn.value && state.value.kind === "online";
  return (
    <>
      {hasNothing ? (
        <LinkForm line={library.listing} reason={library.notice.value?.text ?? ""} />
      ) : list ? (
        <div class="library">
          <TopBar library={library} />
          <Sidebar library={library} />
          <Cards library={library}>{(columns) => <Heading library={library} columns={columns} />}</Cards>
          <div class="library-foot">
            <Banners library={library} />
            {!library.dialog.value && <Notices bench={library} />}
            <UploadTray library={library} />
          </div>
          <CurrentDialog bench={library} />
        </div>
      ) : (
        <EntryGate line={library.listing} />
      )}
      <DropZone
        invitation={list?.uploads && `Drop layouts to upload them. ${roomName(list.uploads)}`}
        onDrop={(files) => void upload(library, files)}
      />
    </>
  );
}

function TopBar({ library }: { library: Library }) {
  const openFirst = () => {
    const [first] = library.words.value.length ? library.found.value : [];
    if (first) library.open(first);
  };
  return (
    <header class="top-bar">
      <a class="library-brand" href="#" aria-label="The whole library">
        <img class="logo" src={logo} alt="" />
        <span>diecast</span>
      </a>
      <div class="library-search" role="search">
        <SearchField
          label="Search layouts"
          value={library.query.value.text}
          focusOn={library.focusSearch}
          onInput={(text) => library.ask({ text })}
          onEnter={openFirst}
        />
        <kbd>/</kbd>
      </div>
      <div class="library-actions">
        {library.listing.list.value?.uploads && (
          <Button kind="primary" icon={Upload} aria-label="Upload" onClick={() => pickUploads(library)}>
            <span>Upload</span>
          </Button>
        )}
        <PopoverButton label="Menu" icon={MenuIcon} bodyClass="library-menu">
          {() => (
            <>
              <Account access={library.listing.access} />
              <ThemeChoice />
            </>
          )}
        </PopoverButton>
      </div>
    </header>
  );
}

/** Typing anywhere searches. */
function bindSearchKeys({ focusSearch }: Library): () => void {
  const onKey = (event: KeyboardEvent) => {
    const { key, target } = event;
    if (!(target instanceof Element) || target.closest("input, select, dialog") || event.altKey) return;
    const isCommand = event.ctrlKey || event.metaKey ? key === "f" : key === "/" || key === "Escape";
    // The browser's own search would see only the cards in view.
    if (isCommand) event.preventDefault();
    if (isCommand || (!event.ctrlKey && !event.metaKey && /^\S$/u.test(key))) focusSearch.value = true;
  };
  addEventListener("keydown", onKey);
  return () => removeEventListener("keydown", onKey);
}
