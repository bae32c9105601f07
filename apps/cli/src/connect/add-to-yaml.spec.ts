import { expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { addToYaml } from './add-to-yaml.js';

const add = (text: string) => addToYaml(text, ['a', 'b', 'new'], { url: '${URL}' });

it.each([
  ['', 'a:\n  b:\n    new:\n      url: ${URL}\n'],
  ['# only this', '# only this\na:\n  b:\n    new:\n      url: ${URL}\n'],
  ['z: [1,2] # kept', 'z: [1,2] # kept\na:\n  b:\n    new:\n      url: ${URL}\n'],
  [
    'a:\n   b:\n      old: {x: 1}  # kept\n\n   # about c\n   c: "1"\n',
    'a:\n   b:\n      old: {x: 1}  # kept\n      new:\n        url: ${URL}\n\n   # about c\n   c: "1"\n',
  ],
  [
    'a:\r\n  c:\r\n    d: |\r\n      text\r\nz: 1\r\n',
    'a:\r\n  c:\r\n    d: |\r\n      text\r\n  b:\r\n    new:\r\n      url: ${URL}\r\nz: 1\r\n',
  ],
])('leaves every line of %j as it is', (text, expected) => {
  expect(add(text)).toBe(expected);
});

it.each([
  'a: { b: {}, c: 1 } # kept\n',
  'a:\n  b: # kept\n  c: 1\n',
  'a:\n  b:\n  # kept\n  c: 1\n',
])('keeps the values and comments of %j', (text) => {
  expect(parse(add(text))).toEqual({ a: { b: { new: { url: '${URL}' } }, c: 1 } });
  expect(add(text)).toContain('# kept');
});

it.each(['z: &z { old: 1 }\na: { b: *z }\n', 'z: &z { b: { old: 1 } }\na:\n  <<: *z\n'])(
  'does not hide or change what %j shares',
  (text) => {
    expect(() => add(text)).toThrow('a.b is');
  },
);
