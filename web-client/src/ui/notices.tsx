import { TriangleAlert, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Workbench } from "../workbench";
import { Banner } from "./banner";
import { IconButton } from "./buttons";

const GLANCE_MS = 2500;
const READING_MS_PER_CHARACTER = 55;
/** For a warning, or for reaching a button. */
const EXTRA_MS = 4000;

/** Shows `bench.notice` for as long as it takes to read, and while a pointer or the keyboard is on it. */
export function Notices({ bench }: { bench: Pick<Workbench, "notice"> }) {
  const notice = bench.notice.value;
  const [held, setHeld] = useState<object>();
  const dismiss = () => {
    if (bench.notice.peek() === notice) bench.notice.value = undefined;
  };
  useEffect(() => {
    if (!notice || held === notice) return undefined;
    const extraMs = notice.action || notice.tone === "warning" ? EXTRA_MS : 0;
    const timer = setTimeout(dismiss, GLANCE_MS + notice.text.length * READING_MS_PER_CHARACTER + extraMs);
    return () => clearTimeout(timer);
  }, [notice, held]);

  const hold = () => setHeld(notice);
  const release = () => setHeld(undefined);
  const action = notice?.action;
  const act = () => {
    dismiss();
    action?.run();
  };
  return (
    <div
      class="notices"
      aria-live="polite"
      onPointerEnter={hold}
      onPointerLeave={release}
      onFocusIn={hold}
      onFocusOut={release}
    >
      {notice && (
        <Banner
          class="notice"
          tone={notice.tone}
          icon={notice.tone === "warning" ? TriangleAlert : undefined}
          action={action && { label: action.label, run: act }}
          trailing={<IconButton icon={X} command={{ label: "Dismiss", run: dismiss }} />}
        >
          {notice.text}
        </Banner>
      )}
    </div>
  );
}
