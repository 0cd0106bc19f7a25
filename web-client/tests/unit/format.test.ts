import { expect, test } from "vitest";
import { formatCoordinate, roundLength, shortened } from "../../src/format";

test.each([
  [0.00049, "200 pm"],
  [0.0011, "1 nm"],
  [0.73, "500 nm"],
  [1, "1 µm"],
  [999, "500 µm"],
  [2400, "2 mm"],
])("the scale bar within %f um is %s", (limitUm, label) => {
  expect(roundLength(limitUm).label).toBe(label);
});

test.each([
  [1234.4, 0.001, "1.234"],
  [-0.2, 0.001, "0.000"],
  [3, 0.0025, "0.0075"],
  [-7, 1, "-7"],
  [10_000_001, 0.0009999999999999998, "10000.001"],
])("%f units of %f um read %s", (valueDbu, dbuUm, text) => {
  expect(formatCoordinate(valueDbu, dbuUm)).toBe(text);
});

test("a name is one line of bounded length, with its control characters showing", () => {
  expect(shortened("a\nb\0c\u202ed")).toBe("a␊b␀c\ufffdd");
  expect(shortened("x".repeat(10_000))).toBe(`${"x".repeat(200)}…`);
});
