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

mount(App, { target: document.body });
