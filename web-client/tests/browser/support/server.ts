import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import { expect } from "vitest";
import { Background, eventually } from "./process";
import { Relay } from "./relay";
import { writeTestChip } from "./test_chip";

const PROGRAM = process.env.DIECAST ?? fileURLToPath(new URL("../../../../build/diecast", import.meta.url));

const CORPUS = process.env.DIECAST_CORPUS ?? fileURLToPath(new URL("../../../../../shared/corpus", import.meta.url));

const LISTENING = /Listening on port (\d+)/;

/** For `describe.skipIf(!hasCorpus)`. */
export const hasCorpus = existsSync(CORPUS);
export const corpusFile = (path: string): string => join(CORPUS, path);

/** The real program, serving a layout behind a relay. */
export class Server {
  /** Removed by `close`. */
  readonly folder = mkdtempSync(join(tmpdir(), "diecast-browser-"));
  data = join(this.folder, "data");
  readonly chip: string;
  private readonly flags: string[];
  private process: Background | undefined;
  private printed = new URL("http://127.0.0.1");
  relay!: Relay;

  private constructor(chip: string | ((folder: string) => string), flags: string[]) {
    this.flags = flags.map((flag) => flag.replace("{folder}", this.folder));
    this.chip = typeof chip === "string" ? chip : chip(this.folder);
  }

  /** Serves the test chip. */
  static start(...flags: string[]): Promise<Server> {
    return Server.serve(writeTestChip, ...flags);
  }

  /** `chip` is a file, or writes one into the server's folder and returns its path. */
  static serve(chip: string | ((folder: string) => string), ...flags: string[]): Promise<Server> {
    return new Server(chip, flags).begin();
  }

  /** Another server of the same cluster. */
  twin(): Promise<Server> {
    return Object.assign(new Server(this.chip, this.flags), { data: this.data }).begin();
  }

  /** Exactly as the server printed it. */
  get printedLink(): string {
    return this.printed.href;
  }

  /** Through the relay. */
  link(host = "127.0.0.1"): string {
    return `${this.address(host)}${this.printed.hash}`;
  }

  /** The page, without a code. */
  address(host = "127.0.0.1"): string {
    return `${this.printed.protocol}//${host}:${this.relay.port}/`;
  }

  async resume(): Promise<void> {
    const where = ["--listen", "127.0.0.1:0", "--data", this.data];
    this.process = new Background(PROGRAM, ["serve", this.chip, "--device", "cpu", ...where, ...this.flags]);
    const { process } = this;
    if (this.flags.includes("--proxy-secret-file")) {
      // It prints no link.
      await eventually(() => expect(process.errors).toMatch(LISTENING));
      this.printed.port = LISTENING.exec(process.errors)?.[1] ?? "";
    } else this.printed = new URL(await process.line(/^Open: (\S+)/));
  }

  /** `resume` starts it again, with the same data and behind the same address. */
  async halt(signal?: NodeJS.Signals): Promise<void> {
    await this.process?.stop(signal);
  }

  get pid(): number | undefined {
    return this.process?.pid;
  }

  /** Runs another command of the program, and returns its standard output. */
  async run(...args: string[]): Promise<string> {
    return (await promisify(execFile)(PROGRAM, args, { maxBuffer: Infinity })).stdout;
  }

  /** What `diecast render` draws. */
  async render(...options: string[]): Promise<PNG> {
    const out = join(this.folder, "render.png");
    await this.run("render", this.chip, "--device", "cpu", ...options, "-o", out);
    return PNG.sync.read(readFileSync(out));
  }

  async close(): Promise<void> {
    this.relay.close();
    await this.halt();
    rmSync(this.folder, { recursive: true });
  }

  private async begin(): Promise<this> {
    await this.resume();
    this.relay = await Relay.start(() => Number(this.printed.port));
    return this;
  }
}
