export const glossary = { language: "en", terms: new Map() };
export const changes = new EventTarget();

export function define(word) {
  glossary.terms.set(glossary.terms.size + 1, { word, reviewed: false });
  changes.dispatchEvent(new Event("change"));
}
