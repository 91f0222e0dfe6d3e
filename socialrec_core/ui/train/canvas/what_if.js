// What if: edit a rating or a friendship, and compare the model before and after.

const CHANGES_NAMED = 3;

// What the edits did, in sentences.
function summaryOf(data) {
  const { before, after, users, items } = data;
  const edges = Object.entries({
    new: pairsOnlyIn(after.edges, before.edges),
    lost: pairsOnlyIn(before.edges, after.edges),
    stronger: heavierIn(after.edges, before.edges),
    weaker: heavierIn(before.edges, after.edges),
  }).filter(([, pairs]) => pairs.length).map(([kind, pairs]) => `${pairs.length} ${kind}`);
  const movers = users.filter((_, user) => before.colours[user] !== after.colours[user]);
  const shifts = users.flatMap((_, user) => items.map((_, item) => ({ user, item, size: Math.abs(shiftAt(data, user, item)) })));
  const largest = shifts.filter(({ size }) => size >= 0.005).sort((a, b) => b.size - a.size).slice(0, CHANGES_NAMED)
    .map(({ user, item }) => `${users[user]} for ${items[item]}, ${before.predictions[user][item].toFixed(2)} → ${after.predictions[user][item].toFixed(2)}`);
  return [
    edges.length ? `Edges: ${edges.join(", ")}.` : "The network is the same.",
    movers.length ? `${movers.join(", ")} changed community.` : "",
    largest.length ? `The predictions that moved most: ${largest.join("; ")}.` : "No prediction moved.",
  ].join(" ");
}

class WhatIf {
  constructor(root) {
    this.parts = partsOf(root);
    Object.assign(this, { map: new TasteMap(this.parts.map), showsBefore: false, picked: null });
    this.parts.before.onclick = () => this.update({ showsBefore: true });
    this.parts.after.onclick = () => this.update({ showsBefore: false });
    this.parts.undo.onclick = () => this.send("");
    new ResizeObserver(() => this.data && this.draw()).observe(this.parts.network);
  }

  update(state) {
    Object.assign(this, state);
    this.draw();
  }

  // The server tidies the list of edits, so a new one is simply added to its end.
  edit(text) {
    this.send([this.edits, text].filter(Boolean).join(","));
  }

  send(edits) {
    this.tell(edits);
    this.update({ edits, showsBefore: false, picked: null });
  }

  pick(user) {
    if (this.picked == null || this.picked === user) this.update({ picked: this.picked === user ? null : user });
    else this.edit(`${this.picked}:${user}`);
  }

  draw() {
    const { parts, data, map, picked } = this, edited = Boolean(data.edits), shown = this.showsBefore ? data.before : data.after;
    parts.before.ariaPressed = edited && this.showsBefore;
    parts.after.ariaPressed = edited && !this.showsBefore;
    parts.before.disabled = parts.after.disabled = parts.undo.disabled = !edited;
    parts.summary.textContent = edited ? summaryOf(data) : "Click a cell to change a rating, or two people in the network to add or remove their friendship.";
    parts.notice.textContent = shown.notice;
    parts.prompt.textContent = picked == null ? "Click two people." : `Now click a friend for ${data.users[picked]}.`;
    if (changed(parts.grid, [data.before, data.after, this.showsBefore])) drawGrid(parts.grid, data, shown, (text) => this.edit(text));
    drawNetwork(parts.network, data, shown, picked, (user) => this.pick(user));
    parts.map.hidden = !shown.frame;
    parts.mapNote.textContent = !shown.frame ? "This model has no factors to draw." : edited ? "Lines lead from where each was before." : "● user ◆ core ■ item";
    if (!shown.frame) return;
    map.setCast(data.cast);
    map.before = edited && !this.showsBefore ? placesOf(data.before.frame) : null;
    map.frame(placesOf(data.before.frame));
    map.frame(placesOf(data.after.frame), { mayZoomIn: false });
    map.show(placesOf(shown.frame), bytesOf(shown.marks));
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".what-if"), view = (root.view ??= new WhatIf(root));
  view.update({ data, edits: data.edits, tell: (edits) => setTriggerValue("edited", { edits }) });
}
