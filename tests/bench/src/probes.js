// What the benchmark measures from inside a page.

/** A message that is posted from a frame's callback arrives once that frame has been painted. */
function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.addEventListener("message", resolve);
      channel.port1.start();
      channel.port2.postMessage(null);
    });
  });
}

/** The time since navigation began at which a matching element with the text is first on the screen. */
async function shown(selector, text) {
  const isThere = () => [...document.querySelectorAll(selector)].some((node) => node.textContent.includes(text));
  while (!isThere()) await new Promise(requestAnimationFrame);
  await painted();
  return performance.now();
}

/** Starts timing the marker words that appear, until the answer's last word does. */
function watchMarkers(pattern, end) {
  const delays = new Map();
  window.markerDelays = new Promise((resolve) => {
    // Resizes are reported after all of a frame's callbacks and before its paint, so this sees the changes
    // of a page that draws in those callbacks in the same frame, like those of a page that does not.
    const pulse = document.documentElement.appendChild(document.createElement("div"));
    pulse.style.cssText = "position: fixed; height: 1px; width: 1px; pointer-events: none";
    let pending = "";

    const channel = new MessageChannel();
    new ResizeObserver(() => {
      channel.port2.postMessage(pending);
      pending = "";
    }).observe(pulse);
    channel.port1.start();
    channel.port1.addEventListener("message", ({ data: text }) => {
      // Date.now() is on the model's clock, but rounds down to a whole millisecond.
      const now = Date.now() + 0.5;
      for (const [, sent] of text.matchAll(new RegExp(pattern, "g"))) {
        if (!delays.has(sent)) delays.set(sent, now - Number(sent) / 1000);
      }
      if (text.includes(end)) resolve([...delays.values()]);
    });

    let pulses = 0;
    const observer = new MutationObserver((changes) => {
      if (pending === "") pulse.style.width = `${(++pulses % 2) + 2}px`;
      for (const { type, target, addedNodes } of changes) {
        for (const node of type === "characterData" ? [target] : addedNodes) pending += ` ${node.textContent}`;
      }
      pending += " ";
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  return null;
}

function markerDelays() {
  return window.markerDelays;
}

/** The gzipped size in bytes of the scripts that were requested before this time. */
async function scriptBytes(before) {
  const requests = performance.getEntriesByType("resource").filter(({ startTime }) => startTime < before);
  const scripts = new Set(requests.map(({ name }) => name).filter((name) => /\.m?js(\?|$)/.test(name)));
  let bytes = 0;
  for (const script of scripts) {
    const packed = (await fetch(script)).body.pipeThrough(new CompressionStream("gzip"));
    bytes += (await new Response(packed).arrayBuffer()).byteLength;
  }
  return bytes;
}

window.probes = { shown, watchMarkers, markerDelays, scriptBytes };
