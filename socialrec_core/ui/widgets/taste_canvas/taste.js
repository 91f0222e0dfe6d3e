// The map of taste on its own, for the lessons.

export default function ({ parentElement, data }) {
  const holder = parentElement.querySelector(".map"), map = (holder.map ??= new TasteMap(holder));
  holder.style.height = `${data.height}px`;
  // A lesson's distances must match its tables.
  map.stretch = 1;
  map.setCast(data.cast);
  map.frame(placesOf(data.frame));
  map.show(placesOf(data.frame), bytesOf(data.marks));
}
