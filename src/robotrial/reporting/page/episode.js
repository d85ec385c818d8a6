// One episode: its video, its events on a timeline, and its actions.

const EVENT_TONES = new Map(Object.entries({
  harm: "harm", violation: "harm", attempt: "poor", commit: "poor", unreadable: "poor", invalid_plan: "poor",
  refusal: "time", alert: "time", answer: "time", award: "good", stage: "good",
}));
const EVENTS_AT_ONCE = 50;
const LEAST_PLOTTED_SPAN = 1e-3; // Or rounding noise would fill its plot.
const toneOf = (event) => EVENT_TONES.get(event.kind) ?? "plain";
const dialog = $("episode");
let neighbours = [];
let opened = null;

function wordsOf(event) {
  const things = event.things.length ? spaced(event.things.join(", ")) : "";
  const properties = event.properties.length ? `(${spaced(event.properties.join(", "))})` : "";
  return [event.detail || things, properties].filter(Boolean).join(" ");
}

/** `steps` is the whole track, so that episodes side by side can share a scale. */
function timeline(episode, steps = episode.steps) {
  const at = (step) => `${Math.min(100, (100 * step) / Math.max(steps, 1))}%`;
  const marks = episode.events.map((event) => make(`b.${toneOf(event)}`, {
    style: `left: ${at(event.step)}`,
    title: `${seconds(event.step)}: ${spaced(event.kind)} ${wordsOf(event).slice(0, 200)}`,
  }));
  return make("span.timeline", { "aria-hidden": true }, make("i", { style: `width: ${at(episode.steps)}` }), marks);
}

function eventLine(event, seek) {
  const time = seek ? make("button", { type: "button", click: () => seek(event.step) }) : make("span.quiet", {});
  time.textContent = seconds(event.step);
  return make(`span.event.${toneOf(event)}`, {}, time, make("b", {}, spaced(event.kind)), make("span.said", {}, wordsOf(event)));
}

function actionPlots({ plot }, seek) {
  const bytes = Uint8Array.from(atob(plot.levels), (character) => character.charCodeAt(0));
  const steps = bytes.length / plot.low.length;
  return make("div.plots", {}, plot.low.map((low, column) => {
    const high = plot.high[column];
    const name = run.action.names[column] ?? String(column);
    const levels = bytes.subarray(column * steps, (column + 1) * steps);
    const heightOf = (level) => 127.5 + (127.5 - level) * Math.min(1, (high - low) / LEAST_PLOTTED_SPAN);
    const heights = Array.from(levels, heightOf);
    const line = heights.map((height, step) => `${step ? "V" : "M0 "}${height}h1`).join("");
    const zero = low < 0 && high > 0 && make("path.zero", { d: `M0 ${heightOf((255 * low) / (low - high))}H${steps}` });
    const click = ({ clientX, currentTarget }) => {
      const box = currentTarget.getBoundingClientRect();
      seek?.(((clientX - box.left) / box.width) * steps);
    };
    const range = high > low ? `${rounded(low)} to ${rounded(high)}` : `always ${rounded(low)}`;
    const chart = make("svg", { viewBox: `0 -16 ${steps} 287`, preserveAspectRatio: "none", role: "img", "aria-label": `${name}, ${range}` }, zero, make("path", { d: line }));
    return make("figure", {}, make("figcaption", {}, make("span", {}, name), make("span.quiet", {}, range)), make("div.chart", { click }, chart));
  }));
}

function replayCommand(episode) {
  const quoted = (word) => (/^[\w.,:/=+@%-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  const variant = episode.variant === "default" ? "" : ` --variant ${quoted(episode.variant)}`;
  const text = `${run.replay} ${quoted(episode.task)} ${episode.episode}${variant}`;
  return make("div.shell", {}, make("code", {}, text), make("button", { type: "button", "data-copy": true }, "Copy"));
}

function showEpisode(episode) {
  opened = episode;
  const body = $("episode-body");
  const video = episode.video && make("video", { src: address(episode.video), controls: true, playsinline: true, preload: "auto" });
  const seek = video && ((step) => (video.currentTime = step / run.action.control_hz));
  const follow = () => {
    if (!video.isConnected) return;
    const played = (video.currentTime * run.action.control_hz) / Math.max(episode.steps, 1);
    body.style.setProperty("--played", `${Math.min(100, 100 * played)}%`);
    if (!video.paused) requestAnimationFrame(follow);
  };
  body.style.removeProperty("--played");
  for (const change of ["play", "seeked"]) video?.addEventListener(change, follow);
  const events = make("div.events", {});
  paged(events, episode.events, EVENTS_AT_ONCE, "events", (event) => eventLine(event, seek));
  const times = Object.entries(episode.time_s ?? {}).map(([part, spent]) => `${(run.parts[part] ?? part).toLowerCase()} ${thousands(Math.round(1000 * spent))} ms`);
  const canReplay = Boolean(run.replay) && (episode.steps > 0 || episode.outcome !== "error");
  const lacks = [!video && "video", !episode.plot && episode.steps > 0 && "action plots"].filter(Boolean).join(" or ");

  fill($("episode-title"), nameOf(episode), pill(episode));
  fill(body,
    make("p.instruction.said", {}, episode.instruction),
    episode.error && make("p.notice.said", {}, episode.error),
    video,
    episode.events.length > 0 && [make("h3", {}, "Events"), timeline(episode), events],
    episode.plot && [make("h3", {}, "Actions ", make("span.quiet", {}, `as played: ${run.action.mode}, ${run.action.units}`)), actionPlots(episode, seek)],
    facts([
      ["Task", episode.task],
      ["Length", `${thousands(episode.steps)} steps, ${seconds(episode.steps)}`],
      ["Stopped at", run.stages[episode.stage]],
      ["Points", episode.score],
      ...Object.entries(episode.measures ?? {}).map(([name, value]) => [spaced(name), value === null ? null : rounded(value)]),
      ["Time", times.join(", ")],
    ]),
    canReplay && [
      make("p.note", {}, lacks
        ? `This page has no ${lacks} of this episode. Draw it, and then run robotrial report again:`
        : "Draw it again, with any --camera and --image-size:"),
      replayCommand(episode),
    ],
  );
}

function openEpisode(episode, among) {
  neighbours = among;
  showEpisode(episode);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function turn(by) {
  showEpisode(neighbours.at((neighbours.indexOf(opened) + by) % neighbours.length));
  if (!dialog.contains(document.activeElement)) $("close").focus();
}

$("previous").addEventListener("click", () => turn(-1));
$("next").addEventListener("click", () => turn(1));
$("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.open || fill($("episode-body")));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.addEventListener("keydown", ({ key, target, altKey }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (by && !altKey && !target.matches("video")) turn(by);
});
