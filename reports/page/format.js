// Numbers and times, as the page words them.

/** "1,234" @param {number} number */
export function grouped(number) {
  return number.toLocaleString("en-US");
}

/** "1 event", "2 events" @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** "20.350s". It rounds down, as the stories do. @param {number} micros @param {number} digits */
export function seconds(micros, digits = 3) {
  const unit = 10 ** (6 - digits);
  return `${((Math.floor(micros / unit) * unit) / 1e6).toFixed(digits)}s`;
}

const TICK_STEPS = [
  ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power)),
  ...[10, 20, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200].map((step) => step * 1e6),
];

/**
 * Round times between the two, with their labels.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 */
export function ticksBetween(from, to, most) {
  const least = (to - from) / most;
  const step = TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / 864e8) * 864e8;
  const digits = Math.max(0, 6 - Math.floor(Math.log10(step)));
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at <= to; at += step) {
    const coarse = step >= 36e8 ? `${at / 36e8}h` : `${at / 6e7}m`;
    ticks.push({ at, label: step >= 6e7 ? coarse : seconds(at, digits) });
  }
  return ticks;
}
