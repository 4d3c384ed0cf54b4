import '@fontsource-variable/inter';
import { mount } from 'svelte';
import { config } from 'zod';
import { InputError } from '#shared/contract/problem';
import App from './App.svelte';
import './ui/tokens.css';
import './ui/controls.css';
import { reportError } from './ui/notices.svelte';

// Zod would otherwise try `eval`, which the content policy forbids.
config({ jitless: true });

// A handler need not catch a failed call: whatever it leaves is shown to the user.
addEventListener('unhandledrejection', (event) => {
  // A refusal is no fault of the page, so it is kept out of the console.
  if (event.reason instanceof DOMException || event.reason instanceof InputError) event.preventDefault();
  reportError(event.reason);
});

// Text that was shortened to fit shows in full under the mouse.
addEventListener('mouseover', ({ target }) => {
  const clipped = (target as Element).closest?.<HTMLElement>('.clip:not([title]), .clip[data-shortened]');
  if (!clipped || clipped.parentElement?.closest('[title]')) return;
  clipped.toggleAttribute('data-shortened', true);
  clipped.title = clipped.scrollWidth > clipped.clientWidth ? clipped.innerText : '';
});

mount(App, { target: document.body });
