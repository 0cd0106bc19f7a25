import { effect, signal, untracked } from "@preact/signals";
import { ChevronDown, ChevronUp, Eye, FileDown, History, MessageSquare } from "lucide-preact";
import { IconButton, MenuButton } from "../ui/kit";
import { onLinkKey } from "../views/address";
import type { Command, Workbench } from "../workbench";
import { CommentList } from "./comment_list";
import { addCommentTool } from "./comment_tool";
import { DraftCard } from "./draft_card";
import { announceNews } from "./news";
import { Pins } from "./pins";
import { ReportDialog } from "./report_dialog";
import { PANEL_ID, reviewOf, type Review } from "./review";
import "./review.css";
import { RevisionsDialog } from "./revisions_dialog";
import { addSharedBookmarks } from "./shared_bookmarks";
import { SketchTool } from "./sketch_tool";
import { canComment } from "./start_comment";
import { ThreadView } from "./thread_view";
import { isResolved } from "./threads";
import { UnsentBanner } from "./unsent";

export function addReview(bench: Workbench): void {
  const review = reviewOf(bench);
  effect(() => void (canComment.value = review.mayWrite()));

  const { report, ...others } = commandsOf(review);
  bench.commands.push(...Object.values(others), report);
  bench.panels.push({
    id: PANEL_ID,
    label: "Comments",
    icon: MessageSquare,
    keys: ["C"],
    badge: () => review.notes.comments.value.filter((note) => !isResolved(note)).length,
    Actions: () => (
      <>
        <IconButton command={report} />
        <MenuButton label="More about comments" items={[others.marks, others.revisions]} />
      </>
    ),
    Body: () => {
      const note = review.threadOpen.value && review.current.value;
      return note ? <ThreadView key={note.id} review={review} note={note} /> : <CommentList review={review} />;
    },
  });
  bench.overlays.push(new Pins(review));
  bench.stageItems.push(() => <DraftCard review={review} />);
  bench.banners.push(() => <UnsentBanner review={review} />);
  addCommentTool(review);
  new SketchTool(review);
  addSharedBookmarks(review);
  followLinks(review);
  announceNews(review);
  addEventListener("beforeunload", (event) => {
    if (review.notes.outbox.letters.value.some(({ fleeting }) => fleeting)) event.preventDefault();
  });
}

function commandsOf(review: Review) {
  const { bench, marksShown, draft } = review;
  const group = "Review";
  const stepping = { group, enabled: () => review.filter.comments.value.length > 0 };
  return {
    next: { ...stepping, label: "Next comment", keys: ["j"], icon: ChevronDown, run: () => review.step(1) },
    previous: { ...stepping, label: "Previous comment", keys: ["J"], icon: ChevronUp, run: () => review.step(-1) },
    closeDraft: {
      group,
      label: "Close the new comment",
      keys: ["Escape"],
      enabled: () => !!draft.value,
      run: () => (draft.value = undefined),
    },
    marks: {
      group,
      label: "Show pins and drawings",
      icon: Eye,
      checked: () => marksShown.value,
      run: () => (marksShown.value = !marksShown.value),
    },
    revisions: {
      group,
      label: "Revisions…",
      icon: History,
      run: () => (bench.dialog.value = { title: "Revisions", Body: () => <RevisionsDialog review={review} /> }),
    },
    report: {
      group,
      label: "Export the review…",
      icon: FileDown,
      inMenu: true,
      run: () => (bench.dialog.value = { title: "Export the review", Body: () => <ReportDialog review={review} /> }),
    },
  } satisfies Record<string, Command>;
}

/** A link can name a comment before the comments have come. */
function followLinks(review: Review): void {
  const wanted = signal("");
  onLinkKey(review.bench, "comment", (id) => (wanted.value = id));
  effect(() => {
    const id = wanted.value;
    if (!id || !review.notes.watching.answer.value) return;
    untracked(() => {
      wanted.value = "";
      const note = review.notes.comments.value.find((comment) => comment.id === id);
      if (note) review.visit(note);
      else review.bench.warn("The link's comment has been deleted, or is not among those that you may see.");
    });
  });
}
