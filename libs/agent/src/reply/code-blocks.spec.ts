import { expect, it } from '@jest/globals';
import { findCodeBlocks } from './code-blocks.js';

// ~ stands for a backtick, which would be hard to read here.
const ticks = (text: string) => text.replaceAll('~', '`');

it.each([
  ['two blocks', '~~~python\na\n~~~\nthen\n~~~py\nb\n~~~', ['a', 'b']],
  [
    'a fence inside a string',
    '~~~python\ns = """\n~~~\n"""\nprint(s)\n~~~',
    ['s = """\n~~~\n"""\nprint(s)'],
  ],
  ['quotes inside a comment', '~~~python\nx = 1 # it\'s """\n~~~\nDone """', ['x = 1 # it\'s """']],
  ['a string that never ends', '~~~python\ns = """\n~~~\nMore words', ['s = """']],
  ['a longer fence', '~~~~python\n~~~\n~~~~', ['~~~']],
  ['an indented fence', '1. Run:\n   ~~~Python\n   if x:\n       y\n   ~~~', ['if x:\n    y']],
  ['a fence that ends a sentence', 'Run this: ~~~python\na\n~~~', ['a']],
  ['Windows line ends', '~~~python\r\na\r\n~~~\r\n', ['a']],
  ['a fence left open', '~~~python\na', ['a']],
  ['a code tag', '<code>\na\n</code>\nwords', ['a']],
  ['Python shown inside another fence', '~~~~markdown\n~~~python\na\n~~~\n~~~~', []],
  ['other languages', '~~~json\n{}\n~~~\n~~~\nplain\n~~~', []],
  ['inline code', 'Use <code>bx.erp</code> or ~x~.', []],
])('reads %s', (_what, reply, code) => {
  const { cells } = findCodeBlocks(ticks(reply), ['python']);
  expect(cells.map((cell) => cell.code)).toEqual(code.map(ticks));
});

it("takes each block's language from its tag, among those that the agent has", () => {
  const reply = ticks('~~~js\n// """\n~~~\n~~~py\nb\n~~~\n<code>\nc\n</code>');
  expect(findCodeBlocks(reply, ['javascript', 'python']).cells).toEqual([
    { language: 'javascript', code: '// """' },
    { language: 'python', code: 'b' },
    { language: 'javascript', code: 'c' },
  ]);
  expect(findCodeBlocks(reply, ['python']).cells.map(({ code }) => code)).toEqual(['b', 'c']);
});

it('separates the plan, and drops an output that the model made up', () => {
  expect(findCodeBlocks(ticks('My plan.\n~~~python\na\n~~~\nOutput: 7'), ['python'])).toMatchObject(
    {
      lead: 'My plan.',
      throughCode: ticks('My plan.\n~~~python\na\n~~~'),
    },
  );
});
