// The keys of a link that say how it looks in 3D: 3d=55,25,1.2&ortho=1&stretch=4&explode=0.5&light=30&cut=0,0.2&clip=0,0,9,9

import { create } from "@bufbuild/protobuf";
import { BoxUmSchema, SpaceViewSchema, StagingSchema, type View } from "../generated/view_pb";

/** Unless `exact`, numbers are rounded to less than a pixel's worth. */
export function spaceParts({ space }: View, exact: boolean): string[] {
  if (!space) return [];
  const { tiltDeg, turnDeg, heightUm, orthographic, staging } = space;
  const { exaggeration = 1, explode = 0, lightDeg = 0, cutBottom = 0, cutTop = 0, clip } = staging ?? {};
  const part = (key: string, ...numbers: number[]) =>
    `${key}=${numbers.map((number) => (exact ? number : Number(number.toFixed(3)))).join(",")}`;
  return [
    part("3d", tiltDeg, turnDeg, heightUm),
    orthographic && "ortho=1",
    exaggeration !== 1 && part("stretch", exaggeration),
    explode && part("explode", explode),
    lightDeg && part("light", lightDeg),
    (cutBottom || cutTop) && part("cut", cutBottom, cutTop),
    clip && part("clip", clip.x0, clip.y0, clip.x1, clip.y1),
  ].filter((text) => typeof text === "string");
}

/** Each returns false if it could not read its value. `numbersOf` gives nothing unless it finds so many. */
export function spaceReaders(view: View, numbersOf: (value: string, count: number) => number[] | undefined) {
  const space = () => (view.space ??= create(SpaceViewSchema));
  const staging = () => (space().staging ??= create(StagingSchema, { exaggeration: 1 }));
  const reader = (key: string, count: number, take: (...numbers: number[]) => unknown) => {
    const read = (value: string) => {
      const numbers = numbersOf(value, count);
      if (numbers) take(...numbers);
      return numbers !== undefined;
    };
    return [key, read] as const;
  };
  return [
    reader("3d", 3, (tiltDeg, turnDeg, heightUm) => Object.assign(space(), { tiltDeg, turnDeg, heightUm })),
    reader("ortho", 1, (on) => (space().orthographic = on !== 0)),
    reader("stretch", 1, (exaggeration) => (staging().exaggeration = exaggeration)),
    reader("explode", 1, (explode) => (staging().explode = explode)),
    reader("light", 1, (lightDeg) => (staging().lightDeg = lightDeg)),
    reader("cut", 2, (cutBottom, cutTop) => Object.assign(staging(), { cutBottom, cutTop })),
    reader("clip", 4, (x0, y0, x1, y1) => (staging().clip = create(BoxUmSchema, { x0, y0, x1, y1 }))),
  ];
}
