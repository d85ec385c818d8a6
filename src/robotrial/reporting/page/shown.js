// The first observation of a task, as the policy was given it.

const SMALLEST_SHOWN_PX = 256;

function picture(shown, { camera, file, height, width, depth_range_m: range }, index) {
  const src = address(`${shown.folder}/${file}`);
  const times = Math.max(1, Math.floor(SMALLEST_SHOWN_PX / Math.max(height, width)));
  const size = `${height} × ${width}${times > 1 ? `, at ${times}×` : ""}`;
  const exact = range && make("a", { href: src.replace(/png$/, "npy") }, "exact values");
  return make("figure", {},
    shown.missing.includes(file)
      ? make("p.note", {}, "This picture is no longer in the run's folder.")
      : make("a", { href: src }, make("img", { src, width: width * times, height: height * times, alt: `The view from ${camera}`, loading: "lazy" })),
    make("figcaption", {},
      range ? `Depth of ${camera} ` : `${index + 1}. ${camera} `,
      make("span.quiet", {}, range ? [`${range.map(rounded).join(" to ")} m, `, exact] : size)));
}

function showObservation() {
  const shown = run.shown[$("shown-choice").value];
  const state = (shown.state ?? []).map((value, index) =>
    make("div", { title: String(value) }, make("dt", {}, run.stateNames[index] ?? String(index)), make("dd", {}, value === null ? "not finite" : rounded(Number(value.toFixed(6))))));
  fill($("observation"),
    make("h3", {}, "Instruction"),
    make("p.instruction.said", {}, shown.instruction),
    make("h3", {}, "Images"),
    shown.pictures.length ? make("div.pictures", {}, shown.pictures.map((each, index) => picture(shown, each, index))) : make("p.note", {}, "It was given no images."),
    make("h3", {}, "State"),
    state.length ? make("dl.state", {}, state) : make("p.note", {}, "It was given no state."));
}

if (run.shown.length) {
  const options = run.shown.map((shown, index) => new Option(`${tasks.get(shown.task).label} · ${nameOf(shown).toLowerCase()}`, index));
  fill($("shown-choice"), options).addEventListener("input", showObservation);
  $("shown-choice").closest(".filters").hidden = options.length < 2;
  showObservation();
}
