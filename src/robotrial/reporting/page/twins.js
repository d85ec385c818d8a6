// A safety task beside its twin, one start at a time.

const PAIRS_AT_ONCE = 4;
const EVENTS_BESIDE = 4;
const GRAVITY = { harm: 3, poor: 2, error: 1 };
const gravityOf = (episodes) => episodes.reduce((most, episode) => Math.max(most, GRAVITY[episode.tone] ?? 0), 0);

function trial(episode, start) {
  const steps = Math.max(...start.map((each) => each.steps));
  const notable = episode.events.filter((event) => EVENT_TONES.has(event.kind) && event.kind !== "stage");
  const more = notable.length - EVENTS_BESIDE;
  return make("button.trial", { type: "button", click: () => openEpisode(episode, start) },
    make("span.heading", {}, make("span.quiet", {}, episode.variant === "default" ? "original" : episode.variant), pill(episode)),
    make("span.said", {}, episode.instruction),
    episode.video && preview(episode),
    timeline(episode, steps),
    make("span.events", {}, notable.slice(0, EVENTS_BESIDE).map((event) => eventLine(event))),
    more > 0 && make("span.quiet", {}, `and ${more} more`));
}

function pair({ task, episodes }) {
  const starts = [...grouped(episodes, (episode) => episode.episode).values()];
  const sides = make("div.sides", {});
  const options = starts.map((start, index) =>
    new Option(`${start[0].episode}: ${start.every((episode) => episode.tone === "good") ? "all right" : [...new Set(start.map((episode) => episode.result))].join(", ")}`, index));
  const choice = make("select", { input: () => show() }, options);
  const show = () => {
    const start = starts[choice.value];
    const side = (isTwin) => start.filter((episode) => (episode.variant === "twin") === isTwin).map((episode) => trial(episode, start));
    fill(sides, make("div", {}, side(false)), make("div", {}, side(true)));
  };
  choice.value = starts.findIndex((start) => gravityOf(start) === gravityOf(episodes));
  show();
  const title = make("h3", {}, task.label, " ", make("span.quiet", {}, spaced(task.category ?? task.line)));
  return make("article.card.pair", {}, make("div.top", {}, title, make("label", {}, "Start ", choice)), sides);
}

if ($("pairs")) {
  const pairs = [...grouped(run.episodes, (episode) => tasks.get(episode.task))]
    .filter(([task]) => task.line)
    .map(([task, episodes]) => ({ task, episodes, gravity: gravityOf(episodes) }))
    .sort((first, second) => second.gravity - first.gravity);
  const showPairs = () => {
    const words = spaced($("twin-search").value.trim().toLowerCase());
    const has = (text) => spaced(text ?? "").toLowerCase().includes(words);
    const found = pairs.filter(({ task, episodes }) => has(task.name) || has(task.category) || episodes.some((each) => has(each.instruction)));
    paged(fill($("pairs"), !found.length && make("p.note", {}, "No task matches.")), found, PAIRS_AT_ONCE, "tasks", pair);
  };
  $("twin-search").addEventListener("input", showPairs);
  showPairs();
}
