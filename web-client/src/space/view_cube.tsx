import { axesOf, dot3, plus3, type Angles, type Xyz } from "../view/eye";
import type { Viewport } from "../picture/viewport";
import type { Space } from "./space";

/** Each with the angles that face it. */
export const FACES = [
  { text: "TOP", label: "Look from above", tiltDeg: 0, turnDeg: 0 },
  { text: "S", label: "Look from the south", tiltDeg: 90, turnDeg: 0 },
  { text: "W", label: "Look from the west", tiltDeg: 90, turnDeg: 90 },
  { text: "N", label: "Look from the north", tiltDeg: 90, turnDeg: 180 },
  { text: "E", label: "Look from the east", tiltDeg: 90, turnDeg: -90 },
  { text: "BACK", label: "Look from below", tiltDeg: 180, turnDeg: 180 },
] as const;

const HALF_PX = 25;

/** A cube that turns with the chip. A tap on a face looks straight at that side. */
export function ViewCube({ space, viewport }: { space: Space; viewport: Viewport }) {
  const angles: Angles | undefined = viewport.camera.value.eye ?? space.pose;
  if (!angles) return null;
  const screen = axesOf(angles);
  const onScreen = (way: Xyz) => [dot3(way, screen.right), -dot3(way, screen.up)];
  const origin = { x: 0, y: 0, z: 0 };
  return (
    <svg class="view-cube" viewBox="-46 -46 92 92" role="group" aria-label="Orientation">
      {FACES.map((face) => {
        const { text, label, tiltDeg, turnDeg } = face;
        const { right, up, back } = axesOf(face);
        const facing = dot3(back, screen.back);
        if (facing < 0.02) return null;
        const matrix = [right, plus3(origin, up, -1), plus3(origin, back, HALF_PX)].flatMap(onScreen);
        const look = () => space.look({ tiltDeg, turnDeg });
        const onKeyDown = (event: KeyboardEvent) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          look();
        };
        return (
          <g
            key={text}
            role="button"
            tabindex={0}
            aria-label={label}
            transform={`matrix(${matrix.join(" ")})`}
            style={{ "--shade": `${Math.round(22 * (1 - facing))}%` }}
            onClick={look}
            onKeyDown={onKeyDown}
          >
            <title>{label}</title>
            <rect x={-HALF_PX} y={-HALF_PX} width={2 * HALF_PX} height={2 * HALF_PX} />
            <text y={4.5}>{text}</text>
          </g>
        );
      })}
    </svg>
  );
}
