// A sentence's SVG, with a button over each word that works by mouse, touch and keyboard.

import { find } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "15px Helvetica, Arial, sans-serif"; // that of the drawing's words

export class Drawing {
  #box;
  #buttons = [];
  #current = 1; // the one word that Tab stops at

  // `onChoose` gets a word's id.
  constructor(box, onChoose) {
    this.#box = box;
    box.onclick = ({ target }) => {
      if (this.#buttons.includes(target)) onChoose(this.#moveTo(target));
    };
    box.onkeydown = (event) => {
      const place = this.#buttons.indexOf(event.target);
      if (place < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
      const right = box.dir === "rtl" ? -1 : 1;
      const places = { ArrowLeft: place - right, ArrowRight: place + right, Home: 0, End: -1 };
      if (event.key === "Enter" || event.key === " ") onChoose(this.#moveTo(event.target));
      else if (event.key in places) {
        this.#moveTo(this.#buttons.at(places[event.key] % this.#buttons.length));
        this.focus();
      } else return;
      event.preventDefault();
    };
  }

  // `describe` gives the name of a word's button. Without it, the words are no buttons.
  show(markup, describe) {
    const hadFocus = this.#box.contains(document.activeElement);
    const svg = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
    const words = [...svg.querySelectorAll("[data-word]")];
    words.sort((a, b) => a.dataset.word - b.dataset.word);
    this.#buttons = describe ? words.map((text) => wordButton(text, describe)) : [];
    // A right-to-left sentence starts at the right, so that is where its box is scrolled to.
    const [first, last] = [words[0], words.at(-1)].map((text) => Number(text?.getAttribute("x")));
    this.#box.dir = first > last ? "rtl" : "ltr";
    this.#box.tabIndex = describe ? -1 : 0;
    find("title", svg).remove(); // its tooltip would cover the words
    this.#box.replaceChildren(svg);
    svg.setAttribute("role", describe ? "group" : "img");
    svg.setAttribute("aria-label", describe ? "Words" : "Graph");
    svg.style.setProperty("--natural", `${svg.getAttribute("width")}px`);
    this.#moveTo(this.#button(this.#current) ?? this.#buttons.at(-1));
    if (hadFocus) this.focus({ preventScroll: true });
  }

  mark(chosen) {
    for (const button of this.#buttons) button.ariaPressed = button === this.#button(chosen);
  }

  focus(options) {
    this.#button(this.#current)?.focus(options);
  }

  reveal(id) {
    find(`[data-word="${id}"]`, this.#box)?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  #button(id) {
    return this.#buttons.find((button) => Number(button.dataset.id) === id);
  }

  #moveTo(wanted) {
    for (const button of this.#buttons) button.tabIndex = button === wanted ? 0 : -1;
    if (wanted) this.#current = Number(wanted.dataset.id);
    return this.#current;
  }
}

function wordButton(text, describe) {
  const width = Math.max(ruler.measureText(text.textContent).width + 12, 30);
  const button = document.createElementNS(SVG, "rect");
  const attributes = {
    class: "word",
    role: "button",
    "aria-label": describe(Number(text.dataset.word)),
    "data-id": text.dataset.word,
    x: text.getAttribute("x") - width / 2,
    y: text.getAttribute("y") - 17,
    width,
    height: 40,
    rx: 5,
  };
  for (const [name, value] of Object.entries(attributes)) button.setAttribute(name, value);
  text.parentNode.append(button);
  return button;
}
