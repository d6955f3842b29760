// Reloads a firing report, but not under someone's hand, and with the same rows open.
{
  const seconds = +document.querySelector("[data-refresh]")?.dataset.refresh;
  const rows = [...document.querySelectorAll("details")];
  const nameOf = row => row.querySelector("b").textContent;
  if (history.state) for (const row of rows) row.open = history.state.includes(nameOf(row));

  let touched = -Infinity;
  for (const type of ["pointermove", "pointerdown", "keydown", "scroll"]) {
    addEventListener(type, () => touched = Date.now());
  }
  const reload = () => {
    if (Date.now() - touched < 5000) return setTimeout(reload, 1000);
    history.replaceState(rows.filter(row => row.open).map(nameOf), "");
    location.reload();
  };
  if (seconds) setTimeout(reload, 1000 * seconds);
}
