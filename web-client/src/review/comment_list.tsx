import { CircleCheck, History, MessageSquare, MessageSquarePlus } from "lucide-preact";
import type { Note } from "../generated/review_pb";
import { ON_COLOUR } from "../presence/looks";
import {
  Button,
  counted,
  EmptyState,
  ListRow,
  PanelBar,
  SearchField,
  Segmented,
  Select,
  VirtualList,
  type Choice,
} from "../ui/kit";
import type { Share, Status } from "./comment_filter";
import { pinColourOf } from "./pins";
import type { Review } from "./review";
import { assigneeOf, authorOf, hasChanged, hasText, isResolved, isSaved, textOf } from "./threads";
import { briefTime } from "./wording";

const STATUSES: Choice<Status>[] = [
  { value: "open", label: "Open" },
  { value: "resolved", label: "Resolved" },
  { value: "all", label: "All" },
];
const SHARES: Choice<Share>[] = [
  { value: "everything", label: "Anyone's" },
  { value: "forMe", label: "For me" },
  { value: "byMe", label: "By me" },
  { value: "unassigned", label: "Unassigned" },
  { value: "thisRevision", label: "This revision" },
  { value: "otherRevisions", label: "Other revisions" },
  { value: "changed", label: "Area changed" },
];

export function CommentList({ review }: { review: Review }) {
  const { filter, notes } = review;
  const { status, share, search } = filter;
  const total = notes.comments.value.length;
  if (!total) return <NoComments review={review} />;
  const listed = filter.comments.value;
  const withNote = (use: (note: Note) => unknown) => (position: number) => {
    if (listed[position]) use(listed[position]);
  };
  return (
    <>
      <PanelBar>
        <SearchField label="Search comments" value={search.value} onInput={(text) => (search.value = text)} />
      </PanelBar>
      <PanelBar class="review-filters">
        <Segmented label="Status" value={status.value} options={STATUSES} onChange={(to) => (status.value = to)} />
        <Select label="Which comments" value={share.value} options={SHARES} onChange={(to) => (share.value = to)} />
      </PanelBar>
      {listed.length ? (
        <VirtualList
          tall
          label="Comments"
          count={listed.length}
          current={listed.findIndex(({ id }) => id === review.currentId.value)}
          row={(position) =>
            listed[position] && <Row key={listed[position].id} review={review} note={listed[position]} />
          }
          onCurrent={withNote((note) => {
            review.currentId.value = note.id;
            review.showView(note);
          })}
          onActivate={withNote((note) => review.visit(note))}
        />
      ) : (
        <EmptyState icon={CircleCheck} title="No comment matches">
          <Button onClick={() => filter.clear()}>Show all</Button>
        </EmptyState>
      )}
      <p class="review-count muted" role="status">
        {listed.length < total && `${listed.length.toLocaleString("en")} of `}
        {counted(total, "comment")}
      </p>
    </>
  );
}

function NoComments({ review }: { review: Review }) {
  const { failure, answer } = review.notes.watching;
  if (failure.value) return <EmptyState title="The comments cannot be read">{failure.value}</EmptyState>;
  if (!answer.value) return <EmptyState title="Reading the comments…" />;
  return (
    <EmptyState icon={MessageSquare} title="No comments yet">
      {review.mayWrite() ? (
        <>
          <p>Pin one to a point or a box. For a shape, select it first.</p>
          <Button icon={MessageSquarePlus} onClick={() => (review.bench.tool.value = "comment")}>
            Add a comment
          </Button>
        </>
      ) : (
        "Viewers can read comments, but not write them."
      )}
    </EmptyState>
  );
}

function Row({ review, note }: { review: Review; note: Note }) {
  const replies = note.entries.slice(1).filter(hasText).length;
  const age = review.notes.ageOf(note.sha256);
  const detail = [
    authorOf(note)?.name,
    note.entries.every(isSaved) ? briefTime(note.entries[0]?.unixS ?? 0) : "waiting to be sent",
    assigneeOf(note) && `for ${assigneeOf(note)}`,
  ];
  return (
    <ListRow
      class="review-row"
      title={textOf(note).replace(/\s+/g, " ") || "(deleted)"}
      detail={detail.filter(Boolean).join(" · ")}
      selected={note.id === review.currentId.value}
      dim={isResolved(note)}
      onClick={() => review.visit(note)}
      leading={
        <span class="review-number" style={{ background: pinColourOf(note), color: ON_COLOUR }}>
          {note.number || "…"}
        </span>
      }
      trailing={
        <>
          {hasChanged(note) && <span class="review-changed">Changed</span>}
          {age && !hasChanged(note) && (
            <History
              class={note.areaChange ? "" : "review-old"}
              role="img"
              aria-label={`From a revision that is ${age}`}
            />
          )}
          {isResolved(note) && <CircleCheck class="review-done" role="img" aria-label="Resolved" />}
          {replies > 0 && (
            <span class="review-replies" aria-label={`Replies: ${replies}`}>
              <MessageSquare />
              {replies}
            </span>
          )}
        </>
      }
    />
  );
}
