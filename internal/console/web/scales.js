// A chart's upright axis.

/** Its place runs from 0 at the first tick to 1 at the last. @typedef {{ticks: number[], place: (value: number) => number}} Scale */

const roundSteps = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();
const roundDurations = [1, 10, 100, 1e3, 1e4, 6e4, 6e5, 36e5, 36e6, 864e6];

/** @param {number[]} values @returns {Scale} */
export function countScale(values) {
  const peak = Math.max(1, ...values);
  const step = roundSteps.find((candidate) => candidate * 5 >= peak) ?? peak;
  const steps = Math.ceil(peak / step);
  return { ticks: Array.from({ length: steps + 1 }, (_, i) => i * step), place: (value) => value / (step * steps) };
}

/** Logarithmic, since one lane takes milliseconds where another takes minutes. @param {number[]} values @returns {Scale} */
export function durationScale(values) {
  const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [10, 1e3];
  const ticks = roundDurations.filter((_, i) => (roundDurations[i + 1] ?? Infinity) > least && (roundDurations[i - 1] ?? 0) <= most);
  const [low, high] = [ticks[0], Math.max(ticks[ticks.length - 1], 2 * ticks[0], most)];
  return { ticks, place: (value) => Math.log(Math.max(value, low) / low) / Math.log(high / low) };
}
