import { effect, signal, type Signal } from "@preact/signals";
import { Monitor, Moon, Sun } from "lucide-preact";
import { remembered } from "../storage";
import type { Workbench } from "../workbench";

export const THEMES = [
  { value: "system", label: "Theme of the system", icon: Monitor },
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
];

export const chosenTheme = remembered("theme.1", "system");

/** Keeps the page, and `shown`, in the chosen theme. */
export function applyTheme(shown?: Signal<"dark" | "light">): void {
  const preference = matchMedia("(prefers-color-scheme: light)");
  const systemIsLight = signal(preference.matches);
  preference.addEventListener("change", () => (systemIsLight.value = preference.matches));
  effect(() => {
    const light = chosenTheme.value === "light" || (chosenTheme.value !== "dark" && systemIsLight.value);
    const root = document.documentElement;
    const theme = (root.dataset.theme = light ? "light" : "dark");
    if (shown) shown.value = theme;
    const surface = getComputedStyle(root).getPropertyValue("--surface");
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", surface);
  });
}

export function addThemes(bench: Workbench): void {
  applyTheme(bench.theme);
  for (const { value, ...face } of THEMES) {
    const checked = () => chosenTheme.value === value;
    bench.commands.push({ ...face, group: "Page", checked, run: () => (chosenTheme.value = value) });
  }
}
