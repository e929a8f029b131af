// Follows views/assets/table.js, which defines trialTable.
async function render({ model, el }) {
  const feed = await model.widget_manager.get_model(model.get("feed_id"));
  const show = trialTable(el, (clicked) => model.send({ clicked }));
  const update = () => feed.get("text") && show(JSON.parse(feed.get("text")));
  feed.on("change:text", update);
  update();
  return () => feed.off("change:text", update);
}

export default { render };
