/** In CSS pixels. It changes with the screen that the window is on. */
export const remPx = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
