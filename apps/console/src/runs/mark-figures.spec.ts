import type { Figure } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { markFigures } from './mark-figures.js';

/** Renders Markdown whose figures are written «like this», and gives its text marked the same way. */
function render(marked: string) {
  const source = marked.replace(/[«»]/g, '');
  const figures = [...marked.matchAll(/«(.*?)»/g)].map(({ 1: text = '', index }, place): Figure => {
    const start = index - 2 * place;
    return { text, start, end: start + text.length, source: 'untraced' };
  });
  const plugins = { remarkPlugins: [remarkGfm], rehypePlugins: [markFigures(source, figures)] };
  return renderToStaticMarkup(createElement(Markdown, plugins, source))
    .replace(/<data value="\d+">(.*?)<\/data>/g, '«$1»')
    .replace(/<[^>]*>/g, '')
    .trim();
}

it.each([
  ['emphasis', 'Total **«1,204»**, up _«3.5%»_', 'Total «1,204», up «3.5%»'],
  ['a repeat of the same digits', 'Order 120 has «12» of 12', 'Order 120 has «12» of 12'],
  ['escapes before it', '\\* \\* &copy; 7 then «7»', '* * © 7 then «7»'],
  ['Chinese and emoji', '😀 共 «3.2万» 元', '😀 共 «3.2万» 元'],
  ['a table', '| a | b |\n|---|---|\n| 5 | «5» |', 'ab5«5»'],
  ['a quoted list', '> - one\n>   and «42»', 'one\nand «42»'],
  ['code', '`x = «9»`\n\n```\ny = «8»\n```', 'x = «9»\ny = «8»'],
  ['no link, since links do not nest', '[«5» rows](https://example.com)', '5 rows'],
])('marks a figure in %s', (_case, marked, expected) => {
  expect(render(marked)).toBe(expected);
});
