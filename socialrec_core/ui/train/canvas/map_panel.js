// The playground's map of taste, with its caption and the card of the person who was clicked.

// The mean distance between friends as a share of that between any two users.
function closeness(places, { links, users }) {
  const apart = (a, b) => Math.hypot(places[2 * a] - places[2 * b], places[2 * a + 1] - places[2 * b + 1]);
  let friends = 0, strangers = 0;
  links.forEach(([a, b], at) => {
    friends += apart(a, b);
    // The same people with other partners, so that both sums are over equally active users.
    strangers += apart(a, links[(at * 7919 + (links.length >> 1)) % links.length][1]);
  });
  return links.length >= 10 && strangers > 0 && users > 2 ? friends / strangers : null;
}

class MapPanel {
  constructor(parts, board) {
    Object.assign(this, { parts, board, map: new TasteMap(parts.map, (user) => this.pick(user)) });
    parts.links.onchange = () => {
      this.map.showsLinks = parts.links.checked;
      this.map.redraw();
    };
    parts.find.onchange = () => {
      const names = this.map.cast.names.slice(0, this.map.cast.users).map((name) => name.toLowerCase());
      const query = parts.find.value.trim().toLowerCase();
      const exact = names.findIndex((name) => name === query || name === `user ${query}`);
      const user = exact >= 0 ? exact : names.findIndex((name) => name.includes(query));
      parts.find.setCustomValidity(user < 0 ? "Nobody on the map has this name." : "");
      if (parts.find.reportValidity() && query) this.pick(user);
    };
  }

  pick(user) {
    this.map.selected = user;
    this.parts.find.value = "";
    this.board.change({ person: user });
  }

  setCast(cast) {
    if (this.map.cast?.key === cast.key) return;
    this.map.setCast(cast);
    this.parts.linksLabel.hidden = !cast.links.length;
    this.parts.sampled.textContent = cast.sampled;
  }

  // `run` may be missing or have no frames yet: the last picture then stays, dimmed.
  draw(run, iteration, { previewing, person }) {
    const { map, parts, board } = this, drawable = run?.frames.length && run.cast === map.cast?.key;
    parts.map.classList.toggle("stale", !drawable);
    parts.preparing.hidden = Boolean(map.target) || run?.hasMap === false || run?.error;
    parts.noMap.hidden = run?.hasMap !== false;
    parts.mapPanel.classList.toggle("empty", !parts.noMap.hidden);
    if (!drawable) return;
    if (!board.waiting) map.selected = person?.at ?? -1;
    const isCurrent = person?.at === map.selected && person.key === run.key && iteration === Infinity;
    map.favourites = isCurrent ? person.best : [];
    this.drawCard(person?.at === map.selected ? person : null);
    if (!changed(parts.map, [run.key, run.frames.length, iteration, map.selected, isCurrent, previewing, board.look])) return;
    map.frame(placesOf(run.frames.at(-1)), { anew: this.framedFor !== board.scene.subject, mayZoomIn: run.done && !previewing });
    if (run.done) this.framedFor = board.scene.subject;
    const places = placesAt(run, iteration), share = closeness(places, map.cast);
    map.show(places, (run.markBytes ??= bytesOf(run.marks)));
    parts.closeness.textContent = share == null ? "" : `Friends lie ${Math.round(100 * share)}% as far apart as strangers.`;
    parts.recovery.textContent = run.recovery;
  }

  drawCard(person) {
    const { card } = this.parts;
    card.hidden = !person;
    if (!person || !changed(card, person)) return;
    const best = person.best.map(({ name, score }) => html("li", {}, name, score && html("span", { class: "soft" }, ` ${score}`)));
    card.replaceChildren(
      html("header", {}, html("h3", {}, person.name), html("button", { class: "link", onclick: () => this.pick(-1) }, "Close")),
      html("div", {}, html("b", {}, "Best new items"), best.length ? html("ol", {}, ...best) : html("p", {}, person.done ? "None is left." : "They come when the run ends.")),
      html("div", {}, html("b", {}, person.friendsTitle), html("p", {}, person.friends)),
    );
  }
}
