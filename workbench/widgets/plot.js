async function loadPlotly(model) {
  const gzipped = (await model.widget_manager.get_model(model.get("library_id"))).get("gzipped");
  const source = await new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  await import(url);
  URL.revokeObjectURL(url);
  return globalThis.Plotly;
}

const CONFIG = { displaylogo: false, showSendToCloud: false, showTips: false };

async function render({ model, el }) {
  const feed = await model.widget_manager.get_model(model.get("feed_id"));
  const canvas = el.appendChild(document.createElement("div"));
  el.style.cssText = "width: 100%; min-width: 0; overflow: hidden; color: var(--jp-ui-font-color1, #7d848c)";
  let Plotly;
  let drawn = "";
  let drawnAxes = "";
  let drawing = false;
  let observedWidth = 0;
  let readerHasMoved = false;
  const removed = new AbortController();
  for (const type of ["wheel", "keydown", "pointerdown"]) {
    addEventListener(type, () => (readerHasMoved = true), { capture: true, passive: true, signal: removed.signal });
  }

  // Draws the newest state only, and only while in sight, so updates never queue up behind a slow browser.
  async function draw() {
    if (drawing) return;
    drawing = true;
    try {
      while (!removed.signal.aborted) {
        await new Promise((resolve) => setTimeout(resolve, 30));
        const [json, width, color] = [feed.get("text"), el.clientWidth, getComputedStyle(el).color];
        // A change of theme hides the page between two frames. The observer sees nothing of that, and would not call.
        if (!width && observedWidth) continue;
        const wanted = [width, color, json].join();
        if (!json || !width || wanted === drawn) return;
        Plotly = await (globalThis.workbenchPlotly ??= loadPlotly(model));
        const { data, layout } = JSON.parse(json);
        // Plotly leaves the labels of an axis that it hides, and they would pass for the new figure's.
        const axes = [layout.xaxis?.visible, layout.yaxis?.visible, layout.yaxis2?.visible].join();
        if (axes !== drawnAxes) Plotly.purge(canvas);
        drawnAxes = axes;
        const least = layout.meta?.least_width_px ?? 0;
        el.style.overflowX = least > width ? "auto" : "hidden";
        await Plotly.react(canvas, data, { ...layout, width: Math.max(width, least), font: { ...layout.font, color } }, CONFIG);
        canvas.removeAllListeners("plotly_click");
        canvas.on("plotly_click", ({ points: [point] }) => {
          if (point.customdata != null) model.send({ clicked: point.customdata });
        });
        if (model.get("is_live") && !(drawn && readerHasMoved)) el.scrollIntoView({ block: "center" });
        drawn = wanted;
      }
    } finally {
      drawing = false;
    }
  }

  const resized = new ResizeObserver(() => {
    observedWidth = el.clientWidth;
    draw();
  });
  resized.observe(el);
  const themed = new MutationObserver(draw);
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-name", "class"] });
  feed.on("change:text", draw);
  return () => {
    removed.abort();
    resized.disconnect();
    themed.disconnect();
    feed.off("change:text", draw);
    Plotly?.purge(canvas);
  };
}

export default { render };
