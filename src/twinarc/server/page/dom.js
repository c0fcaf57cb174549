// Small helpers for elements. Users' text only ever enters the page as text.

export const find = (selector, within = document) => within.querySelector(selector);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
