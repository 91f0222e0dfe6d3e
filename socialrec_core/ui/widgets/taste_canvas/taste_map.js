// The map of taste on a canvas: points glide to new places, and the camera stays still for as long as it can.

const GLIDE_MS = 70;
const MOST_DRAWN_LINKS = 700;
// The camera moves only once the points outgrow the view by this ratio, or shrink below this share of it.
const OUTGROWN = 1.15, SHRUNK = 0.5;
// Below this share the factors have collapsed, and zooming in would magnify noise.
const COLLAPSED = 0.02;
const MARGIN = 18;
// Screens are wider than tall, so the plane may be stretched sideways by up to this ratio.
const MOST_STRETCH = 1.7;

// The middle and the half size of a box around most points. A few outliers are drawn at the edge instead.
function boxOf(places) {
  const outside = places.length > 2 * FEW_POINTS ? Math.floor(0.0015 * places.length) : 0;
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const sorted = places.filter((_, at) => at % 2 === axis).sort();
    return [sorted[outside], sorted.at(-1 - outside)];
  });
  return { x: (left + right) / 2, y: (bottom + top) / 2, across: (right - left) / 2 || 1e-9, up: (top - bottom) / 2 || 1e-9 };
}

class TasteMap {
  constructor(holder, onPick = () => {}) {
    this.canvas = html("canvas", { role: "img" });
    this.tip = html("div", { class: "tip", hidden: "" });
    holder.append(this.canvas, this.tip);
    Object.assign(this, { holder, selected: -1, favourites: [], showsLinks: true, stretch: MOST_STRETCH });
    this.canvas.onpointermove = (event) => this.hover(event);
    this.canvas.onpointerleave = () => (this.tip.hidden = true);
    this.canvas.onclick = (event) => this.screen && onPick(this.nearest(event, this.cast.users));
    new ResizeObserver(() => this.redraw()).observe(holder);
  }

  // Who is drawn: `names` of the `users` and then of the items, `links` between users, and the `palette`.
  setCast(cast) {
    if (this.cast?.key === cast.key) return;
    const every = Math.ceil(cast.links.length / MOST_DRAWN_LINKS);
    this.drawnLinks = cast.links.filter((_, at) => at % every === 0);
    if (this.cast?.names.length !== cast.names.length) this.places = this.box = this.target = this.screen = null;
    Object.assign(this, { cast, few: cast.names.length <= FEW_POINTS });
  }

  friendsOf(user) {
    return this.cast.links.filter((pair) => pair.includes(user)).map(([a, b]) => a + b - user);
  }

  // Fit the camera to these places: always if `anew`, else only when it must.
  frame(places, { anew = false, mayZoomIn = true } = {}) {
    const box = (places.box ??= boxOf(places)), now = this.box ?? box;
    const reach = Math.max((Math.abs(box.x - now.x) + box.across) / now.across, (Math.abs(box.y - now.y) + box.up) / now.up);
    if (anew || !this.box || reach > OUTGROWN || (mayZoomIn && reach < SHRUNK && box.across > COLLAPSED * now.across)) this.box = box;
  }

  show(places, marks) {
    Object.assign(this, { target: places, marks });
    this.redraw();
  }

  // Where the camera should be: the middle of the view, and the pixels to one unit along each axis.
  wantedCamera() {
    const { x, y, across, up } = this.box, room = (length) => Math.max(length / 2 - MARGIN * (this.few ? 2 : 1), 1);
    const [wide, high] = [room(this.look.width) / across, room(this.look.height) / up];
    const { stretch } = this;
    return { x, y, wide: Math.min(wide, high * stretch), high: Math.min(high, wide * stretch) };
  }

  toScreen(x, y) {
    const { look: { width, height }, camera } = this;
    return [clamp(width / 2 + (x - camera.x) * camera.wide, 4, width - 4), clamp(height / 2 - (y - camera.y) * camera.high, 4, height - 4)];
  }

  redraw() {
    this.request ??= requestAnimationFrame((now) => {
      this.request = null;
      if (this.target && this.holder.clientWidth) this.draw(now);
    });
  }

  // Moves the points and the camera part of the way. Returns whether they have arrived.
  glide(now) {
    const elapsed = this.drawnAt ? now - this.drawnAt : 16, wanted = this.wantedCamera();
    const share = !this.places || reducedMotion() ? 1 : 1 - Math.exp(-elapsed / GLIDE_MS);
    if (share === 1) Object.assign(this, { places: this.target.slice(), camera: wanted });
    const { places, camera } = this;
    for (const axis of ["x", "y"]) camera[axis] += (wanted[axis] - camera[axis]) * share;
    for (const axis of ["wide", "high"]) camera[axis] *= (wanted[axis] / camera[axis]) ** share;
    let furthest = Math.hypot(wanted.x - camera.x, wanted.y - camera.y);
    this.target.forEach((place, at) => {
      places[at] += (place - places[at]) * share;
      furthest = Math.max(furthest, Math.abs(place - places[at]));
    });
    const arrived = furthest * wanted.wide < 0.3 && Math.abs(wanted.wide / camera.wide - 1) + Math.abs(wanted.high / camera.high - 1) < 0.003;
    this.drawnAt = arrived ? null : now;
    return arrived;
  }

  draw(now) {
    const style = getComputedStyle(this.holder), { clientWidth: width, clientHeight: height } = this.holder;
    this.look = { width, height, ink: style.color, paper: style.backgroundColor, font: style.fontFamily };
    Object.assign(this.look, { accent: style.accentColor, fontSize: parseFloat(style.fontSize) });
    const arrived = this.glide(now);
    this.screen = this.cast.names.flatMap((_, at) => this.toScreen(this.places[2 * at], this.places[2 * at + 1]));
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const named = paintMap(pen, this);
    this.canvas.ariaLabel = `Map of taste, with ${this.cast.users} users. Named on it: ${named.join(", ")}.`;
    this.canvas.dataset.still = arrived;
    if (!arrived) this.redraw();
  }

  // The point under the pointer among the first `count`, or -1.
  nearest({ offsetX, offsetY }, count) {
    let found = -1, least = 12;
    for (let at = 0; at < count; at++) {
      const distance = Math.hypot(this.screen[2 * at] - offsetX, this.screen[2 * at + 1] - offsetY);
      if (distance < least) [found, least] = [at, distance];
    }
    return found;
  }

  hover(event) {
    const at = this.screen ? this.nearest(event, this.cast.names.length) : -1, isUser = at < this.cast?.users;
    this.tip.hidden = at < 0;
    this.canvas.style.cursor = at >= 0 && isUser ? "pointer" : "";
    if (at < 0) return;
    this.tip.textContent = this.cast.names[at] + (isUser && this.marks[at] & CORE ? " (a core)" : "");
    this.tip.style.left = `${clamp(event.offsetX + 12, 0, this.look.width - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${Math.max(event.offsetY - 34, 0)}px`;
  }
}
