// Text that runs from right to left. No DOM.

const RIGHT_TO_LEFT =
  /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const SAMPLE = 2000; // characters

// That of most of the words. dir="auto" goes by the first letter, which may be a Latin name's.
export function directionOf(text) {
  const words = text.slice(0, SAMPLE).match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length ? "rtl" : "ltr";
}

// The marks keep a right-to-left word from reordering the English around it.
export const isolated = (text) => `\u2068${text}\u2069`;

// A message of the server's, in which quoted words and chains of words keep their order.
export function inOrder(message) {
  if (!RIGHT_TO_LEFT.test(message)) return message;
  return message
    .replace(/(?<=“)[^”]+(?=”)|(?<=\s')[^']+(?=')/g, isolated)
    .replaceAll(" → ", "\u200e → \u200e");
}
