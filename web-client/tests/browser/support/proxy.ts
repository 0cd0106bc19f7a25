import { once } from "node:events";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import { connect, type AddressInfo } from "node:net";
import type { Duplex } from "node:stream";

export const PROXY_SECRET = "shared-by-the-proxy-and-the-servers-of-the-tests";
const PREFIX = "/chips/";

/** A company's proxy: it serves under a prefix, and sends strangers to a form that drops the address's fragment. */
export class SignInProxy {
  /** The server that gets new requests. Without one, they are answered with 503. */
  port: number | undefined;
  /** Users, by their cookie. Clearing it signs everybody out. */
  readonly sessions = new Map<string, string>();
  /** How many requests it has answered with 503. */
  unavailable = 0;

  private readonly listener = createServer((asked, answer) => this.pass(asked, answer));
  private readonly sockets = new Set<Duplex>();
  private lastSession = 0;

  static async start(): Promise<SignInProxy> {
    const proxy = new SignInProxy();
    proxy.listener.on("connection", (socket) => proxy.sockets.add(socket));
    proxy.listener.on("upgrade", (asked, browser) => proxy.tunnel(asked, browser));
    await once(proxy.listener.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get address(): string {
    return `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}${PREFIX}`;
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
    this.listener.close();
  }

  private headersFor({ headers }: IncomingMessage) {
    const user = this.sessions.get(headers.cookie ?? "");
    return user && { ...headers, "diecast-proxy-secret": PROXY_SECRET, "x-forwarded-user": user };
  }

  private pass(asked: IncomingMessage, answer: ServerResponse): void {
    const url = new URL(asked.url ?? "", this.address);
    const headers = this.headersFor(asked);
    if (url.pathname === "/sign-in") this.signIn(url, answer);
    else if (!url.pathname.startsWith(PREFIX)) answer.writeHead(404).end();
    else if (!headers) answer.writeHead(302, { location: `/sign-in?to=${encodeURIComponent(url.href)}` }).end();
    else if (!this.port) answer.writeHead(503).end(`No server is available (${++this.unavailable}).`);
    else {
      const path = asked.url?.slice(PREFIX.length - 1);
      const passed = request({ host: "127.0.0.1", port: this.port, method: asked.method, path, headers }, (reply) =>
        reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers)),
      );
      asked.pipe(passed).on("error", () => (answer.headersSent ? answer.destroy() : answer.writeHead(502).end()));
    }
  }

  private signIn({ searchParams }: URL, answer: ServerResponse): void {
    const [user, to] = [searchParams.get("user"), searchParams.get("to") ?? ""];
    if (user) {
      const cookie = `session=${++this.lastSession}`;
      this.sessions.set(cookie, user);
      answer.writeHead(303, { location: to, "set-cookie": cookie }).end();
    } else {
      const fields = `<input name=user aria-label=User><input type=hidden name=to value="${to}">`;
      answer.writeHead(200, { "content-type": "text/html" }).end(`<form action=/sign-in>${fields}</form>`);
    }
  }

  private tunnel(asked: IncomingMessage, browser: Duplex): void {
    const headers = this.headersFor(asked);
    if (!headers || !this.port) {
      browser.end("HTTP/1.1 503 Service Unavailable\r\n\r\n");
      return;
    }
    const server = connect(this.port, "127.0.0.1").setNoDelay();
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    server.write(`GET ${asked.url?.slice(PREFIX.length - 1)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    this.sockets.add(server);
    browser.pipe(server).on("error", () => browser.destroy());
    server.pipe(browser).on("error", () => server.destroy());
  }
}
