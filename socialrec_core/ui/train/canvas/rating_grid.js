// What if: the grid of ratings. A rated cell shows its rating, and an empty one the model's prediction.

// A prediction looks unchanged if it moves by less than this, or by less than this share of the largest move.
const NOTICEABLE = 0.01, NOTICEABLE_SHARE = 0.1;

// How far the prediction of a cell that is empty both before and after has moved.
function shiftAt({ before, after }, user, item) {
  const rated = before.ratings[user][item] != null || after.ratings[user][item] != null;
  return rated ? 0 : after.predictions[user][item] - before.predictions[user][item];
}

function gridCell(data, shown, user, item, least, edit) {
  const { before } = data, rating = shown.ratings[user][item], was = before.ratings[user][item];
  const shift = shown === before ? 0 : shiftAt(data, user, item), edited = rating !== was;
  const moved = edited || Math.abs(shift) >= least, digits = shown.areRatings && !(moved && !edited) ? 1 : 2;
  const text = (outcome) => outcome.ratings[user][item] ?? outcome.predictions[user][item]?.toFixed(digits) ?? "–";
  const choice = html("select", { "aria-label": `${data.users[user]}'s rating of ${data.items[item]}`, "data-cell": `${user}:${item}` },
    html("option", { value: "" }, "not rated"), ...data.levels.map((level) => html("option", { value: level }, `${level}`)));
  choice.value = rating ?? "";
  choice.onchange = () => edit(`${user}:${item}:${choice.value}`);
  const look = [rating == null ? "predicted" : "rated", edited ? "edited" : moved ? (shift > 0 ? "up" : "down") : ""];
  return html("td", { class: look.join(" ") }, moved && html("s", {}, `${text(before)}`), html("span", {}, `${text(shown)}`), choice);
}

function drawGrid(table, data, shown, edit) {
  const shifts = data.users.flatMap((_, user) => data.items.map((_, item) => Math.abs(shiftAt(data, user, item))));
  const least = Math.max(NOTICEABLE, NOTICEABLE_SHARE * Math.max(...shifts));
  const focused = table.querySelector(":focus")?.dataset.cell;
  table.replaceChildren(
    html("tr", {}, html("td"), ...data.items.map((name) => html("th", { scope: "col" }, html("span", {}, shortened(name, 9))))),
    ...data.users.map((name, user) =>
      html("tr", {}, html("th", { scope: "row" }, shortened(name, 9)), ...data.items.map((_, item) => gridCell(data, shown, user, item, least, edit)))));
  table.querySelector(`[data-cell="${focused}"]`)?.focus();
}
