<script lang="ts">
  interface Props {
    label: string;
    checked: boolean;
    onchange: (checked: boolean) => void;
  }
  let { label, checked, onchange }: Props = $props();
</script>

<label class="row">
  <span class="grow">{label}</span>
  <input
    type="checkbox"
    role="switch"
    {checked}
    onchange={({ currentTarget }) => onchange(currentTarget.checked)}
  />
</label>
