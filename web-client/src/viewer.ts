import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { LayoutInfo, Loading } from "./generated/diecast_pb";
import type { Technology } from "./generated/technology_pb";
import { LayerTree } from "./model/layer_tree";
import { CallFailed, Calls } from "./net/calls";
import type { Connection, Conversation } from "./net/connection";
import type { Socket } from "./net/socket";
import type { DecoderChoice } from "./stream/decoder_choice";
import { Statistics } from "./stream/statistics";
import { Stream } from "./stream/stream";
import { centreOf, sameCamera, toLayout, type Camera } from "./view/camera";
import { Viewport } from "./picture/viewport";
import {
  findSubject,
  notFound,
  sameSubject,
  WHOLE_LAYOUT,
  wholeLayout,
  type FoundSubject,
  type Subject,
} from "./model/subject";
import type { Notice } from "./notice";

/** The layout on screen. It stays there, and can be moved, while the server is away. */
export interface OpenLayout {
  readonly id: string;
  readonly info: LayoutInfo;
  /** Rises with each connection and revision. A restarted server counts revisions afresh, so theirs cannot tell. */
  readonly serial: number;
  readonly layers: LayerTree;
  /** Absent if the file has no cells. */
  readonly top: FoundSubject["top"];
  /** What the last revision called its top cell, if this one has renamed it, as gdsfactory does with each parameter. */
  readonly formerTop?: string | undefined;
}

/** Nets or differences that the server draws over the dimmed chip. */
export interface Highlighting {
  /** `OpenLayout.serial` when the ids were answered. They are good for no other. */
  readonly serial: number;
  readonly highlights: readonly { readonly id: number; readonly color: number }[];
  /** Leaves the chip out. */
  readonly alone?: boolean;
}

/** Stands in for the bounds of a cell without shapes. */
const EMPTY_BOUNDS = { x0: -1000, y0: -1000, x1: 1000, y1: 1000 };

/** Ties the server, the viewport and the layer list together. The interface reads its signals and calls its methods. */
export class Viewer {
  readonly layout = signal<OpenLayout | undefined>(undefined);
  /** The top cell, and what is left out of it. */
  readonly subject = signal(wholeLayout());
  private readonly highlighting = signal<Readonly<Record<string, Highlighting | undefined>>>({});
  /** Under highlights the chip is dimmed, or left out. */
  readonly emphasis = computed(() => {
    const all = Object.values(this.highlighting.value).filter((one) => one?.highlights.length);
    return all.some((one) => one?.alone) ? "absent" : all.length ? "dimmed" : "full";
  });
  /** What each `Show` names. Absent for that of the layout's files. */
  readonly technology = signal<Technology | undefined>(undefined);
  readonly loading = signal<Loading | undefined>(undefined);
  readonly loadFailure = signal("");
  /** The canvas shows exactly what the layout holds. */
  readonly sharp = signal(false);
  /** Rises after each `Show`. The server answers questions about geometry for the last one. */
  readonly shown = signal(0);
  /** The top cell of the last `Show`, for questions about the hierarchy. */
  readonly shownTop = signal<number | undefined>(undefined);
  /** Absent while the camera moves. */
  readonly resting = signal<Camera | undefined>(undefined);
  /** What the user should hear about a new version of the file. */
  readonly news = signal<Notice | undefined>(undefined);
  /** What to show of a layout when it is first opened. */
  firstSubject: (layoutId: string, info: LayoutInfo) => Subject | undefined = () => undefined;

  /** The camera follows somebody else's. */
  steered = false;

  readonly calls = new Calls();
  readonly statistics = new Statistics();
  readonly viewport = new Viewport({
    onStir: () => (this.sharp.value = false),
    onDrawn: () => this.afterDraw(),
    onPicturesLost: () => {
      this.show();
      this.stream?.askForKeyFrame();
    },
  });

  /** Present once the connection has its layout. */
  private stream: Stream | undefined;
  /** Rises across connections, so that a new one's pictures replace the last one's. */
  private generation = 0;
  /** Ahead of `subject` while the server is being asked. */
  private wanted: Subject = WHOLE_LAYOUT;
  /** Stands for the latest revision that has been announced, until it is on screen. */
  private arriving: object | undefined;

  constructor(
    readonly connection: Connection,
    private readonly decoder: DecoderChoice,
  ) {
    document.addEventListener("visibilitychange", () => this.stream?.setHidden(document.hidden));

    effect(() => {
      void this.subject.value;
      void this.technology.value;
      void this.highlighting.value;
      if (this.layout.value?.layers.shown.value) untracked(() => this.show());
    });
    effect(() => {
      if (this.connection.state.value.kind === "locked") untracked(() => this.closeLayout());
    });
  }

  /** Takes up what the server has said so far. Call it once every feature is listening. */
  start(): void {
    this.connection.attend((socket, layoutId) => this.converse(socket, layoutId));
  }

  /**
   * Changes the top cell, the hidden cells or the depth. A new top cell is shown whole, unless `keepCamera`. Changes
   * add up, even while an earlier one waits for the server.
   */
  async choose(
    change: Partial<Subject> | ((now: Subject) => Partial<Subject>),
    { keepCamera = false } = {},
  ): Promise<void> {
    const info = this.layout.peek()?.info;
    if (!info) return;
    const wanted = (this.wanted = { ...this.wanted, ...(typeof change === "function" ? change(this.wanted) : change) });
    if (this.arriving || sameSubject(wanted, this.subject.peek())) return;
    try {
      const found = await findSubject(this.calls, info, wanted, this.subject.peek());
      const layout = this.layout.peek();
      if (this.wanted === wanted && layout?.info.revision === info.revision) this.present(layout, found, keepCamera);
    } finally {
      if (this.wanted === wanted) this.wanted = this.subject.peek();
    }
  }

  /** Replaces the highlights of one feature. All features together may have 32. */
  highlight(feature: string, highlighting: Highlighting | undefined): void {
    const all = this.highlighting.peek();
    if (JSON.stringify(all[feature]) !== JSON.stringify(highlighting))
      this.highlighting.value = { ...all, [feature]: highlighting };
  }

  measureRoundTrip(): void {
    this.stream?.ping();
  }

  private converse(socket: Socket, layoutId: string): Conversation {
    const stream = new Stream(socket, {
      pictures: this.viewport.pictures,
      choice: this.decoder,
      statistics: this.statistics,
      onComplete: () => this.viewport.redraw(),
      onBroken: () => socket.abandon("A picture from the server could not be decoded."),
    });
    this.loadFailure.value = "";
    return {
      onMessage: (message, sizeBytes) => {
        this.statistics.received(sizeBytes);
        if (message.case === "loading") this.loading.value = message.value;
        else if (message.case === "loadFailed") this.loadFailure.value = message.value.message;
        else if (message.case === "layout") void this.receiveLayout(socket, stream, layoutId, message.value);
        else if (message.case === "reply" || message.case === "event") this.calls.receive(message);
        else stream.receive(message);
      },
      onClose: () => {
        stream.close();
        this.calls.detach();
        this.stream = this.arriving = undefined;
        this.loading.value = undefined;
        this.sharp.value = false;
      },
    };
  }

  private async receiveLayout(socket: Socket, stream: Stream, id: string, info: LayoutInfo): Promise<void> {
    const previous = this.layout.value;
    const isReload = this.stream === stream;
    if (previous && isReload && previous.info.revision === info.revision) {
      this.layout.value = { ...previous, info }; // Only the device has changed.
      return;
    }
    if (document.hidden) stream.setHidden(true);
    const earlier = previous?.id === id ? previous : undefined;
    if (!earlier) this.wanted = this.firstSubject(id, info) ?? WHOLE_LAYOUT;

    // The server draws nothing before the first `Show`, so the old picture stays while names are looked up.
    const arriving = (this.arriving = {});
    this.calls.prepare(socket, info.revision);
    let found = wholeLayout(info);
    let wanted;
    do {
      wanted = this.wanted;
      try {
        found = await findSubject(this.calls, info, wanted, found);
      } catch (error) {
        if (!(error instanceof CallFailed && error.quiet))
          this.news.value = { text: `The cells could not be set. ${(error as Error).message}`, tone: "warning" };
      }
      if (this.arriving !== arriving) return;
    } while (wanted !== this.wanted);

    this.arriving = undefined;
    this.stream = stream;
    this.loading.value = undefined;
    const serial = (previous?.serial ?? 0) + 1;
    const wasOnTop = earlier?.top?.cell === earlier?.info.topCell && earlier?.top?.name === wanted.topCell;
    const formerTop = wasOnTop && found.top && found.topCell !== wanted.topCell ? wanted.topCell : undefined;
    this.present(
      { id, info, serial, layers: new LayerTree(info.rows, id, earlier?.layers), top: undefined, formerTop },
      found,
      false,
    );
    this.calls.attach(socket, info.revision);

    const lost = earlier ? notFound(formerTop ? { ...wanted, topCell: "" } : wanted, found) : [];
    const text = [...(isReload ? ["The file changed, and this is its new version."] : []), ...lost].join(" ");
    if (text) this.news.value = { text, tone: lost.length ? "warning" : "plain" };
  }

  private present(layout: OpenLayout, found: FoundSubject, keepCamera: boolean): void {
    const before = this.layout.peek();
    const { top } = found;
    if (layout.top !== top) {
      const { rig } = this.viewport;
      const isSameCell =
        before?.id === layout.id && [top?.name, layout.formerTop ?? top?.name].includes(before.top?.name);
      const scale = (before ?? layout).info.dbuUm / layout.info.dbuUm;
      if (!isSameCell || scale !== 1) this.hidePictures();

      const { destination, isFit } = rig;
      const { x, y } = toLayout(destination, centreOf(rig.size));
      rig.open(top?.boundsDbu ?? EMPTY_BOUNDS, before?.id === layout.id ? destination.orientation : 0);
      if (keepCamera || (isSameCell && !isFit))
        rig.lookAt({ x: x * scale, y: y * scale }, destination.dbuPerPx * scale);
    }
    batch(() => {
      this.layout.value = layout.top === top ? layout : { ...layout, top };
      this.wanted = this.subject.value = found;
    });
  }

  private closeLayout(): void {
    this.layout.value = undefined;
    this.wanted = this.subject.value = wholeLayout();
    this.hidePictures();
  }

  private hidePictures(): void {
    this.viewport.pictures.hideBefore(this.generation + 1);
  }

  private show(): void {
    const layout = this.layout.value;
    if (!layout?.top) return;
    this.sharp.value = false;
    const { info, top, layers } = layout;
    const { hidden, maxDepth } = this.subject.value;
    const current = Object.values(this.highlighting.value).flatMap((one) => (one?.serial === layout.serial ? one : []));
    this.stream?.show({
      generation: ++this.generation,
      revision: info.revision,
      topCell: top.cell,
      hiddenCells: hidden.bits,
      maxDepth,
      technology: this.technology.value,
      highlights: current.flatMap(({ highlights }) => highlights),
      highlightsAlone: current.some(({ alone }) => alone),
      ...layers.shown.value,
    });
    this.shown.value = this.generation;
    this.shownTop.value = top.cell;
    this.viewport.redraw();
  }

  private afterDraw(): void {
    const { camera, size, moving } = this.viewport.rig;
    const rested = this.resting.peek();
    if (moving || !rested || !sameCamera(rested, camera)) this.resting.value = moving ? undefined : camera;
    if (!this.viewport.usable) return;
    this.stream?.look(camera, size, moving, this.steered);
    this.sharp.value = this.stream?.exact === true && Number.isInteger(camera.left) && Number.isInteger(camera.top);
  }
}
