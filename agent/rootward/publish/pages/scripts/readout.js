// Gives the time and value under the pointer or the arrow keys, on every chart at once.
{
  const charts = [...document.querySelectorAll(".chart[data-readings]")].map(element => {
    const readings = element.dataset.readings.split("|").map(reading => {
      const [across, up, seconds, text] = reading.split(";");
      return { across: +across, up: +up, time: +element.dataset.start + +seconds, text };
    });
    const plot = element.querySelector(".plot"), readout = element.nextElementSibling;
    return { element, readings, plot, readout, cursor: plot.querySelector(".cursor") };
  });

  const nearest = (chart, key, wanted) => chart.readings.reduce((best, one) =>
    Math.abs(one[key] - wanted) < Math.abs(best[key] - wanted) ? one : best);

  const show = (source, reading) => {
    for (const chart of charts) {
      const own = chart === source ? reading : reading && nearest(chart, "time", reading.time);
      chart.shown = own && Math.abs(own.across - reading.across) < 20 ? own : null;
      chart.element.classList.toggle("reading", !!chart.shown);
      // A screen reader should speak for one chart only.
      chart.readout.ariaLive = chart === source ? "polite" : "off";
      chart.readout.textContent = "";
      if (!chart.shown) continue;
      const utc = new Date(Math.round(1000 * own.time)).toISOString();
      chart.readout.textContent = `${utc.replace("T", " ").replace(/(\.000)?Z/, " UTC")}: ${own.text}`;
      chart.cursor.setAttribute("x", `${own.across / 10}%`);
      chart.cursor.lastElementChild.setAttribute("cy", `${100 - own.up / 10}%`);
    }
  };

  for (const chart of charts) {
    const { element, readings } = chart;
    const point = event => {
      const box = chart.plot.getBoundingClientRect();
      show(chart, nearest(chart, "across", 1000 * (event.clientX - box.left) / box.width));
    };
    element.tabIndex = 0;
    element.onpointerdown = element.onpointermove = point;
    element.onpointerleave = event => event.pointerType === "mouse" && show(chart, null);
    element.onfocus = () => show(chart, chart.shown ?? readings.at(-1));
    element.onblur = event => event.relatedTarget?.matches(".chart") || show(chart, null);
    element.onkeydown = event => {
      const at = readings.indexOf(chart.shown ?? readings.at(-1)), last = readings.length - 1;
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at - 10, PageDown: at + 10, Home: 0, End: last }[event.key];
      if (to === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      show(chart, readings[Math.min(Math.max(to, 0), last)]);
    };
  }
}
