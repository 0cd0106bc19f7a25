// A search as the text of the library's fragment: find=sram%201k&in=projects/soc&only=comments&sort=size

import { escaped, partsOf, unescaped } from "../net/fragment";
import { EVERYTHING, ORDERS, SHELVES, type Query } from "./finding";

const KEYS = /^(find|in|only|sort)=(.*)/s;

export function queryToText({ text, folder, shelf, order }: Query): string {
  const parts = [
    text && `find=${escaped(text)}`,
    folder && `in=${folder.split("/").map(escaped).join("/")}`,
    shelf && `only=${shelf}`,
    order !== EVERYTHING.order && `sort=${order}`,
  ];
  return parts.filter(Boolean).join("&");
}

/** `rest` is what belongs to a layout's page: a link from a server that showed one file names no layout. */
export function readQuery(fragment: string): { query: Query; rest: string } {
  const values = new Map<string, string>();
  const rest = partsOf(fragment).filter((part) => {
    const [, key, value = ""] = KEYS.exec(part) ?? [];
    if (key) values.set(key, unescaped(value));
    return !key;
  });
  const oneOf = <Table extends object>(table: Table, key = "") =>
    Object.hasOwn(table, key) ? (key as keyof Table) : undefined;
  const query = {
    text: values.get("find") ?? "",
    folder: values.get("in") ?? "",
    shelf: oneOf(SHELVES, values.get("only")),
    order: oneOf(ORDERS, values.get("sort")) ?? EVERYTHING.order,
  };
  return { query, rest: rest.join("&") };
}
