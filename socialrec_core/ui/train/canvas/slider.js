// One slider, with its response curve: the final score at each of its stops, the other sliders held.

// Half the width of the invisible thumb, so that the drawn stops lie under the real ones.
const THUMB = 9;
// Quick presses of an arrow key become one change.
const KEY_PAUSE_MS = 140;
// A response curve is at least this many times as high as a difference of no interest.
const NOISE_HEIGHTS = 8;

// Maps a score to its share of a small chart's height. Noise must look flat, and a disaster must not flatten
// the rest, so scores far from the best are squeezed together.
function responseScale(scores, measure, baseline) {
  const known = scores.filter((score) => score != null), best = scores[bestOf(scores, measure)];
  const spread = Math.max(...known) - Math.min(...known), least = Math.max(Math.abs(best) * measure.noise * NOISE_HEIGHTS, 1e-6);
  const near = Math.max(baseline == null ? spread : Math.abs(best - baseline), 4 * least);
  const squeezed = (distance) => (spread > 2 * near ? distance / (Math.abs(distance) + near) : distance);
  return (score) => {
    const distance = measure.higher ? best - score : score - best;
    const share = spread < least ? 0.5 + (distance - spread / 2) / least : squeezed(distance) / squeezed(spread);
    return measure.higher ? 1 - share : share;
  };
}

class Slider {
  // `board` is the playground, which is told of each touch, move and release.
  constructor(board) {
    this.board = board;
    this.input = html("input", { type: "range", min: 0, step: 1 });
    this.typed = html("input", { class: "value", size: 5, inputmode: "decimal" });
    this.parts = { title: html("b"), chart: html("div", { class: "response" }), readout: html("p", { class: "readout" }), note: html("p", { class: "note" }) };
    const { title, chart, readout, note } = this.parts;
    this.element = html("div", { class: "slider" }, html("header", {}, title, this.typed), html("div", { class: "track" }, chart, this.input), readout, note);
    this.listen();
  }

  listen() {
    const { input, typed, board } = this;
    input.onpointerdown = input.onfocus = () => board.touch(this);
    input.onkeydown = () => (this.byKey = true);
    input.onkeyup = () => (this.byKey = false);
    input.oninput = () => {
      clearTimeout(this.timer);
      this.held = +input.value;
      board.moved();
    };
    input.onchange = () => (this.timer = setTimeout(() => this.release(), this.byKey ? KEY_PAUSE_MS : 0));
    // A drag that ends where it began fires no change.
    input.onpointerup = input.onpointercancel = () => setTimeout(() => this.release());
    typed.onfocus = () => typed.select();
    typed.onchange = () => {
      const stop = this.spec.stops.indexOf(typed.value.trim()), value = stop < 0 ? typed.value.trim() : this.spec.values[stop];
      typed.blur();
      board.touch(this);
      board.change({ values: { [this.spec.name]: value } });
    };
  }

  stopAt(at) {
    const { name, short, stops, keys, values } = this.spec;
    return { key: keys[at], label: `${short} = ${stops[at]}`, instead: `${short} = ${stops[this.spec.at]}`, slider: name, at, request: { values: { [name]: values[at] } } };
  }

  release() {
    if (this.held == null) return;
    const stop = this.stopAt(this.held);
    this.held = null;
    this.board.choose(stop);
  }

  update(spec) {
    // Stops can shift when a typed value comes or goes, which must not move a slider that is being held.
    if (this.held != null && this.spec.values.join() !== spec.values.join()) return;
    this.spec = spec;
    Object.assign(this.input, { max: spec.stops.length - 1, disabled: Boolean(spec.idle), ariaLabel: spec.label });
    Object.assign(this.typed, { disabled: Boolean(spec.idle) || !spec.numeric, ariaLabel: `Exact value of ${spec.short}` });
    Object.assign(this.parts.title, { textContent: spec.label, title: spec.help });
    this.element.dataset.name = spec.name;
    this.element.classList.toggle("idle", Boolean(spec.idle));
  }

  draw(at, note, baselines) {
    const { spec, board, input, typed } = this, measure = board.scene.measures[spec.measure];
    const runs = spec.keys.map((key) => (spec.idle ? null : board.runs.finished(key)));
    const scores = runs.map((run) => (run?.diverged ? null : run?.final[spec.measure]));
    const missing = spec.idle ? 0 : spec.keys.filter((key) => !board.runs.get(key)?.done).length;
    if (this.held == null) input.value = at;
    input.ariaValueText = spec.stops[at] + (scores[at] == null ? "" : `, ${measure.label} ${scoreText(scores[at])}`);
    if (!typed.matches(":focus")) typed.value = spec.stops[at];
    this.element.dataset.missing = missing;
    this.parts.note.textContent = spec.idle || note || "";
    const best = note || scores.filter((score) => score != null).length < 3 - (spec.stops.length === 2) ? -1 : bestOf(scores, measure);
    this.drawChart(scores, at, best, measure, baselines.find((line) => spec.measure in line.final)?.final[spec.measure]);
    if (!changed(this.parts.readout, [scores[at], scores[best], best, missing > 0, spec.waits, spec.idle, measure.label, spec.stops])) return;
    const offer = spec.waits && missing > 0
      ? html("button", { class: "link", onclick: () => board.change({ draw: spec.name }) }, "Draw its response")
      : best >= 0 && html("button", { class: "link best", title: "Go to the best stop", onclick: () => board.choose(this.stopAt(best)) },
        `★ ${missing ? "so far" : "best"} ${scoreText(scores[best])} at ${spec.stops[best]}`);
    this.parts.readout.replaceChildren(...(spec.idle ? [] : [html("span", {}, `${measure.short} `, html("b", {}, scoreText(scores[at]))), offer || (missing ? "filling in…" : "")]));
  }

  drawChart(scores, at, best, measure, baseline) {
    const { chart } = this.parts, { clientWidth: width, clientHeight: height } = chart, rail = height - THUMB, floor = rail - 12;
    if (!changed(chart, [scores, at, best, width, height, baseline]) || !width) return;
    const x = (stop) => THUMB + (stop / Math.max(scores.length - 1, 1)) * (width - 2 * THUMB);
    const known = [...scores.keys()].filter((stop) => scores[stop] != null), marks = [];
    if (known.length) {
      const share = responseScale(scores, measure, baseline), y = (score) => floor - share(score) * (floor - 8);
      const points = known.map((stop) => `${x(stop)},${y(scores[stop])}`).join(" ");
      // After another slider has moved, the old shape stays as a shadow until there is a new one.
      const hasShape = known.length > Math.min(3, scores.length - 1);
      if (hasShape) this.shape = { points, width };
      marks.push(
        !hasShape && this.shape?.width === width && svg("polyline", { class: "outdated", points: this.shape.points }),
        svg("polygon", { class: "area", points: `${x(known[0])},${rail} ${points} ${x(known.at(-1))},${rail}` }),
        baseline != null && share(baseline) >= 0 && share(baseline) <= 1 && svg("path", { class: "baseline", d: `M${THUMB} ${y(baseline)}H${width - THUMB}` }),
        svg("polyline", { points }),
        ...(known.length < scores.length ? known : []).map((stop) => svg("circle", { cx: x(stop), cy: y(scores[stop]), r: 2 })),
        scores[at] != null && svg("path", { class: "needle", d: `M${x(at)} ${rail}V${y(scores[at])}` }),
        scores[at] != null && svg("circle", { cx: x(at), cy: y(scores[at]), r: 4 }),
        best >= 0 && svg("path", { class: "star", transform: `translate(${x(best)} ${y(scores[best])})`, d: "M0-7 2-2.4 6.8-2.2 3.1 1.1 4.2 5.8 0 3.2-4.2 5.8-3.1 1.1-6.8-2.2-2-2.4z" }),
      );
    }
    chart.replaceChildren(svg("svg", { width, height, "aria-hidden": "true" }, ...marks,
      svg("path", { class: "rail", d: `M${THUMB} ${rail}H${width - THUMB}` }),
      svg("circle", { class: "thumb", cx: x(at), cy: rail, r: THUMB - 1 })));
  }
}
