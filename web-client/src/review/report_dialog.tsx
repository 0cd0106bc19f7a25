import { useSignal } from "@preact/signals";
import { Download } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { ReportRequest_Format, Review as ReviewService } from "../generated/review_pb";
import { messageOf, stemOf } from "../format";
import { Button, counted, Labelled, saveBlob, Segmented, Switch } from "../ui/kit";
import type { Review } from "./review";

const HTML = {
  format: ReportRequest_Format.HTML,
  label: "Report",
  suffix: "html",
  type: "text/html",
  about: "One HTML file with a picture of each finding, the markers and the file's SHA-256. Print it for a PDF.",
};
const KINDS = [
  HTML,
  {
    format: ReportRequest_Format.CSV,
    label: "CSV",
    suffix: "csv",
    type: "text/csv",
    about: "A row for each comment, for a spreadsheet.",
  },
  {
    format: ReportRequest_Format.JSON,
    label: "JSON",
    suffix: "json",
    type: "application/json",
    about: "Comments, drawings, bookmarks and waivers, for scripts.",
  },
  {
    format: ReportRequest_Format.LYRDB,
    label: "KLayout",
    suffix: "lyrdb",
    type: "application/xml",
    about: "A .lyrdb with a marker for each comment and drawing, for KLayout's marker browser.",
  },
];
const CHOICES = KINDS.map((kind) => ({ value: kind, label: kind.label }));

export function ReportDialog({ review }: { review: Review }) {
  const { bench, notes, filter } = review;
  const { calls, layout } = bench.viewer;
  const kind = useSignal(HTML);
  const filtered = useSignal(false);
  const progress = useSignal<number | undefined>(undefined);
  const problem = useSignal("");
  const closing = useMemo(() => new AbortController(), []);
  useEffect(() => () => closing.abort(), [closing]);

  const total = notes.comments.value.length;
  const listed = filter.comments.value.map(({ number }) => number).filter(Boolean);
  const mayFilter = listed.length > 0 && listed.length < total;
  const save = async () => {
    const { format, suffix, type } = kind.value;
    progress.value = 0;
    problem.value = "";
    try {
      const request = { format, numbers: mayFilter && filtered.value ? listed : [] };
      const options = { signal: closing.signal, onProgress: (fraction: number) => (progress.value = fraction) };
      const { file } = await calls.call(ReviewService.method.report, request, options);
      const stem = stemOf(layout.value?.info.name ?? "layout");
      saveBlob(await calls.download(file, type), `${stem}-review.${suffix}`);
      if (!closing.signal.aborted) bench.dialog.value = undefined;
    } catch (error) {
      problem.value = messageOf(error);
    }
    progress.value = undefined;
  };

  return (
    <div class="review-form">
      <Labelled label="Format">
        <Segmented label="Format" value={kind.value} options={CHOICES} onChange={(to) => (kind.value = to)} />
      </Labelled>
      <p class="muted review-explanation">{kind.value.about}</p>
      {mayFilter && (
        <Switch
          label={`Only the ${listed.length.toLocaleString("en")} listed, of ${counted(total, "comment")}`}
          checked={filtered.value}
          onChange={(to) => (filtered.value = to)}
        />
      )}
      {problem.value && (
        <p class="review-problem" role="alert">
          {problem.value}
        </p>
      )}
      <div class="dialog-actions">
        <Button kind="primary" icon={Download} disabled={progress.value !== undefined} onClick={() => void save()}>
          {progress.value === undefined ? "Download" : `Preparing… ${Math.round(progress.value * 100)}%`}
        </Button>
      </div>
    </div>
  );
}
