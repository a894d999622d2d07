// What a reader could not read: a figure's text on other text or past its edge, and a page wider than the screen.
() => {
  const faults = [];
  for (const figure of document.querySelectorAll("figure")) {
    const frame = figure.querySelector("svg").getBoundingClientRect();
    const texts = [...figure.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    texts.forEach(([words, box], index) => {
      if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1) {
        faults.push(`${figure.id}: "${words}" is cut off`);
      }
      for (const [others, other] of texts.slice(0, index)) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        // A line's box has room above and below its letters.
        if (across > 0 && down > Math.min(box.height, other.height) / 4) {
          faults.push(`${figure.id}: "${words}" lies on "${others}"`);
        }
      }
    });
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}
