// Unpacks a run from the page, and looks things up in it.
import { byId } from "./dom.js";

export const EVENT = { step: 0, request: 1, reply: 2, append: 3, log: 4 };

/** @param {string} piece */
function inflate(piece) {
  const text = atob(piece);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; ++at) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).text();
}

/** @param {number} index @returns {Promise<Run>} */
export async function unpackRun(index) {
  const pieces = byId(`run-${index}`).textContent.split(" ");
  return JSON.parse((await Promise.all(pieces.map(inflate))).join(""));
}

/** How many of the sorted numbers are below `value`. @param {number[]} sorted @param {number} value */
export function countBelow(sorted, value) {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Series} series @param {number} at */
export function valueAt(series, at) {
  return series.value[countBelow(series.at, at + 1) - 1] ?? 0;
}

/** The places of a message's events, in order. @param {Run} run @param {number} message */
export function eventsOf({ events }, message) {
  return events.linkedEvent.filter((_, link) => events.linkedMessage[link] === message);
}

/** @param {Run} run @param {number} event */
export function describeEvent({ events }, event) {
  return `${events.names[events.name[event]]} ${events.detail[event]}`;
}

/**
 * What is selected: a message, with all that went wrong with it, or an anomaly that has none.
 * @typedef {Slice & {message: number, anomalies: Anomaly[]}} Story
 */

/**
 * The causal slice if there is one, with the rest of the message's life.
 * @param {Run} run
 * @param {number} message Or -1.
 * @param {Anomaly | undefined} chosen
 * @returns {Story}
 */
export function storyOf(run, message, chosen) {
  const others = run.anomalies.filter((each) => message >= 0 && each.message === message);
  const anomalies = [...new Set(chosen ? [chosen, ...others] : others)];
  const life = run.lives[message] ?? [];
  const slice = anomalies.at(0)?.slice;
  if (slice !== undefined) {
    const told = new Set(slice.episodes.map(([at, , , words]) => `${at} ${words}`));
    const rest = life.filter(([at, , , words]) => !told.has(`${at} ${words}`));
    const episodes = [...slice.episodes, ...rest].sort(([one], [other]) => one - other);
    /** @param {number} place */
    const moved = (place) => episodes.indexOf(slice.episodes[place]);
    return {
      message,
      anomalies,
      episodes,
      edges: slice.edges.map(([a, b]) => [moved(a), moved(b)]),
    };
  }
  /** @type {[number, number][]} */
  const edges = life.map(([, , , , cause], effect) => [cause, effect]);
  return { message, anomalies, episodes: life, edges: edges.filter(([cause]) => cause >= 0) };
}
