// Numbers and URLs as people read them.
export const site = document.body.dataset.site;

export const figure = new Intl.NumberFormat("en", { maximumFractionDigits: 6 }).format;
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

// Only escapes of non-ASCII text: those of / ? and # would change a URL's meaning.
const ESCAPED_TEXT = /(?:%[89a-f][0-9a-f]|%20)+/gi;

function unescaped(escapes) {
  try {
    const text = decodeURIComponent(escapes);
    return /\p{C}/u.test(text) ? escapes : text;
  } catch {
    return escapes;
  }
}

export const readable = (url) => (url.includes("%") ? url.replace(ESCAPED_TEXT, unescaped) : url);

export function shortUrl(url) {
  return readable(site && url.startsWith(`${site}/`) ? url.slice(site.length) : url);
}

export const withoutSite = (text) => (site ? text.replaceAll(`${site}/`, "/") : text);
export const isLinkable = (url) => /^(https?:\/\/|file:\/\/\/)/.test(url);
export const wordsOf = (query) => (query ?? "").toLowerCase().split(/\s+/).filter(Boolean);
