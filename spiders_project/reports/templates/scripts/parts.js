// The data that report_data/parts.py packed into the page. A part is unpacked when first needed.
export const NO_ROW = 2 ** 32 - 1;
export const contents = JSON.parse(document.getElementById("contents").textContent);

/** Makes a function of at most one argument work each result out only once. */
export function remembered(work) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, work(key));
    return results.get(key);
  };
}

function bytesOf(name) {
  const element = document.getElementById(`part/${name}`);
  if (!element) return undefined;
  const text = atob(element.textContent);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  return fflate.unzlibSync(packed);
}

// These three give undefined for what did not fit in the report.

export const valuesIn = remembered((name) => {
  const bytes = bytesOf(name);
  return bytes && JSON.parse(new TextDecoder().decode(bytes));
});

export const numbersIn = remembered((name) => {
  const bytes = bytesOf(name);
  if (!bytes) return undefined;
  const length = bytes.length / 4;
  const numbers = new Uint32Array(length);
  for (let at = 0; at < length; at++) {
    const low = bytes[at] | (bytes[length + at] << 8);
    numbers[at] = low | (bytes[2 * length + at] << 16) | (bytes[3 * length + at] << 24);
  }
  return numbers;
});

export function itemOf(name, index) {
  const length = contents.slices[name];
  return valuesIn(`${name}/${Math.floor(index / length)}`)?.[index % length];
}

/** The start and end of one run in a long list, given where each run ends. */
export const runOf = (ends, index) => [index ? ends[index - 1] : 0, ends[index]];
