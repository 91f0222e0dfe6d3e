// Play, pause, step, reset and scrub. The server records a run once, and these only move through the recording.

// A whole run replays in about this long, so that the eye can follow what takes the server a tenth of a second.
const REPLAY_MS = 1800;
const LONGEST_STEP_MS = 200, SLOW_STEP_MS = 700;

class Player {
  constructor(parts, onMove) {
    // `position` counts scored iterations. Infinity stays with the newest one.
    Object.assign(this, { parts, onMove, position: 0, paused: false, slow: false });
    parts.play.onclick = () => (this.running ? this.pauseAt(Math.floor(this.shown)) : this.playFrom(this.ended ? 0 : this.shown));
    parts.step.onclick = () => this.pauseAt(Math.floor(this.shown) + 1);
    parts.reset.onclick = () => this.pauseAt(0);
    parts.scrubber.oninput = () => this.pauseAt(+parts.scrubber.value);
  }

  get last() {
    return Math.max((this.run?.at.length ?? 0) - 1, 0);
  }

  get shown() {
    return Math.min(this.position, this.last);
  }

  get ended() {
    return Boolean(this.run?.done) && this.position >= this.last;
  }

  get running() {
    return !this.paused && !this.ended && !(this.stopped && this.position >= this.last);
  }

  // Between two scored iterations this is fractional, so that the map moves smoothly.
  get iteration() {
    if (this.ended) return Infinity;
    const whole = Math.floor(this.shown), [from = 0, to = from] = this.run?.at.slice(whole, whole + 2) ?? [];
    return from + (to - from) * (this.shown - whole);
  }

  pauseAt(position) {
    Object.assign(this, { position, paused: true });
    this.onMove();
  }

  playFrom(position) {
    Object.assign(this, { position, paused: false });
    this.onMove();
  }

  // Another run has come. One that a slider made appears at once, so that only its difference moves.
  begin(replays) {
    const watching = replays || this.slow || (this.paused && !this.ended);
    Object.assign(this, { position: watching && (this.slow || !reducedMotion()) ? 0 : Infinity, paused: false });
  }

  tick(before, now) {
    const step = this.slow ? SLOW_STEP_MS : Math.min(REPLAY_MS / (this.last + 1), LONGEST_STEP_MS);
    // The first iterations change the most, so they get more time than the late ones.
    const haste = this.slow ? 1 : 0.4 + (2 * this.shown) / (this.last + 1);
    this.ticking = false;
    if (this.running && this.position < this.last)
      this.position = Math.min(this.position + (haste * Math.max(now - before, 0)) / step, this.last);
    this.onMove();
  }

  draw() {
    const { play, step, reset, scrubber } = this.parts;
    if (changed(play, this.running)) play.textContent = this.running ? "Pause" : "Play";
    play.dataset.running = this.running;
    play.disabled = reset.disabled = scrubber.disabled = !this.last && !this.running;
    step.disabled = this.position >= this.last;
    Object.assign(scrubber, { max: this.last, value: Math.floor(this.shown) });
    scrubber.ariaValueText = `iteration ${this.run?.at[Math.floor(this.shown)] ?? 0}`;
    if (this.ticking || !this.running || this.position >= this.last) return;
    const before = performance.now();
    this.ticking = true;
    requestAnimationFrame(() => this.tick(before, performance.now()));
  }

  get status() {
    const { run } = this, iteration = run?.at[Math.floor(this.shown)];
    if (run?.error) return "Could not train";
    if (this.ended) return run.ending;
    if (this.stopped && this.position >= this.last) return iteration == null ? "Stopped" : `Stopped at iteration ${iteration}`;
    if (iteration == null) return "Preparing…";
    if (this.paused) return `Paused at iteration ${iteration}`;
    return run.done ? `Iteration ${iteration} of ${run.at.at(-1)}` : `Training, at iteration ${iteration}`;
  }
}
