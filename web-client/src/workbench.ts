import { signal, type ReadonlySignal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import type { FunctionComponent } from "preact";
import type { LayerId, View } from "./generated/view_pb";
import { CallFailed } from "./net/calls";
import { messageOf } from "./format";
import type { Notice } from "./notice";
import type { Camera, Point, Size, Spot } from "./view/camera";
import type { Heights } from "./view/heights";
import type { Viewer } from "./viewer";

/** Something that a key, a button or the palette can do. */
export interface Command {
  readonly label: string;
  /** Its heading in the help sheet and the palette. */
  readonly group: string;
  /**
   * Values of `KeyboardEvent.key`, after "Ctrl+" (also Command) or "Alt+" if so. A letter in upper case takes Shift.
   * Of the commands that share a key, the first that is enabled runs.
   */
  readonly keys?: readonly string[];
  /** Its keys with Ctrl also work in a text field. */
  readonly whileTyping?: boolean;
  readonly icon?: LucideIcon;
  /** Signals that these two read are tracked. */
  readonly enabled?: () => boolean;
  readonly checked?: () => boolean;
  /** Also offered in the top bar's menu. */
  readonly inMenu?: boolean;
  readonly run: () => void;
}

/** A tab of the side dock, or a sheet on a small screen. */
export interface Panel {
  readonly id: string;
  readonly label: string;
  readonly icon: LucideIcon;
  readonly keys?: readonly string[];
  readonly available?: () => boolean;
  readonly badge?: () => number;
  /** The user opened it by its tab or key. */
  readonly onOpen?: () => void;
  /** Icon buttons beside the title. */
  readonly Actions?: FunctionComponent;
  /** Laid out as a flex column. */
  readonly Body: FunctionComponent;
}

/** What is drawn over the layout. The context's units are CSS pixels, and so are those of `camera` and `size`. */
export interface Painting {
  readonly context: CanvasRenderingContext2D;
  readonly camera: Camera;
  readonly size: Size;
  readonly dbuUm: number;
  readonly theme: "dark" | "light";
  /** Present in 3D, where points without a height lie on top of the stack. */
  readonly heights?: Heights | undefined;
}

/** Draws over the layout, whenever the camera or a signal that `paint` read has changed. */
export interface Overlay {
  /** Higher is drawn later, and asked first about a tap. */
  readonly order: number;
  /** Left out of an exported picture, as cursors are. */
  readonly transient?: boolean;
  /** It makes sense in 3D too. Otherwise it is neither drawn nor tapped there. */
  readonly inSpace?: boolean;
  readonly paint: (painting: Painting) => void;
  /** It waits for something to draw, and so must an exported picture. Signals that it reads are tracked. */
  readonly pending?: () => boolean;
  /** Returns true if the tap was meant for something of this overlay. */
  readonly tap?: (at: Pointing) => boolean;
}

export interface Pointing {
  /** In 3D, a tool's tap has the point that it hit, and all others a point on top of the stack. */
  readonly dbu: Spot;
  /** Of a tool's tap in 3D: the layer that it hit, or that it hit none. */
  readonly layer?: LayerId | undefined;
  readonly missed?: boolean;
  readonly cssPx: Point;
  /** How far off this pointer may be. */
  readonly reachDbu: number;
  /** "mouse", "touch" or "pen". */
  readonly kind: string;
  readonly shift: boolean;
}

/** Follows one pointer from where it went down. */
export interface Drag {
  move(to: Pointing): void;
  end(at: Pointing): void;
  cancel(): void;
}

/** What one pointer does on the canvas. Two fingers, the wheel and the middle button always move the camera. */
export interface Tool {
  readonly id: string;
  readonly label: string;
  readonly icon: LucideIcon;
  readonly keys?: readonly string[];
  readonly available?: () => boolean;
  /** In 3D it takes taps, or drags too, which then no longer orbit. Without this it is unavailable there. */
  readonly inSpace?: true | "drags";
  /** A line that says what to do, with the tool's options. */
  readonly Options?: FunctionComponent;
  readonly tap?: (at: Pointing) => void;
  readonly hover?: (at: Pointing | undefined) => void;
  /** Without this, or if it returns nothing, a drag pans. */
  readonly drag?: (from: Pointing) => Drag | undefined;
  /** Like `drag`, for a finger or pen that has rested where it went down. */
  readonly hold?: (at: Pointing) => Drag | undefined;
  /** Escape was pressed, or another tool chosen. Returns true if there was something to give up. */
  readonly cancel?: () => boolean;
}

export interface Restoring {
  /** False leaves the camera where it is, and does not count as a move of the user's. */
  readonly camera?: boolean;
  readonly glideMs?: number;
}

/** One feature's share of a `View`. */
export interface ViewPart {
  /** Signals that it reads are tracked. */
  readonly capture: (view: View) => void;
  /** Returns a sentence for each thing that could not be restored. */
  readonly restore: (view: View, how?: Restoring) => string[] | Promise<string[]>;
}

/** State that followers mirror, such as rulers. It is opaque to the server, and a few kB at most. */
export interface Mirrored {
  readonly id: string;
  readonly own: ReadonlySignal<Uint8Array>;
  /** Takes the leader's, which is not to be trusted, or nothing when following ends. */
  readonly mirror: (state: Uint8Array | undefined) => void;
}

export interface OpenDialog {
  readonly title: string;
  readonly Body: FunctionComponent;
  readonly wide?: boolean;
}

/** Where features meet the frame of the page, and each other. Each adds its parts before the page is first drawn. */
export class Workbench {
  readonly commands: Command[] = [];
  readonly panels: Panel[] = [];
  readonly tools: Tool[] = [];
  readonly overlays: Overlay[] = [];
  readonly viewParts: ViewPart[] = [];
  readonly mirrored: Mirrored[] = [];
  /** Each is true while the user draws or writes at a place, which a leader must not move. Its signals are tracked. */
  readonly handiwork: (() => boolean)[] = [];
  readonly topBarItems: FunctionComponent[] = [];
  /** Follow the file's name in the top bar. */
  readonly titleItems: FunctionComponent[] = [];
  /** Follow the buttons that zoom and fit. */
  readonly viewButtons: FunctionComponent[] = [];
  /** Stacked with the minimap. */
  readonly cornerItems: FunctionComponent[] = [];
  /** Stacked at the top of the canvas. */
  readonly banners: FunctionComponent[] = [];
  /** What pointers can do, for the help sheet. */
  readonly gestures: { readonly label: string; readonly how: string }[] = [];
  /** Float over the canvas, and place themselves. */
  readonly stageItems: FunctionComponent[] = [];
  /** Each returns true if it takes a file that was dropped on the page. */
  readonly dropTargets: ((file: File) => boolean)[] = [];

  /** The ids of the open panel and the chosen tool. */
  readonly panel = signal<string | undefined>(undefined);
  readonly tool = signal("select");
  readonly dialog = signal<OpenDialog | undefined>(undefined);
  /** Shown for a few seconds. */
  readonly notice = signal<Notice | undefined>(undefined);
  /** Of the page. */
  readonly theme = signal<"dark" | "light">("dark");
  /** The colour behind the chip, which is a choice of its own: a die looks best on dark in either theme. */
  readonly ground = signal<"dark" | "light">("dark");

  constructor(readonly viewer: Viewer) {}

  /** Signals that it reads are tracked. */
  offers({ available, inSpace }: Tool): boolean {
    return available?.() !== false && (inSpace !== undefined || !this.viewer.viewport.inSpace.value);
  }

  say(text: string, action?: Notice["action"]): void {
    this.notice.value = { text, action };
  }

  warn(text: string, action?: Notice["action"]): void {
    this.notice.value = { text, tone: "warning", action };
  }

  /** Tells the user why something that they asked for failed. */
  readonly report = (error: unknown): void => {
    if (error instanceof CallFailed && error.quiet) return;
    this.warn(messageOf(error));
  };

  /** The same for what nothing will ask for again, which must also be missed aloud while the server is away. */
  readonly reportLoss = (error: unknown): void => {
    if (error instanceof CallFailed && error.kind === "offline") this.warn(error.message);
    else this.report(error);
  };
}
