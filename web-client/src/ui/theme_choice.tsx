import { Segmented } from "./fields";
import { chosenTheme, THEMES } from "./theme";

/** The foot of a page's menu. */
export function ThemeChoice() {
  return (
    <div class="theme-choice">
      Theme
      <Segmented
        label="Theme"
        value={chosenTheme.value}
        options={THEMES}
        onChange={(theme) => (chosenTheme.value = theme)}
      />
    </div>
  );
}
