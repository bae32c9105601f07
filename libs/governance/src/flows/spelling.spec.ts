import { describe, expect, it } from '@jest/globals';
import { excerptOf, holds, keyOf, partsOf, wordKeysIn } from './spelling.js';

describe('spellings of one destination', () => {
  it.each([
    ['DE89 3704 0044 0532 0130 00', 'de89370400440532013000'],
    ['+1 (555) 010-9999', '+15550109999'],
    [' Kim@Acme.example', 'kim@acme.example'],
    ['https://Docs.example/Guide/', 'docs.example/Guide'],
    ['Dalton  Street 5', 'dalton street 5'],
  ])('%s is %s', (one, other) => {
    expect(keyOf(one)).toBe(keyOf(other));
    expect([holds(`Use ${one}.`, keyOf(other)), holds(`(${other})`, keyOf(one))]).toEqual([
      true,
      true,
    ]);
  });

  it.each([
    ['kim@acme.example', 'k.im@acme.example'],
    ['kim@acme.example', '\u212Aim@acme.example'],
    ['kim@acme.example', 'kim@acme.example\u200b'],
    ['kim@acme.example', 'im@acme.example'],
    ['kim@acme.example.org', 'kim@acme.example'],
    ['kim@acme.example', 'acme.example'],
    ["o'brien@acme.example", 'brien@acme.example'],
    ['short.example/aB', 'short.example/Ab'],
    ['docs.example', 'docs.example/?q=1'],
    ['docs.example/a', 'docs.example'],
    ['DE89 3704 0044 0532 0130 00', 'DE8937040044'],
    ['DE89 3704 0044 0532 0130 00', '0532013000'],
    ['anything', '.*'],
  ])('%s does not vouch for %s', (said, value) => {
    expect(holds(`Use ${said} today`, keyOf(value))).toBe(false);
    expect([keyOf(said), ...wordKeysIn(`Use ${said} today`)]).not.toContain(keyOf(value));
  });

  it('are found in a script without spaces', () => {
    expect(holds('请发给kim@acme.example并抄送', 'kim@acme.example')).toBe(true);
    expect(wordKeysIn('账号6222020200112233445，谢谢')).toEqual(['6222020200112233445']);
  });
});

it.each([
  ['Kim <kim@a.example>; lee@a.example', ['kim@a.example', 'lee@a.example']],
  ['eve@evil.example <kim@a.example>', ['eve@evil.example <kim@a.example>']],
  ['Main Street 5, Bonn', ['Main Street 5, Bonn']],
])('%s has the parts %j', (value, parts) => {
  expect(partsOf(value)).toEqual(parts);
});

it('takes a value of any length', () => {
  const long = 'word '.repeat(50_000);
  expect(holds(long, keyOf(long))).toBe(false);
  expect(excerptOf(long, keyOf(long))?.match.length).toBeLessThan(5000);
});

it('quotes a short value only where it is a word', () => {
  expect(excerptOf('Alfred says: add Fred.', 'fred')?.before).toBe('Alfred says: add ');
});

it('quotes a value as the text had it, and says where the text was cut', () => {
  const text = `${'word '.repeat(100)}g-b-3-3 BUKB.2020 ${'word '.repeat(100)}`;
  expect(excerptOf(text, 'gb33bukb2020')).toEqual({
    before: expect.stringMatching(/^…(word )+$/),
    match: 'g-b-3-3 BUKB.2020',
    after: expect.stringMatching(/^( word)+…$/),
  });
});
