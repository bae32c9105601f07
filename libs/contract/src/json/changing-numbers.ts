const [QUOTE, BACKSLASH, MINUS, ZERO, NINE] = [34, 92, 45, 48, 57];
const NUMBER = /[-+.\deE]+/y;

/** Puts quotes around each number of valid JSON that a double would not print back as written. */
export function quoteChangingNumbers(json: string): string {
  let [quoted, copied] = ['', 0];
  for (let at = 0; at < json.length;) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = endOfString(json, at);
    else if (code !== MINUS && (code < ZERO || code > NINE)) at++;
    else {
      NUMBER.lastIndex = at;
      NUMBER.test(json);
      const written = json.slice(at, NUMBER.lastIndex);
      if (String(Number(written)) !== written) {
        quoted += `${json.slice(copied, at)}"${written}"`;
        copied = at + written.length;
      }
      at += written.length;
    }
  }
  return quoted + json.slice(copied);
}

function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); ; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
}
