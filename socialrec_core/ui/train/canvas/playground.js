// The Train page's playground. It draws from runs that are already here, so a drag never waits for the server.
//
// The server's letters come through courier.js. A letter has runs, and after a full rerun also the scene: which
// runs belong to which slider, rung and rival. The playground asks the courier for the runs that it still lacks.

const SLIDERS_IN_VIEW = 4;
// A change that the server has not confirmed by now was lost, as when the connection dropped.
const LOST_MS = 8000;

const post = (window.socialrecPost ??= {});

class Playground {
  constructor(root) {
    this.parts = partsOf(root);
    Object.assign(this, { root, runs: new Runs(), sliders: new Map(), notes: {}, baselines: [], unconfirmed: [] });
    this.player = new Player(this.parts, () => this.draw());
    this.mapPanel = new MapPanel(this.parts, this);
    this.scorePanel = new ScorePanel(this.parts, this);
    this.ladder = new Ladder(this.parts.ladder, this);
    const { slow, stop, more, drawLadder, showSliders, showLadder, whatIf } = this.parts;
    slow.onchange = () => this.change({ slow: (this.player.slow = slow.checked) });
    stop.onclick = () => this.change({ stop: !this.scene.stopped });
    drawLadder.onclick = () => this.change({ draw: "ladder" });
    showSliders.onclick = () => this.change({ deck: (this.deck = "sliders") });
    showLadder.onclick = () => this.change({ deck: (this.deck = "repairs") });
    whatIf.onclick = () => this.change({ whatIf: true });
    more.onclick = () => {
      this.allSliders = !this.allSliders;
      this.draw();
      post.ask?.();
    };
    new ResizeObserver(() => this.draw()).observe(this.parts.curve);
  }

  get waiting() {
    return this.unconfirmed.length > 0;
  }

  receive({ scene, cast, runs, notes, baselines, person }) {
    if (scene && scene.number !== this.scene?.number) this.setScene(scene);
    if (!this.scene) return;
    if (cast) this.mapPanel.setCast(cast);
    Object.assign(this, { notes, baselines: baselines?.length ? baselines : this.baselines, person });
    this.runs.add(runs, new Set(this.keysInUse()));
    this.draw();
  }

  setScene(scene) {
    const last = this.scene, isNew = last?.subject !== scene.subject;
    this.scene = scene;
    this.unconfirmed = this.unconfirmed.filter(({ number }) => number > scene.confirmed);
    if (!this.waiting) {
      Object.assign(this, { chosen: null, deck: scene.deck });
      this.player.slow = this.parts.slow.checked = scene.slow;
    }
    if (last?.main.key !== scene.main.key) this.player.begin(isNew);
    if (last?.headline !== scene.headline || !scene.measures[this.measure]) this.measure = scene.headline;
    if (isNew) Object.assign(this, { sliders: new Map(), baselines: [], touched: null });
    this.sliders = new Map(scene.sliders.map(({ name }) => [name, this.sliders.get(name) ?? new Slider(this)]));
    for (const spec of scene.sliders) this.sliders.get(spec.name).update(spec);
    const elements = [...this.sliders.values()].map((slider) => slider.element), holder = this.parts.sliders;
    // Putting an element back would end a drag on it, and take its focus.
    for (const child of [...holder.children]) if (!elements.includes(child)) child.remove();
    elements.forEach((element, at) => holder.children[at] !== element && holder.insertBefore(element, holder.children[at]));
  }

  keysInUse() {
    const { main, rivals, earlier, ladder, sliders } = this.scene;
    return [...[main, ...rivals, ...earlier, ...ladder].map(({ key }) => key), ...sliders.flatMap(({ keys }) => keys)];
  }

  // What the courier should ask for, the most urgent first; null if nothing is missing.
  wants() {
    if (!this.scene || !this.root.isConnected) return null;
    const { main, rivals, earlier, ladder, ladderWaits, stopped } = this.scene, run = this.runs.get(main.key);
    const inView = [...this.sliders.values()].filter(({ element, spec }) => !element.hidden && !spec.idle && !spec.waits);
    // Every eighth stop comes first, then every fourth, so that all the curves take shape together.
    const urgency = (slider, at) => {
      const coarseness = at === slider.spec.keys.length - 1 ? 8 : Math.min(at & -at || 8, 8);
      return at === slider.held ? 100 : coarseness + 8 * (slider === this.touched);
    };
    const stops = inView.flatMap((slider) => slider.spec.keys.map((key, at) => ({ key, urgency: urgency(slider, at) })));
    const later = this.deck === "repairs" ? (ladderWaits ? [] : ladder) : stops.sort((a, b) => b.urgency - a.urgency);
    const keys = [...rivals, ...earlier, ...later].map(({ key }) => key).filter((key) => !this.runs.get(key)?.done);
    if (!(run?.done && run.whole)) keys.unshift(main.key);
    const cast = Boolean(run?.cast) && run.cast !== this.mapPanel.map.cast?.key;
    return !stopped && (keys.length || cast) ? { keys: [...new Set(keys)], cast, scene: this.scene.number } : null;
  }

  // Every change goes with those not yet confirmed, because Streamlit keeps only the last of two quick messages.
  change(request) {
    const number = (this.lastNumber = Math.max(Date.now(), (this.lastNumber ?? 0) + 1));
    this.unconfirmed.push({ number, ...request });
    this.send(this.unconfirmed);
    clearTimeout(this.patience);
    this.patience = setTimeout(() => {
      Object.assign(this, { unconfirmed: [], chosen: null });
      this.draw();
      post.ask?.();
    }, LOST_MS);
    this.draw();
  }

  showMeasure(name) {
    this.measure = name;
    this.draw();
  }

  touch(slider) {
    const before = this.touched?.spec.measure ?? this.scene.headline;
    this.touched = slider;
    if (slider.spec.measure !== before) this.showMeasure(slider.spec.measure);
  }

  // The stop under the mouse, or under the arrow keys, while a slider is being moved.
  get held() {
    const slider = [...this.sliders.values()].find(({ held }) => held != null);
    return slider?.stopAt(slider.held);
  }

  moved() {
    this.draw();
    if (!this.runs.get(this.held.key)?.done) post.ask?.();
  }

  choose(stop) {
    if (stop.key === this.scene.main.key && !this.waiting) return this.draw();
    this.chosen = stop;
    this.change(stop.request);
  }

  draw() {
    const { scene, parts, player, runs } = this;
    if (!scene || !this.root.isConnected) return;
    const stop = this.held ?? this.chosen, elsewhere = stop && stop.key !== scene.main.key;
    const preview = elsewhere && runs.finished(stop.key) ? stop : null, run = runs.get((preview ?? scene.main).key);
    Object.assign(player, { run: runs.get(scene.main.key), stopped: scene.stopped });
    const iteration = preview ? Infinity : player.iteration;
    player.draw();
    const unknown = runs.get(stop?.key)?.error ? "cannot be trained" : this.held ? "release to train it" : "training…";
    parts.status.textContent = preview ? `${preview.label}: ${run.ending}` : elsewhere ? `${stop.label}: ${unknown}` : player.status;
    parts.status.ariaBusy = player.running;
    parts.scorePanel.classList.toggle("stale", Boolean(elsewhere && !preview));
    this.root.dataset.state = stop || this.waiting ? "changing" : player.ended ? "ended" : player.running ? "playing" : "paused";
    parts.stop.hidden = !scene.stopped && [scene.main, ...scene.rivals].every(({ key }) => runs.get(key)?.done) && !scene.asked.some(this.unfinished, this);
    if (changed(parts.stop, scene.stopped)) parts.stop.textContent = scene.stopped ? "Continue" : "Stop";
    this.scorePanel.draw(this.measure, preview, iteration);
    this.mapPanel.draw(run, iteration, { previewing: Boolean(this.held), person: this.person });
    this.drawDeck(stop);
    const notices = [scene.main, ...scene.rivals].filter(({ key }) => runs.get(key)?.notice).map(({ key, label }) => `${label}: ${runs.get(key).notice}`);
    parts.notices.textContent = [scene.problem, ...notices].filter(Boolean).join("\n");
  }

  // Whether a response that the user asked for, on large data, still lacks a run.
  unfinished(name) {
    const keys = name === "ladder" ? this.scene.ladder.map(({ key }) => key) : this.sliders.get(name)?.spec.keys;
    return keys?.some((key) => !this.runs.get(key)?.done);
  }

  drawDeck(stop) {
    const { scene, parts } = this, repairs = this.deck === "repairs", folded = this.sliders.size - SLIDERS_IN_VIEW;
    parts.showSliders.ariaPressed = !repairs;
    parts.showLadder.ariaPressed = repairs;
    parts.showLadder.hidden = !scene.ladder.length;
    parts.sliders.hidden = repairs;
    parts.ladder.hidden = !repairs;
    parts.more.hidden = repairs || folded <= 0;
    parts.drawLadder.hidden = !(repairs && scene.ladderWaits && this.unfinished("ladder"));
    const idle = scene.sliders.slice(SLIDERS_IN_VIEW).filter((spec) => spec.idle).map((spec) => spec.short).join(", ");
    const more = this.allSliders ? "Fewer sliders" : `${folded} more${idle && ` (idle: ${idle})`}`;
    if (changed(parts.more, more)) parts.more.textContent = more;
    parts.hint.textContent = repairs ? scene.hints.repairs : scene.hints.sliders;
    if (repairs) return this.ladder.draw((stop ?? scene.main).key, this.measure);
    [...this.sliders.values()].forEach((slider, place) => {
      const { name, at } = slider.spec;
      slider.element.hidden = place >= SLIDERS_IN_VIEW && !this.allSliders;
      slider.draw(slider.held ?? (stop?.slider === name ? stop.at : at), this.notes[name], this.baselines);
    });
  }
}

export default function ({ parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".playground"), board = (root.board ??= new Playground(root));
  board.send = (changes) => setTriggerValue("changes", changes);
  // Streamlit calls this again when the theme changes, and the canvas must then take the new colours.
  board.look = getComputedStyle(root).color;
  post.board = board;
  for (const letter of post.unread?.splice(0) ?? []) board.receive(letter);
  board.draw();
  post.ask?.();
}
