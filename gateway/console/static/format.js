// Numbers and times, as the reader's browser spells them.

import { h } from "./dom.js";

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
export const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" }).format;
export const day = (date) => date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

export function duration(seconds) {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? ["second", 1];
  return count(Math.floor(seconds / length), unit);
}

function time(seconds, words) {
  const date = new Date(seconds * 1000);
  return h("time", { datetime: date.toJSON(), title: date.toLocaleString() }, words(date));
}

/** "5 min. ago" or "in 2 hr.", and the date from a week on. */
export function when(seconds) {
  const gap = seconds - Date.now() / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(gap) >= length) ?? [];
  return time(seconds, (date) => {
    if (Math.abs(gap) >= 7 * 86400) return day(date);
    return unit ? relative.format(Math.round(gap / length), unit) : "just now";
  });
}

export function clock(seconds) {
  return time(seconds, (date) => {
    const hour = date.toLocaleTimeString(undefined, { timeStyle: "short" });
    return date.toDateString() === new Date().toDateString() ? hour : `${day(date)}, ${hour}`;
  });
}
