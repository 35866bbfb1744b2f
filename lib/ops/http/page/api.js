// Calls to /actuator/rondo/. The token stays in its field, and is stored nowhere.
import { find } from "./dom.js";

const TIMEOUT_MS = 5000;

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {RequestInit} options
 * @returns {Promise<unknown>}
 */
async function call(path, query, options) {
  const url = new URL(`../${path}?${new URLSearchParams(query)}`, import.meta.url);
  const patience = new AbortController();
  setTimeout(() => patience.abort(), TIMEOUT_MS);
  const response = await fetch(url, { ...options, signal: patience.signal });
  if (response.status === 401) throw new Error("That needs the right token: enter it at the top.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

/** @type {(path: string, query?: Record<string, string>) => Promise<unknown>} */
export const get = (path, query = {}) => call(path, query, {});

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
export async function change(path, query) {
  const token = find(document, "#token", HTMLInputElement).value.trim();
  await call(path, query, { method: "POST", headers: { Authorization: `Bearer ${token}` } });
}
