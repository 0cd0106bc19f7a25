import { effect, type Signal } from "@preact/signals";
import { ChevronDown, Search, X, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, HTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./buttons";
import { shortened } from "../format";

interface TextProps extends Omit<HTMLAttributes<HTMLElement>, "onInput" | "class" | "ref"> {
  /** The accessible name. `Labelled` adds a visible one. */
  readonly label: string;
  readonly value: string;
  readonly onInput: (text: string) => void;
  /** In a multiline field, Enter with Shift breaks the line, as does a bare Enter on a touch screen. */
  readonly onEnter?: () => void;
  readonly placeholder?: string;
  readonly autofocus?: boolean;
  /** Setting it gives the field the keyboard, as soon as it is on screen. The field clears it. */
  readonly focusOn?: Signal<boolean>;
  /** For prose. It grows with its text. */
  readonly multiline?: boolean;
  readonly maxLength?: number;
  readonly readOnly?: boolean;
  readonly disabled?: boolean;
}

const VERBATIM = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: false } as const;

export function TextField({ label, onInput, onEnter, focusOn, multiline, onKeyDown, ...attributes }: TextProps) {
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  const focus = () => {
    field.current?.focus();
    if (!multiline) field.current?.select();
  };
  useLayoutEffect(() => {
    if (attributes.autofocus) focus();
  }, []);
  // At once, not after the next paint: a quick typist's next letter would run a command.
  useLayoutEffect(
    () =>
      effect(() => {
        if (!focusOn?.value) return;
        focusOn.value = false;
        focus();
      }),
    [focusOn],
  );
  useLayoutEffect(() => {
    if (!multiline || !field.current) return;
    field.current.style.height = "";
    field.current.style.height = `${field.current.scrollHeight + 2}px`;
  }, [attributes.value]);

  const shared: HTMLAttributes<HTMLElement> = {
    class: "field",
    "aria-label": label,
    onInput: () => onInput(field.current?.value ?? ""),
    onKeyDown: (event) => {
      onKeyDown?.(event);
      if (event.key !== "Enter" || !onEnter || event.isComposing || event.defaultPrevented) return;
      const bareOnGlass = !event.ctrlKey && !event.metaKey && matchMedia("(pointer: coarse)").matches;
      if (multiline && (event.shiftKey || bareOnGlass)) return;
      event.preventDefault();
      onEnter();
    },
  };
  const all = { ...attributes, ...shared } as object;
  return multiline ? <textarea rows={2} {...all} ref={field} /> : <input {...VERBATIM} {...all} ref={field} />;
}

/** Escape empties it, and then leaves it. */
export function SearchField({ onKeyDown, ...props }: Omit<TextProps, "multiline">) {
  const clear = () => props.onInput("");
  return (
    <div class="search-field">
      <Search />
      <TextField
        placeholder={props.label}
        enterkeyhint="search"
        {...props}
        onKeyDown={(event) => {
          onKeyDown?.(event);
          if (event.key !== "Escape" || !props.value || event.currentTarget.closest("dialog")) return;
          event.preventDefault();
          clear();
        }}
      />
      {props.value && <IconButton icon={X} command={{ label: "Clear", run: clear }} tabIndex={-1} />}
    </div>
  );
}

/** A visible name above a control. */
export function Labelled({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="labelled">
      <span aria-hidden>{label}</span>
      {children}
    </div>
  );
}

export interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
  /** Shown instead of the label in a `Segmented`. */
  readonly icon?: LucideIcon;
  readonly disabled?: boolean;
}

interface ChoiceProps<Value> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly Choice<Value>[];
  readonly onChange: (value: Value) => void;
}

export function Select<Value>({ label, value, options, onChange }: ChoiceProps<Value>) {
  const choose = (index: number) => {
    const option = options[index];
    if (option) onChange(option.value);
  };
  return (
    <div class="select">
      <select
        class="field"
        aria-label={label}
        value={options.findIndex((option) => option.value === value)}
        onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
      >
        {options.map((option, index) => (
          <option key={index} value={index} disabled={option.disabled}>
            {shortened(option.label)}
          </option>
        ))}
      </select>
      <ChevronDown />
    </div>
  );
}

/** A few choices side by side. */
export function Segmented<Value>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <div class="segmented" role="group" aria-label={label}>
      {options.map(({ icon: Icon, ...option }, index) => (
        <button
          key={index}
          type="button"
          aria-pressed={option.value === value}
          aria-label={option.label}
          title={Icon && option.label}
          disabled={option.disabled}
          onClick={() => onChange(option.value)}
        >
          {Icon ? <Icon /> : option.label}
        </button>
      ))}
    </div>
  );
}

interface SwitchProps {
  readonly label: string;
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
  readonly disabled?: boolean;
}

export function Switch({ label, onChange, ...attributes }: SwitchProps) {
  return (
    <label class="toggle">
      <span>{label}</span>
      <input
        type="checkbox"
        role="switch"
        {...attributes}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </label>
  );
}

interface SliderProps {
  readonly label: string;
  readonly value: number;
  readonly min: number;
  readonly max: number;
  readonly step?: number;
  readonly onInput: (value: number) => void;
}

export function Slider({ label, onInput, ...range }: SliderProps) {
  return (
    <input
      class="slider"
      type="range"
      aria-label={label}
      {...range}
      onInput={({ currentTarget }) => onInput(currentTarget.valueAsNumber)}
    />
  );
}
