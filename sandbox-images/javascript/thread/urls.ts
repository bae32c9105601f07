// Node's URL parser, lent to cells as functions of text. quickjs-wasi's own has no `searchParams`.

import { type Host, URL_PARTS } from '../guest/bridge.js';

export const urls: Pick<Host, 'url' | 'parseQuery' | 'printQuery'> = {
  url(text, base, part, value = '') {
    const url = new URL(text, base);
    const changed = URL_PARTS.find((name) => name === part);
    if (changed) Reflect.set(url, changed, value);
    return JSON.stringify(Object.fromEntries(URL_PARTS.map((name) => [name, url[name]])));
  },
  parseQuery: (text) => JSON.stringify([...new URLSearchParams(text)]),
  printQuery: (pairs) => String(new URLSearchParams(JSON.parse(pairs) as [string, string][])),
};
