import { expect, it } from '@jest/globals';
import { findCodeBlocks } from './code-blocks.js';
import { withoutReasoning } from './reasoning.js';

const OPEN = '```python\n';
const fenced = (code: string) => `${OPEN}${code}\n\`\`\``;
const codeIn = (reply: string) =>
  findCodeBlocks(withoutReasoning(reply), ['python']).cells.map(({ code }) => code);

it.each([
  'a = 1\n# drop <think> tags\nb = 2',
  'a = 1 # up to </think>\nb = 2',
  'a = re.sub(r"<think>.*</think>", "", a)',
  `a = """\n</think>\n${fenced('no')}\n"""`,
])('keeps code whole that mentions a tag: %j', (code) => {
  for (const before of [
    '',
    'I drop `<think>`.\n',
    `<think>${fenced('no')}</think>`,
    'Hm.</think>\n',
  ])
    expect(codeIn(before + fenced(code))).toEqual([code]);
});

it.each(['no\n', 'no # hm', "no\nIt's wrong.", 's = """\n'])(
  'runs nothing of reasoning that ends in an open fence: %j',
  (draft) => {
    for (const opening of ['', '<think>\n']) {
      const reasoning = `${opening}${OPEN}${draft}</think>\n`;
      expect(codeIn(reasoning + fenced('yes'))).toEqual(['yes']);
      expect(codeIn(`${reasoning}It is 4.`)).toEqual([]);
      expect(codeIn(`${reasoning}\`\`\`\na table\n\`\`\``)).toEqual([]);
    }
  },
);

it('runs no part of a block that reasoning interrupts', () => {
  expect(codeIn(`${OPEN}a = 1\n<think>Wait`)).toEqual([]);
});
