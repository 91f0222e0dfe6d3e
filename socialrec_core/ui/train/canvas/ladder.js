// The repairs as a ladder from the paper's form to the recommended one, with each rung's score.

class Ladder {
  constructor(holder, board) {
    Object.assign(this, { holder, board });
  }

  rung({ key, label, help }, at, scores, height, shownKey) {
    const { board } = this, stop = { key, label, request: { rung: at } }, score = scores[at];
    const step = score == null || scores[at - 1] == null ? null : score.toFixed(4) - scores[at - 1].toFixed(4);
    const measure = board.scene.measures[board.scene.headline], same = Math.abs(step) < 5e-5;
    return html("button", { class: "rung", title: help, "aria-pressed": `${key === shownKey}`, onclick: () => board.choose(stop) },
      html("span", { class: "column" },
        html("b", {}, board.runs.get(key)?.done ? scoreText(score) : "…"),
        html("i", { style: `height: ${score == null ? 0 : height(score)}%` })),
      html("span", { class: `step ${same ? "" : step > 0 === measure.higher ? "better" : "worse"}` },
        step == null ? "\u00a0" : same ? "no change" : `${step > 0 ? "+" : "−"}${scoreText(Math.abs(step))}`),
      html("span", {}, label));
  }

  draw(shownKey) {
    const { scene, runs } = this.board, scores = scene.ladder.map(({ key }) => runs.finished(key)?.final[scene.headline]);
    if (!changed(this.holder, [scene.ladder, scores, shownKey, scene.ladder.map(({ key }) => runs.get(key)?.done)])) return;
    const known = scores.filter((score) => score != null), [low, high] = [Math.min(...known), Math.max(...known)];
    const height = (score) => 10 + (55 * (score - low)) / (high - low || 1);
    const focused = [...this.holder.children].findIndex((rung) => rung.matches(":focus"));
    this.holder.replaceChildren(...scene.ladder.map((rung, at) => this.rung(rung, at, scores, height, shownKey)));
    this.holder.children[focused]?.focus();
  }
}
