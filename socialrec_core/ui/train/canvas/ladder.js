// The repairs as a ladder from the paper's form to the recommended one, with each rung's score.

class Ladder {
  constructor(holder, board) {
    Object.assign(this, { holder, board });
  }

  // What a rung gained on the one below. If that is nothing, it may still have moved another measure.
  gain(run, below, name) {
    const { measures } = this.board.scene;
    const step = (each) => (run?.final[each] == null || below?.final[each] == null ? null : run.final[each].toFixed(4) - below.final[each].toFixed(4));
    if (step(name) == null) return html("span", { class: "step" }, "\u00a0");
    if (step(name))
      return html("span", { class: `step ${step(name) > 0 === measures[name].higher ? "better" : "worse"}` },
        `${step(name) > 0 ? "+" : "−"}${scoreText(Math.abs(step(name)))}`);
    const other = Object.keys(measures).find((each) => each !== "loss" && Math.abs(step(each)) > measures[each].noise * run.final[each]);
    return html("span", { class: "step" }, other ? `moves ${measures[other].short}` : "no change");
  }

  draw(shownKey, name) {
    const { board, holder } = this, { ladder } = board.scene, runs = ladder.map(({ key }) => board.runs.get(key)?.done && board.runs.get(key));
    const scores = runs.map((run) => run?.final?.[name]);
    if (!changed(holder, [ladder, name, shownKey, runs.map(Boolean)])) return;
    const known = scores.filter((score) => score != null), [low, high] = [Math.min(...known), Math.max(...known)];
    const height = (score) => (score == null ? 0 : 10 + (55 * (score - low)) / (high - low || 1));
    // The buttons stay and only their content changes, so that a click or the focus is never lost.
    while (holder.children.length > ladder.length) holder.lastChild.remove();
    while (holder.children.length < ladder.length) holder.append(html("button", { class: "rung" }));
    ladder.forEach(({ key, label, help }, at) => {
      const onclick = () => board.choose({ key, label, request: { rung: at } });
      Object.assign(holder.children[at], { title: help, ariaPressed: key === shownKey, onclick }).replaceChildren(
        html("span", { class: "column" }, html("b", {}, runs[at] ? scoreText(scores[at]) : "…"), html("i", { style: `height: ${height(scores[at])}%` })),
        this.gain(runs[at] || null, runs[at - 1] || null, name),
        html("span", {}, label));
    });
  }
}
