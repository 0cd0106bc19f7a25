import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findCode } from "../../src/net/location";
import { Socket } from "../../src/net/socket";

class QuietSocket {
  static readonly OPEN = 1;
  static latest: QuietSocket;
  readonly readyState = 1;
  readonly send = vi.fn();
  readonly close = vi.fn();
  onmessage?: (event: { data: ArrayBuffer }) => void;

  constructor(readonly url: URL) {
    QuietSocket.latest = this;
  }
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal("WebSocket", QuietSocket);
  vi.stubGlobal("location", new URL("https://example.test/chips/?from=mail"));
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

function openSocket(watchful = false) {
  const onSilence = vi.fn();
  const onClose = vi.fn();
  const socket = new Socket(
    "socket?layout=abc",
    { onOpen: vi.fn(), onMessage: vi.fn(), onSilence, onClose },
    () => watchful,
  );
  const answer = () => QuietSocket.latest.onmessage?.({ data: new ArrayBuffer(0) });
  answer();
  return { socket, onSilence, onClose, answer };
}

test("the socket is beside the page, also under a proxy's prefix", () => {
  openSocket();
  expect(QuietSocket.latest.url.href).toBe("wss://example.test/chips/socket?layout=abc");
});

test("a server that owes an answer and ignores a ping is given up", () => {
  const { socket, onClose } = openSocket();
  socket.expectAnswer();
  vi.runAllTimers();
  expect(QuietSocket.latest.send).toHaveBeenCalledOnce();
  expect(onClose).toHaveBeenCalledOnce();
});

test("a server that is slow to draw but answers the ping is kept", () => {
  const { socket, onClose, answer } = openSocket();
  socket.expectAnswer();
  vi.runOnlyPendingTimers();
  answer();
  expect(vi.getTimerCount()).toBe(0);
  expect(onClose).not.toHaveBeenCalled();
});

test("a watchful socket pings at rest, and reports each second without an answer", () => {
  const { socket, onSilence, onClose, answer } = openSocket(true);
  vi.advanceTimersByTime(4000);
  expect(QuietSocket.latest.send).toHaveBeenCalledOnce();
  expect(onSilence).toHaveBeenCalledTimes(2);
  expect(socket.isSilent).toBe(true);
  answer();
  expect(socket.isSilent).toBe(false);
  expect(onClose).not.toHaveBeenCalled();
});

const CODE = "0123456789abcdef0123456789abcdef";

test.each([
  `https://192.168.1.2:7420/#code=${CODE}`,
  `Open: <http://localhost/#code=${CODE.toUpperCase()}>.\r\n`,
  `http://localhost/#code=${CODE.slice(0, 9)}\n  ${CODE.slice(9)}`,
  `http://localhost/%23code%3D${CODE}`,
  `http://localhost/#code=${CODE} and see you at ten`,
  ` ${CODE} `,
])("the code is found in %j", (text) => {
  expect(findCode(text)).toBe(CODE);
});

test.each(["", "http://localhost/", `#code=${CODE.slice(1)}`])("there is no code in %j", (text) => {
  expect(findCode(text)).toBeUndefined();
});
