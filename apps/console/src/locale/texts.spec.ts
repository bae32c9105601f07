import { expect, it } from '@jest/globals';
import { en, zh } from './texts.js';

function blanksByKey(texts: object, path = ''): [string, string[]][] {
  return Object.entries(texts).flatMap(([key, text]): [string, string[]][] => {
    if (typeof text !== 'string') return blanksByKey(text, `${path}${key}.`);
    return key.endsWith('_one') ? [] : [[path + key, (text.match(/{{.*?}}/g) ?? []).toSorted()]];
  });
}

it('has the same texts in Chinese as in English, with the same blanks to fill', () => {
  expect(Object.fromEntries(blanksByKey(zh))).toEqual(Object.fromEntries(blanksByKey(en)));
});
