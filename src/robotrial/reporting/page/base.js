// What the page's scripts share. Text from a run only ever becomes a text node or an attribute.

const run = JSON.parse(document.getElementById("data").textContent);
const tasks = new Map(run.tasks.map((task) => [task.name, task]));
run.episodes.forEach((episode, index) => {
  episode.plot = run.plots[index];
  episode.events ??= [];
  episode.result = episode.verdict ?? episode.outcome;
});
const hasVariants = run.episodes.some((episode) => episode.variant !== "default");

const $ = (id) => document.getElementById(id);
const thousands = (number) => number.toLocaleString("en");
const seconds = (step) => `${(step / run.action.control_hz).toFixed(1)} s`;
const rounded = (number) => (number && Math.abs(number) < 1e-3 ? number.toExponential(1) : String(Number(number.toPrecision(4))));
const spaced = (name) => name.replaceAll("_", " ");
const address = (path) => path.split("/").map(encodeURIComponent).join("/");
const isGiven = (value) => value !== undefined && value !== null && value !== false && value !== "";

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return node;
}

/** make("p.note", {title}, "text", child). An attribute that is a function is a listener. */
function make(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (isGiven(value)) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

/** Draws `size` of the items, and a button for more. */
function paged(container, items, size, noun, draw, start = 0) {
  const end = start + size;
  const nodes = items.slice(start, end).map(draw);
  container.append(...nodes);
  if (end < items.length) {
    const click = () => {
      more.remove();
      const [first] = paged(container, items, size, noun, draw, end);
      (first.querySelector("button, select") ?? first).focus();
    };
    const more = make("button.more", { type: "button", click }, `Show more ${noun} (${thousands(items.length - end)} left)`);
    container.append(more);
  }
  return nodes;
}

function facts(pairs) {
  const given = pairs.filter(([, value]) => isGiven(value));
  return make("dl.facts", {}, given.map(([name, value]) => [make("dt", {}, name), make("dd", {}, String(value))]));
}

const pill = (episode) => make(`span.pill.${episode.tone}`, {}, episode.result);
const nameOf = (episode) => `Episode ${episode.episode}${hasVariants ? ` · ${episode.variant}` : ""}`;

// Videos load as they come near, so that a page of them costs nothing until it is looked at.
const nearView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    target.src = target.dataset.src;
    nearView.unobserve(target);
  }
}, { rootMargin: "400px" });

/** A still of the episode's video, which plays under the pointer. */
function preview(episode) {
  const video = make("video", {
    "data-src": `${address(episode.video)}#t=0.001`,
    preload: "metadata",
    loop: true,
    playsinline: true,
    tabindex: -1,
    "aria-hidden": true,
    pointerenter: () => video.play().catch(() => {}),
    pointerleave: () => video.pause(),
  });
  video.muted = true;
  nearView.observe(video);
  return video;
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const code = target.previousElementSibling;
  getSelection().selectAllChildren(code);
  const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
