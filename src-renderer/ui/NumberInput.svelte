<script lang="ts">
  import { parseNumber } from './format';

  interface Props {
    label: string;
    value: number | null;
    onchange: (value: number | null) => void;
    unit?: string;
    min?: number;
    max?: number;
    integer?: boolean;
    /** What an empty field stands for. Without it a number is required. */
    blank?: string;
    disabled?: boolean;
  }
  let {
    label,
    value,
    onchange,
    unit = '',
    min = -Infinity,
    max = Infinity,
    integer,
    blank,
    disabled,
  }: Props = $props();

  const shown = $derived(value === null ? '' : String(Number(value.toPrecision(7))));
  let text = $derived(shown);

  const fault = $derived.by(() => {
    if (text === shown || (!text.trim() && blank !== undefined)) return '';
    const number = parseNumber(text);
    if (!Number.isFinite(number)) return 'Enter a number, such as 1500 or 1.5.';
    if (integer && !Number.isInteger(number)) return 'Enter a whole number.';
    if (number < min) return `The least is ${min}.`;
    return number > max ? `The most is ${max}.` : '';
  });

  function commit() {
    if (!fault) onchange(text.trim() ? parseNumber(text) : null);
  }
</script>

<span class="grow">
  <span class="box">
    <!-- A value that was refused does not stay in view as if it were in use. -->
    <input
      class="number"
      inputmode="decimal"
      aria-label={label}
      aria-invalid={!!fault}
      placeholder={blank}
      {disabled}
      bind:value={text}
      onchange={commit}
      onblur={() => (text = shown)}
      style:padding-right={unit ? `${unit.length + 2}ch` : undefined}
    />
    {#if unit}<span class="unit">{unit}</span>{/if}
  </span>
  {#if fault}<span class="fault" role="alert">{fault}</span>{/if}
</span>

<style>
  .box {
    position: relative;
    display: flex;
    align-items: center;
  }
  .unit {
    position: absolute;
    right: 0.55rem;
    color: var(--faint);
    font-size: var(--small);
    pointer-events: none;
  }
  .fault {
    color: var(--danger);
    font-size: var(--small);
  }
</style>
