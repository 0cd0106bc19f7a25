import { ChevronLeft, Menu as MenuIcon, TriangleAlert } from "lucide-preact";
import { libraryAddress } from "../net/visits";
import type { OpenLayout } from "../viewer";
import type { Workbench } from "../workbench";
import { Account } from "../ui/account";
import { counted, shortened } from "../format";
import { grouped } from "./help";
import logo from "../ui/logo.svg";
import { Menu } from "../ui/menu";
import { PopoverButton } from "../ui/popover";
import { Items } from "../ui/items";
import { ThemeChoice } from "../ui/theme_choice";

export function TopBar({ bench, layout }: { bench: Workbench; layout: OpenLayout }) {
  const name = shortened(layout.info.name);
  return (
    <header class="top-bar">
      {bench.viewer.connection.access.inLibrary.value ? (
        <a class="home" href={libraryAddress()} title="Back to the library" aria-label="Back to the library">
          <ChevronLeft />
          <img class="logo" src={logo} alt="" />
        </a>
      ) : (
        <img class="logo" src={logo} alt="diecast" />
      )}
      <div class="titles">
        <h1 class="clip" title={name}>
          {name}
        </h1>
        <Items of={bench.titleItems} />
      </div>
      <WarningButton bench={bench} layout={layout} />
      <Items of={bench.topBarItems} />
      <PopoverButton label="Menu" icon={MenuIcon}>
        {(close) => <MainMenu bench={bench} onClose={close} />}
      </PopoverButton>
    </header>
  );
}

function MainMenu({ bench, onClose }: { bench: Workbench; onClose: () => void }) {
  const groups = grouped(bench.commands.filter(({ inMenu }) => inMenu)).map(([, commands]) => commands);
  // Commands that are alone in their groups share a section.
  const isJoined = (at: number) => groups[at]?.length === 1 && groups[at + 1]?.length === 1;
  return (
    <>
      <Menu
        items={groups.flatMap((commands, at) => (isJoined(at) ? commands : [...commands, "separator" as const]))}
        tiles={groups[0]?.length}
        onClose={onClose}
      />
      <Account access={bench.viewer.connection.access} />
      <ThemeChoice />
    </>
  );
}

function WarningButton({ bench, layout: { info } }: { bench: Workbench; layout: OpenLayout }) {
  const warnings = [info.deviceNotice, ...info.warnings].filter(Boolean);
  if (!warnings.length) return null;
  const Body = () => (
    <ul class="warnings">
      {warnings.map((warning, index) => (
        <li key={index}>
          <TriangleAlert />
          <span>{warning}</span>
        </li>
      ))}
    </ul>
  );
  const label = counted(warnings.length, "warning");
  return (
    <button
      type="button"
      class="warning-button"
      title={label}
      aria-label={label}
      onClick={() => (bench.dialog.value = { title: "Warnings", Body })}
    >
      <TriangleAlert />
      {warnings.length}
    </button>
  );
}
