// Small helpers for elements and wording. Users' text only ever enters the page as text.

export const find = (selector, within = document) => within.querySelector(selector);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const percent = (chance) =>
  chance < 0.001 ? "under 0.1%" : `${(100 * chance).toFixed(1)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The marks keep a right-to-left word from reordering the sentence around it.
export const quoted = (form) => `“\u2068${form}\u2069”`;

export const capitalised = (message) => message.charAt(0).toUpperCase() + message.slice(1);
