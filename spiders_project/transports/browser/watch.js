// Runs in every page before its own scripts, and tells when its DOM has stopped changing.
(() => {
  "use strict";
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name]; // their traffic cannot be intercepted
  }
  window.open = () => null;
  if (navigator.serviceWorker) navigator.serviceWorker.register = () => new Promise(() => {});
  if (window !== window.top) return;
  try {
    // A tab is used for many pages, and each must find what a first visit would.
    localStorage.clear();
    sessionStorage.clear();
  } catch {
    // An empty page has no storage.
  }

  const QUIET_MS = 20;
  const LONGEST_TIMER_MS = 3000;
  const LONGEST_CHAIN = 4; // a timer that sets another, and so on, is a poll
  const { setTimeout, clearTimeout, requestIdleCallback } = window;
  const timers = new Set();
  let chain = 0;
  let changedAt = performance.now();

  window.setTimeout = function (action, delay, ...rest) {
    if (typeof action !== "function") return setTimeout(action, delay, ...rest);
    const link = chain + 1;
    const id = setTimeout(() => {
      timers.delete(id);
      chain = link;
      try {
        action.apply(window, rest);
      } finally {
        chain = 0;
      }
    }, delay);
    const isAwaited = performance.now() + (Number(delay) || 0) < LONGEST_TIMER_MS + loadedAt();
    if (isAwaited && link <= LONGEST_CHAIN) timers.add(id);
    return id;
  };
  window.clearTimeout = function (id) {
    timers.delete(id);
    clearTimeout(id);
  };
  // A clock or an animation changes text and attributes for ever, so only elements count.
  new MutationObserver((changes) => {
    const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
    if (changes.some((change) => [...change.addedNodes].some(isElement))) {
      changedAt = performance.now();
    }
  }).observe(document, { childList: true, subtree: true });

  function loadedAt() {
    const [navigation] = performance.getEntriesByType("navigation");
    return navigation?.domContentLoadedEventEnd || performance.now();
  }

  const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
  const idle = () => new Promise((done) => requestIdleCallback(done, { timeout: 500 }));

  // Shadow roots are copied as they are shown, with their slots filled.
  function shown(node, inert) {
    if (node.localName === "noscript") return [];
    if (node.localName === "slot" && node.getRootNode() !== document) {
      return node.assignedNodes({ flatten: true }).flatMap((each) => shown(each, inert));
    }
    const copy = inert.importNode(node, false);
    for (const child of (node.shadowRoot ?? node).childNodes) {
      for (const each of shown(child, inert)) copy.appendChild(each);
    }
    return [copy];
  }

  async function snapshot() {
    const began = performance.now();
    const isBusy = () => timers.size || performance.now() - changedAt < QUIET_MS;
    do {
      await pause(QUIET_MS);
      await idle();
    } while (isBusy() && performance.now() - began < LONGEST_TIMER_MS);
    const [root] = shown(document.documentElement, document.implementation.createHTMLDocument());
    const isEmpty = (document.body?.innerText ?? "").length < 20 && !root.querySelector("a, img");
    // Not as JSON, since pages replace JSON.stringify and toJSON.
    return `${isEmpty} ${location.href} ${root.outerHTML.toWellFormed?.() ?? root.outerHTML}`;
  }

  Object.defineProperty(window, "__sitecensusSnapshot", { value: snapshot });
})();
