// The runs that the server has sent, and how to read one.

const MOST_RUNS_KEPT = 900;

class Runs {
  constructor() {
    this.byKey = new Map();
  }

  get(key) {
    return this.byKey.get(key);
  }

  // The run, if it has ended with scores to show.
  finished(key) {
    const run = this.get(key);
    return run?.done && !run.error ? run : undefined;
  }

  add(runs, inUse) {
    for (const [key, run] of Object.entries(runs))
      // A preview has only the map's last frame, and must not replace a copy that has them all.
      if (run.whole || !(this.get(key)?.whole && this.get(key).done)) this.byKey.set(key, run);
    for (const key of this.byKey.keys()) if (this.byKey.size > MOST_RUNS_KEPT && !inUse.has(key)) this.byKey.delete(key);
  }
}

// [iteration, value] for each point of a run's curve up to the iteration `until`.
const seriesOf = (run, measure, until = Infinity) =>
  run.at.map((iteration, at) => [iteration, run.curves[measure]?.[at]]).filter(([x, y]) => x <= until && y != null);

// The map at any iteration, between the two recorded frames around it.
function placesAt(run, iteration) {
  const next = run.frames.findIndex((frame) => frame.at >= iteration);
  if (next <= 0) return placesOf(run.frames.at(next));
  const [from, to] = run.frames.slice(next - 1, next + 1), share = (iteration - from.at) / (to.at - from.at);
  return placesOf(from).map((place, at) => place + (placesOf(to)[at] - place) * share);
}

const scoreText = (value) =>
  value == null ? "–" : Math.abs(value) >= 1e6 ? value.toExponential(2) : value.toFixed(Math.abs(value) < 100 ? 4 : 0);

// The place of the best of these scores, some of which may be missing; -1 if all are.
function bestOf(scores, measure) {
  const sign = measure.higher ? 1 : -1;
  return scores.reduce((best, each, at) => (each != null && (best < 0 || sign * each > sign * scores[best]) ? at : best), -1);
}
