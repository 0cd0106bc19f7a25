import { INKS, linePath, onScreen } from "../canvas/drawing";
import { abridged, drawTag } from "../canvas/tags";
import { mix, toScreen, type Point, type Spot } from "../view/camera";
import type { Painting } from "../workbench";
import { OWN_SEAT, TRAIL_MS, type CursorPoint, type Cursors, type TrailPoint } from "./cursors";
import { colourOf } from "./looks";
import { type People } from "./people";

/** In a crowd, only those who moved last are named. */
const MAX_TAGS = 8;
const LASER = { beam: "#ff2d3d", core: "#ffffff" };
const ARROW = "M0 0 L13.5 6.2 L7.6 8 L5.4 14 Z";

const spotOf = ({ heights }: Painting, { x, y, height = 1 }: CursorPoint): Spot => ({
  x,
  y,
  z: heights && mix(heights.bottom, heights.top, height),
});

export function paintCursors(painting: Painting, cursors: Cursors, people: People): void {
  const members = people.members.value;
  const nowMs = Math.max(cursors.clockMs.value, performance.now());
  const drawn = [...cursors.bySeat]
    .filter(([seat]) => seat === OWN_SEAT || members.get(seat)?.away === false)
    .sort(([, a], [, b]) => Number(a.laser) - Number(b.laser) || a.movedMs - b.movedMs);
  drawn.forEach(([seat, cursor], index) => {
    for (const stroke of cursor.strokes) paintTrail(painting, stroke, nowMs);
    const atPx = toScreen(painting.camera, spotOf(painting, cursor.at(nowMs)));
    if (!cursor.shown || !onScreen(painting, atPx, 16)) return;
    const person = members.get(seat)?.person;
    if (cursor.laser) paintDot(painting, atPx);
    else if (person) paintArrow(painting, atPx, colourOf(person));
    if (person && index >= drawn.length - MAX_TAGS) {
      const tagPx = { x: atPx.x + 12, y: atPx.y + 14 };
      drawTag(painting, abridged(person.name, 24), tagPx, { color: colourOf(person), anchor: { x: 0, y: 0 } });
    }
  });
}

function paintArrow({ context }: Painting, { x, y }: Point, color: string): void {
  const arrow = new Path2D(ARROW);
  context.save();
  context.translate(x, y);
  context.scale(1.2, 1.2);
  context.lineJoin = "round";
  context.lineWidth = 2.5;
  context.strokeStyle = INKS.dark.halo;
  context.stroke(arrow);
  context.fillStyle = color;
  context.fill(arrow);
  context.restore();
}

function paintDot({ context }: Painting, { x, y }: Point): void {
  const glow = context.createRadialGradient(x, y, 0, x, y, 16);
  glow.addColorStop(0.16, LASER.core);
  glow.addColorStop(0.26, LASER.beam);
  glow.addColorStop(0.42, LASER.beam);
  glow.addColorStop(0.5, `${LASER.beam}70`);
  glow.addColorStop(1, `${LASER.beam}00`);
  context.fillStyle = glow;
  context.fillRect(x - 16, y - 16, 32, 32);
}

/** It fades by thinning, since translucent segments would show their joints. */
function paintTrail(painting: Painting, stroke: readonly TrailPoint[], nowMs: number): void {
  const { context } = painting;
  const segments = stroke.flatMap((point, index) => {
    const life = 1 - (nowMs - point.timeMs) / TRAIL_MS;
    return life > 0
      ? [
          {
            life,
            path: linePath(
              painting,
              [stroke[index - 1] ?? point, point].map((end) => spotOf(painting, end)),
            ),
          },
        ]
      : [];
  });
  context.lineCap = "round";
  for (const [color, widthPx] of [
    [INKS.dark.halo, 9],
    [LASER.beam, 7],
    [LASER.core, 2],
  ] as const) {
    context.strokeStyle = color;
    for (const { life, path } of segments) {
      context.lineWidth = widthPx * life;
      context.stroke(path);
    }
  }
}
