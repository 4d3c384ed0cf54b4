<script lang="ts">
  import Switch from '../ui/Switch.svelte';
  import { useDocument, useScan } from '../workspace/context';

  const doc = useDocument();
  const { results } = useScan();

  /** What agrees with the default stays automatic, so that it follows the method. */
  function choose(isOn: boolean) {
    const byDefault = results.denoisesUnder('auto');
    const given = isOn ? 'on' : 'off';
    doc.change({ denoise: isOn === byDefault ? 'auto' : given });
  }
</script>

<Switch
  label="Denoise"
  title="Only maps are made from the denoised scan."
  checked={results.nextIsDenoised && results.nextHasMaps}
  disabled={!results.nextHasMaps}
  onchange={choose}
/>
