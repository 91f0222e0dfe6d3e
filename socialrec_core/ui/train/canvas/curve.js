// The headline chart: one measure against the iteration. A line has a label, a colour, a kind and points.

const ITERATION_TICKS = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const AXIS_ENDS = [5, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, 1000];
// A value this many times further out than the spread of the results is left off the chart.
const REACH = 2.5;

// An axis that holds all `results`, and those `others` that would not squash their differences.
function valueAxis(results, others, count) {
  let [low, high] = [Math.min(...results), Math.max(...results)];
  const reach = REACH * Math.max(high - low, 0.01 * Math.abs(high));
  [low, high] = [Math.max(Math.min(low, ...others), low - reach), Math.min(Math.max(high, ...others), high + reach)];
  const margin = Math.max(0.12 * (high - low), 0.001 * Math.abs(high)) || 0.1;
  [low, high] = [low >= 0 ? Math.max(low - margin, 0) : low - margin, high + margin];
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough), first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  return { low, high, ticks, step };
}

function tickText(tick, step) {
  if (step >= 100) return Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 }).format(tick);
  return tick.toFixed(clamp(Math.ceil(-Math.log10(step) - 1e-6), 0, 8));
}

class Curve {
  constructor(holder, legend) {
    Object.assign(this, { holder, legend });
  }

  draw(lines, measure) {
    this.writeLegend(lines);
    const { clientWidth: width, clientHeight: height } = this.holder, em = parseFloat(getComputedStyle(this.holder).fontSize);
    const known = lines.filter((line) => line.all.length), current = known.filter((line) => line.kind !== "earlier");
    if (!current.length || !width) return this.holder.replaceChildren();
    const values = (line) => line.all.map(([, value]) => value);
    const results = current.flatMap((line) => [values(line).at(-1), values(line)[bestOf(values(line), measure)]]);
    const others = known.flatMap((line) => (line.kind === "earlier" || line.kind === "rival" ? values(line).slice(-1) : values(line)));
    const { low, high, ticks, step } = valueAxis(results, others, Math.max(height / (2.7 * em), 4));
    const last = Math.max(...known.map((line) => line.all.at(-1)[0])), end = AXIS_ENDS.find((each) => each >= last) ?? last;
    const [left, right, top, bottom] = [4 * em, width - 1.3 * em, 0.7 * em, height - 2.7 * em];
    // Iterations lie on a square-root scale, so that the first few, where most happens, have room.
    const x = (iteration) => left + 6 + Math.sqrt(iteration / end) * (right - left - 6);
    const y = (value) => bottom - clamp((value - low) / (high - low), -20, 20) * (bottom - top);
    const across = ITERATION_TICKS.filter((tick) => !tick || (x(tick) < right - 2.6 * em && x(0.4 * tick) < x(tick) - 1.1 * em));
    const inOneStep = known.every((line) => line.level);
    const start = known.findLast((line) => line.kind === "main")?.all[0][1];
    const offChart = start > high ? ["↑", top + 1.1 * em] : start < low ? ["↓", bottom - 0.5 * em] : null;
    const plot = svg("svg", { y: top - 6, width, height: bottom - top + 12, viewBox: `0 ${top - 6} ${width} ${bottom - top + 12}` },
      ...known.map((line) => this.path(line, x, y, end)));
    this.holder.replaceChildren(svg("svg", { width, height, role: "img", "aria-label": `${measure.label} against the iteration` },
      ...ticks.flatMap((tick) => [
        svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
        svg("text", { x: left - 6, y: y(tick) + 0.35 * em, "text-anchor": "end" }, tickText(tick, step)),
      ]),
      ...(inOneStep ? [] : [...across, end]).map((tick) => svg("text", { x: x(tick), y: bottom + 1.3 * em, "text-anchor": "middle" }, `${tick}`)),
      svg("text", { x: (left + right) / 2, y: height - 0.2 * em, "text-anchor": "middle" }, inOneStep ? "It learns in one step" : "Iteration"),
      plot,
      offChart && svg("text", { class: "halo", x: right, y: offChart[1], "text-anchor": "end" }, `${offChart[0]} starts at ${scoreText(start)}`),
    ));
  }

  path({ label, colour, kind, all, until = Infinity, level }, x, y, end) {
    const points = level ? [[0, all[0][1]], [end, all[0][1]]] : all.filter(([iteration]) => iteration <= until);
    const dots = level || kind === "earlier" || kind === "held" ? [] : kind === "main" ? points : points.slice(-1);
    return svg("g", { class: `line ${kind}`, style: `color: ${colour}`, "data-label": label },
      svg("polyline", { points: points.map(([iteration, value]) => `${x(iteration)},${y(value)}`).join(" ") }),
      ...dots.map(([iteration, value], at) => svg("circle", { cx: x(iteration), cy: y(value), r: at === dots.length - 1 ? 5 : 2.4 },
        svg("title", {}, `${label}, iteration ${iteration}: ${scoreText(value)}`))));
  }

  // The legend is ordinary text under the chart, so it wraps and can cover nothing.
  writeLegend(lines) {
    const entries = lines.toReversed().map(({ label, colour, kind, score }) => ({ label, colour, kind, score }));
    if (changed(this.legend, entries))
      this.legend.replaceChildren(...entries.map(({ label, colour, kind, score }) =>
        html("span", { class: `entry ${kind}` }, html("i", { style: `color: ${colour}` }), label, score != null && html("b", {}, ` (${scoreText(score)})`))));
  }
}
