// Unsaved edits, kept in the browser from the first key, so that nothing that happens to the page
// or the server loses one.

import { here } from "../session.js";

/** @typedef {{label: string, spelling?: string, isGone?: boolean}} Chip */
/** @typedef {{title: string, content: string, kind: string, tags: string[], anchors: Chip[]}} Fields */
/** @typedef {{base: Fields, fields: Fields}} Draft `base` is the note that the edit began from. */

/** Stands in where the browser's storage is full or forbidden. @type {Map<string, Draft>} */
const unstored = new Map();

const owner = () => `draft ${JSON.stringify([here.org, here.name])} `;
const project = () => here.root ?? new URLSearchParams(location.search).get("project");

/** @param {string} id A note's, or `new`. */
export const draftKey = (id) => `${owner()}${JSON.stringify(project())} ${id}`;

/** @param {string} key @returns {Draft | undefined} */
export function readDraft(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(key) ?? "");
  } catch {
    return undefined;
  }
}

/** Says whether it will outlast a reload. @param {string} key @param {Draft} draft */
export function keepDraft(key, draft) {
  try {
    localStorage.setItem(key, JSON.stringify(draft));
    unstored.delete(key);
  } catch {
    unstored.set(key, draft);
  }
  return !unstored.has(key);
}

/** @param {string} key */
export function dropDraft(key) {
  unstored.delete(key);
  localStorage.removeItem(key);
}

/** This user's, in this project or in all. */
export function allDrafts({ everywhere = false } = {}) {
  const prefix = everywhere ? owner() : draftKey("");
  const keys = new Set([...Object.keys(localStorage), ...unstored.keys()]);
  return [...keys]
    .filter((key) => key.startsWith(prefix))
    .map((key) => ({ key, id: key.slice(prefix.length), title: readDraft(key)?.fields.title }));
}

// The next `moorline console` may have another port, and so other storage.
addEventListener("beforeunload", (event) => {
  if (unstored.size || (here.root && allDrafts().length)) event.preventDefault();
});
