import { useEffect, useState } from "preact/hooks";
import { remembered, tabStore } from "../storage";
import type { Viewer } from "../viewer";

const PERIOD_MS = 1000;

export const showsStatistics = remembered("statistics.1", false, tabStore);

const measure = (value: number | undefined, decimals: number, unit: string) =>
  value === undefined ? undefined : `${value.toFixed(decimals)} ${unit}`;

/** The only part of the page that runs at rest, and only while it is open in a visible tab. */
export function StatisticsOverlay({ viewer, device }: { viewer: Viewer; device: string }) {
  const [readings, setReadings] = useState(() => ({ ...viewer.statistics.read(), framesPerS: 0, mbitPerS: 0 }));
  useEffect(() => {
    let timer: ReturnType<typeof setInterval> | undefined;
    const follow = () => {
      clearInterval(timer);
      if (document.hidden) return;
      viewer.measureRoundTrip();
      timer = setInterval(() => {
        setReadings(viewer.statistics.read());
        viewer.measureRoundTrip();
      }, PERIOD_MS);
    };
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", follow);
    };
  }, [viewer]);

  const rows = {
    "Frame rate": measure(readings.framesPerS, 0, "fps"),
    Bitrate: measure(readings.mbitPerS, 2, "Mbit/s"),
    "Round trip": measure(readings.roundTripMs, 1, "ms"),
    Render: measure(readings.renderMs, 1, "ms"),
    Encode: measure(readings.encodeMs, 1, "ms"),
    Decode: measure(readings.decodeMs, 1, "ms"),
    Frame: readings.frameSize,
    Device: device,
    Encoder: readings.encoder,
    Decoder: readings.decoder,
  };
  return (
    <dl class="statistics floating" aria-label="Statistics">
      {Object.entries(rows).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}
