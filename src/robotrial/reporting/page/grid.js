// The episodes that pass the filters: those with a video as cards, and all as tiles, task by task.

const FILMS_AT_ONCE = 6;
const TASKS_AT_ONCE = 20;
const TILES_AT_ONCE = 100;
const filters = $("filters");
const CHOICES = {
  task: (name) => tasks.get(name).label,
  variant: String,
  result: String,
  stage: (stage) => run.stages[stage] ?? stage,
};

function searched(episode) {
  const events = episode.events.map((event) => `${event.kind} ${wordsOf(event)}`);
  return (episode.text ??= [episode.task, episode.instruction, episode.error, ...events].join(" ").toLowerCase());
}

function film(episode, among) {
  const stage = run.stages[episode.stage];
  return make("button.film", { type: "button", click: () => openEpisode(episode, among) },
    preview(episode),
    make("span.caption", {},
      make("span.line", {}, episode.instruction),
      make("span.line.quiet", {}, pill(episode), ` ${nameOf(episode)}${stage ? ` · ${stage.toLowerCase()}` : ""}`)));
}

function tileRow(episodes, among) {
  const tiles = make("div.tiles", { keydown: moveFocus });
  const [first] = paged(tiles, episodes, TILES_AT_ONCE, "episodes", (episode) => {
    const words = [nameOf(episode), episode.result, run.stages[episode.stage], episode.video && "has a video"].filter(Boolean).join(", ");
    return make(`button.tile.${episode.tone}${episode.video ? ".filmed" : ""}`, {
      type: "button", tabindex: -1, title: words, "aria-label": words, click: () => openEpisode(episode, among),
    });
  });
  first.tabIndex = 0;
  return make("div.row", {}, make("span", {}, tasks.get(episodes[0].task).label), tiles);
}

/** A task's tiles are one stop of the Tab key. The arrows move among them. */
function moveFocus(event) {
  const tiles = [...event.currentTarget.querySelectorAll(".tile")];
  const at = tiles.indexOf(event.target);
  const across = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - across, ArrowDown: at + across, Home: 0, End: tiles.length - 1 }[event.key];
  if (at < 0 || !tiles[to]) return;
  event.preventDefault();
  tiles.forEach((tile, index) => (tile.tabIndex = index === to ? 0 : -1));
  tiles[to].focus();
}

function legend(episodes) {
  const keys = [...grouped(episodes, (episode) => episode.tone)].map(([tone, group]) => {
    const results = [...new Set(group.map((episode) => episode.result))].join(", ");
    return make("span", {}, make(`i.tile.${tone}`, {}), results);
  });
  const filmed = episodes.some((episode) => episode.video) && make("span", {}, make("i.tile.plain.filmed", {}), "has a video");
  return make("p.legend", {}, keys, filmed);
}

function showMatches() {
  const wanted = Object.keys(CHOICES).map((name) => [name, filters.elements[name].value]).filter(([, value]) => value);
  const words = filters.elements.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = run.episodes.filter((episode) =>
    wanted.every(([name, value]) => episode[name] === value) && words.every((word) => searched(episode).includes(word)));
  const isFiltered = wanted.length + words.length > 0;
  $("matches").textContent = `${isFiltered ? `${thousands(matches.length)} of ` : ""}${thousands(run.episodes.length)}`;
  filters.querySelector("[type=reset]").disabled = !isFiltered;

  const filmed = matches.filter((episode) => episode.video);
  paged(fill($("films")), filmed, FILMS_AT_ONCE, "videos", (episode) => film(episode, filmed));
  fill($("grid"), matches.length ? legend(matches) : make("p.note", {}, isFiltered ? "No episode matches." : "No episode has ended yet."));
  paged($("grid"), [...grouped(matches, (episode) => episode.task).values()], TASKS_AT_ONCE, "tasks", (group) => tileRow(group, matches));
}

for (const [name, wordsFor] of Object.entries(CHOICES)) {
  const groups = grouped(run.episodes, (episode) => episode[name]);
  const options = [...groups].filter(([value]) => value).map(([value, group]) => new Option(`${wordsFor(value)} (${thousands(group.length)})`, value));
  fill(filters.elements[name], new Option("All", ""), options).parentElement.hidden = groups.size < 2;
}
filters.addEventListener("input", showMatches);
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("reset", () => setTimeout(showMatches)); // The fields are cleared after this event.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-filter]")) return;
  for (const field of filters.querySelectorAll("input, select")) field.value = field.name === target.dataset.filter ? target.dataset.value : "";
  showMatches();
});
showMatches();
