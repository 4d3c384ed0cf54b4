<script lang="ts">
  interface Props {
    label: string;
    checked: boolean;
    onchange: (checked: boolean) => void;
    disabled?: boolean;
    title?: string;
  }
  let { label, checked, onchange, disabled, title }: Props = $props();
</script>

<label class="row" {title}>
  <span class={['grow', { muted: disabled }]}>{label}</span>
  <input
    type="checkbox"
    role="switch"
    {checked}
    {disabled}
    onchange={({ currentTarget }) => onchange(currentTarget.checked)}
  />
</label>
