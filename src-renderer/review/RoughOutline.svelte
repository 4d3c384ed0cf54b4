<script lang="ts">
  const WHY =
    'The atlas outlines this region too roughly for a partial-volume correction, so its value can be over 10% off.';
</script>

<span class="badge warning" title={WHY}> unreliable </span>
