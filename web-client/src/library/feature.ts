import { computed, effect } from "@preact/signals";
import { LibraryBig } from "lucide-preact";
import type { Workbench } from "../workbench";
import { libraryAddress, noteOpened } from "../net/visits";

/** The library's share of a layout's page. The rest of this folder is a page of its own. */
export function addLibrary({ commands, viewer }: Workbench): void {
  const inLibrary = viewer.connection.access.inLibrary;
  commands.push({
    label: "Back to the library",
    group: "File",
    icon: LibraryBig,
    enabled: () => inLibrary.value,
    run: () => location.assign(libraryAddress()),
  });
  const openId = computed(() => inLibrary.value && viewer.layout.value?.id);
  effect(() => {
    if (openId.value) noteOpened(openId.value);
  });
}
