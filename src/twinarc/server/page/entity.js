// The part of a word's form that sets its entity: the type, and the first and last word.

import { isolated } from "./direction.js";

const FIELDS = ["entity", "first", "last"];

// `word.entity` is null, or has a `label` and the ids of its `first` and `last` word.
export function showEntity(fields, word, words, touched) {
  const { label = "_", first = word.id, last = word.id } = word.entity ?? {};
  const choices = {
    first: [words.slice(0, word.id), first],
    last: [words.slice(word.id - 1), last],
  };
  for (const [name, [own, id]] of Object.entries(choices)) {
    const chosen = touched.has(name) ? fields[name].value : id;
    const options = own.map(({ id, form }) => new Option(`${id} ${isolated(form)}`, id));
    fields[name].replaceChildren(...options);
    fields[name].value = chosen;
  }
  fields.entity.placeholder = label;
  if (!touched.has("entity")) fields.entity.value = label;
}

// The edit that the fields ask for, in a list, which is empty if none was touched.
export function entityEdits(fields, word, touched) {
  if (!FIELDS.some((name) => touched.has(name))) return [];
  const label = fields.entity.value.trim() || fields.entity.placeholder;
  const [first, last] = [fields.first, fields.last].map(({ value }) => Number(value));
  return [{ type: "entity", word: word.id, first, last, label: label === "_" ? null : label }];
}
