<script lang="ts">
  import { defaultMethod } from '#shared/kinetics/methods/registry';
  import { asksToDenoise } from '#shared/kinetics/planning/denoising';
  import Switch from '../ui/Switch.svelte';
  import { useDocument, useScan } from '../workspace/context';

  const doc = useDocument();
  const { results } = useScan();

  const isUsualMethod = $derived(results.nextMethods.includes(defaultMethod(doc.input)));

  /** What agrees with the default stays automatic, so that it follows the method. */
  function choose(isOn: boolean) {
    const byDefault = asksToDenoise({ ...doc.protocol, denoise: 'auto' }, isUsualMethod);
    const given = isOn ? 'on' : 'off';
    doc.change({ denoise: isOn === byDefault ? 'auto' : given });
  }
</script>

<Switch label="Denoise" checked={asksToDenoise(doc.protocol, isUsualMethod)} onchange={choose} />
