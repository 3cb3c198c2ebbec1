let shown = document.body.dataset.version;

async function follow() {
  try {
    if (await (await fetch("/version")).text() !== shown) {
      const page = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
      const opened = [...document.querySelectorAll("details[open] summary")].map(title => title.textContent);
      for (const title of page.querySelectorAll("details summary")) title.parentNode.open = opened.includes(title.textContent);
      [shown, document.title] = [page.body.dataset.version, page.title];
      document.body.replaceChildren(...page.querySelectorAll("body > :not(script)"));
    }
    document.body.style.opacity = 1;
  } catch {
    // The program has stopped, so these figures may be out of date.
    document.body.style.opacity = 0.4;
  }
  setTimeout(follow, 100);
}
follow();
