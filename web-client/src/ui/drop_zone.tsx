import { FileDown } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props {
  /** Shown while files are dragged over the page. Absent if none are wanted. */
  readonly invitation: string | undefined;
  readonly onDrop: (files: File[]) => void;
}

/** Takes the files that are dropped anywhere on the page. */
export function DropZone({ invitation, onDrop }: Props) {
  const [over, setOver] = useState(false);
  const take = useRef(onDrop);
  take.current = onDrop;
  useEffect(() => {
    const listening = new AbortController();
    const onFiles = (type: "dragover" | "dragleave" | "drop", act: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault(); // Else the browser leaves the page for the file.
        act(event);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    onFiles("dragover", () => setOver(true));
    onFiles("dragleave", ({ relatedTarget }) => setOver((was) => was && relatedTarget !== null));
    onFiles("drop", ({ dataTransfer }) => {
      setOver(false);
      take.current([...(dataTransfer?.files ?? [])]);
    });
    return () => listening.abort();
  }, []);
  if (!over || !invitation) return null;
  return (
    <div class="drop-zone">
      <p class="floating">
        <FileDown /> {invitation}
      </p>
    </div>
  );
}
