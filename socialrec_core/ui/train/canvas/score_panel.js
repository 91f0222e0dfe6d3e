// The playground's headline: the score in large type, its verdict against the baseline, and the curves.

class ScorePanel {
  constructor(parts, board) {
    Object.assign(this, { parts, board, curve: new Curve(parts.curve, parts.legend) });
    parts.measure.onchange = () => board.showMeasure(parts.measure.value);
  }

  line({ key, label }, kind, colour, name, until = Infinity) {
    const run = this.board.runs.get(key);
    if (!run?.at.length) return [];
    const all = seriesOf(run, name), ended = run.done && until === Infinity;
    const score = ended ? run.final[name] : seriesOf(run, name, until).at(-1)?.[1];
    // Only a run that is over after one step is a level. One that has merely begun is a point.
    return [{ label, kind, colour, all, until, score, ended, level: run.done && run.at.length === 1 }];
  }

  lines(name, preview, until) {
    const { scene, baselines } = this.board, { palette, grey } = scene;
    const levels = baselines.filter((each) => each.live[name] != null).map(({ label, live, final }, at) => (
      { label, kind: at ? "baseline second" : "baseline", colour: grey, all: [[0, live[name]]], level: true, score: (until === Infinity && final[name]) || live[name] }));
    const earlier = preview ? [] : scene.earlier;
    // Models minimise different losses, so those cannot be compared.
    const rivals = name === "loss" ? [] : scene.rivals;
    return [
      ...earlier.flatMap((run, at) => this.line(run, "earlier", `color-mix(in srgb, ${palette[0]} ${55 - 15 * (earlier.length - 1 - at)}%, transparent)`, name)),
      ...levels.toReversed(),
      ...rivals.flatMap((run, at) => this.line(run, "rival", palette[(at + 1) % palette.length], name, until)).toReversed(),
      ...(preview ? this.line({ key: scene.main.key, label: preview.instead ?? "before" }, "held", grey, name) : []),
      ...this.line(preview ?? scene.main, "main", palette[0], name, until),
    ];
  }

  draw(name, preview, until) {
    const { parts, board } = this, { measures } = board.scene, measure = measures[name];
    if (changed(parts.measure, measures))
      parts.measure.replaceChildren(...Object.entries(measures).map(([value, { label }]) => html("option", { value }, label)));
    parts.measure.value = name;
    const lines = this.lines(name, preview, until), main = lines.find((line) => line.kind === "main");
    const baseline = lines.find((line) => line.kind === "baseline");
    const lead = main?.score == null || !baseline ? null : (main.score - baseline.score) * (measure.higher ? 1 : -1);
    const verdict = lead == null ? "" : lead > 5e-5 ? "ahead of" : lead < -5e-5 ? "behind" : "level with";
    parts.score.textContent = scoreText(main?.score);
    parts.verdict.textContent = verdict && `${verdict} ${baseline.label}`;
    parts.verdict.dataset.verdict = verdict;
    const lacking = name === "loss" ? "This model minimises no loss." : "There is too little validation data for this measure. Load more, or score it another way.";
    parts.meaning.textContent = main && main.score == null ? lacking : `${measure.meaning} ${board.runs.get(board.scene.main.key)?.sampled ?? ""}`;
    this.curve.draw(lines, measure);
  }
}
