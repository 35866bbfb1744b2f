// Numbers and times, as short text.

const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" }); // ISO

/** @type {[number, string][]} */
const UNITS = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"]];

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} number */
export const amount = (number) => (number < 1e4 ? count(Math.round(number)) : brief.format(number));

/** @param {number} perSecond */
export const rate = (perSecond) => `${amount(perSecond)}/s`;

/** @param {number} seconds a minute or more */
function inTwoUnits(seconds) {
  const index = UNITS.findIndex(([size]) => seconds >= size);
  const [[size, unit], [smallSize, smallUnit]] = UNITS.slice(index);
  const rest = Math.floor((seconds % size) / smallSize);
  return `${Math.floor(seconds / size)} ${unit}${rest ? ` ${rest} ${smallUnit}` : ""}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 60) return inTwoUnits(Math.round(seconds));
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1e-9, "ns"];
  return seconds > 0 ? `${plain.format(seconds / size)} ${unit}` : "0";
}

/** @type {(time: string, now: string) => string} */
export function relative(time, now) {
  const seconds = Math.round((Date.parse(time) - Date.parse(now)) / 1000);
  if (seconds === 0) return "now";
  return seconds > 0 ? `in ${duration(seconds)}` : `${duration(-seconds)} ago`;
}

/** @param {string} time */
export const localTime = (time) => clock.format(Date.parse(time));
