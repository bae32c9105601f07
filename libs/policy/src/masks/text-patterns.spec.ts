import type { MaskKind, TextPattern } from '@bx/config';
import type { Json } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { newTokens, tokenizer } from '../../../../test/support/rights.js';
import { MaskRules } from './mask-rules.js';
import { Masker } from './masker.js';

const SAMPLES: [TextPattern, string][] = [
  ['email', 'ana.lima+erp@mail.example.co.uk'],
  ['email', "josé.o'neil@example.com"],
  ['email', 'ana%40example.com'],
  ['phone', '+44 20 7946 0958'],
  ['phone', '+1 (415) 555-0142'],
  ['phone', '(415) 555-0142'],
  ['phone', '415.555.0142'],
  ['phone', '020 7946 0958'],
  ['phone', '010-62345678'],
  ['phone', '01 23 45 67 89'],
  ['card', '4111111111111111'],
  ['card', '5500 0000 0000 0004'],
  ['card', '3782-822463-10005'],
  ['card', '6200\u00a00000\u00a00000\u00a00005'],
  ['iban', 'DE89370400440532013000'],
  ['iban', 'GB82 WEST 1234 5698 7654 32'],
  ['iban', 'nl91abna0417164300'],
  ['cn_id', '11010519491231002X'],
  ['cn_id', '440524 19800101 0014'],
  ['cn_mobile', '13812345678'],
  ['cn_mobile', '+86 138-1234-5678'],
  ['cn_mobile', '１３８１２３４５６７８'],
];
const ALL = [...new Set(SAMPLES.map(([pattern]) => pattern))];

const maskerOf = (patterns: TextPattern[], kind: MaskKind) =>
  new Masker(
    new MaskRules(
      [],
      patterns.map((pattern) => [pattern, kind]),
    ),
    newTokens(),
  );
const redact = (value: Json, patterns = ALL) => maskerOf(patterns, 'redact').mask(value);

describe('masks by pattern', () => {
  it.each(SAMPLES)('find the %s %s in English and Chinese text', (pattern, sample) => {
    expect(redact([sample, `Use ${sample}, please.`, `联系：${sample}谢谢`], [pattern])).toEqual([
      '***',
      'Use [***], please.',
      '联系：[***]谢谢',
    ]);
  });

  it.each([
    'Order 4711 of 2026-03-01 10:20:30 came to 1,234,567.89',
    '2026-03-01T10:20:30.123456+08:00',
    '01.03.2026 10:20',
    '03-01-2026',
    '4111111111111112',
    'DE00370400440532013000',
    '9007199254740993',
    '41111111-1111-1111-8111-013812345678',
    'ab13812345678cdef0123456789abcdef01234567',
    'tok1abcd_4111111111111111',
    '12 bolts@1.25 each',
    '192.168.100.200',
    '0.4111111111111111',
    '13812345678.25 in total',
  ])('leave %s alone', (text) => expect(redact(text)).toBe(text));

  it('find a number among other numbers', () => {
    expect(redact('in 2024 4111 1111 1111 1111 12/27', ['card'])).toBe('in 2024 [***] 12/27');
    expect(redact('BE68 5390 0754 7034 from May', ['iban'])).toBe('[***] from May');
  });

  it('give one token for a value, alone, in a text or as a key', () => {
    const token = tokenizer.tokenFor('ana@example.com');
    const masker = maskerOf(['email'], 'token');
    const row = { to: 'ana@example.com', note: 'Ask ana@example.com.', 'ana@example.com': 1 };
    expect(masker.mask(row)).toEqual({ to: token, note: `Ask ${token}.`, [token]: 1 });
    expect([...masker.maskedFields]).toEqual(['to', 'note', '(text)']);
  });

  it('leave no match at any depth, in a value, a key, JSON text or an error', () => {
    const wrappings = fc.array(fc.constantFrom('array', 'field', 'key', 'json'), { maxLength: 5 });
    const wrap = (inner: Json, how: string): Json => {
      if (how === 'array') return [0, inner];
      if (how === 'json') return JSON.stringify(inner);
      return how === 'key' && typeof inner === 'string' ? { [inner]: 0 } : { note: inner };
    };
    const prose = fc.string({ unit: 'grapheme', maxLength: 20 });
    fc.assert(
      fc.property(
        fc.constantFrom(...SAMPLES),
        fc.constantFrom<MaskKind>('redact', 'partial', 'token'),
        fc.tuple(prose, prose),
        wrappings,
        ([pattern, sample], kind, [before, after], wraps) => {
          const value = wraps.reduce(wrap, `${before}; ${sample}; ${after}`);
          const masker = maskerOf([pattern], kind);
          const shown = JSON.stringify(masker.mask(value)) + masker.maskErrorBody(value);
          expect(shown).not.toContain(sample.slice(0, -4));
        },
      ),
      { seed: 2, numRuns: 1500 },
    );
  });

  it.each(['a', '1', '4 ', 'a.', 'a@', '@a.', '+1', '张', 'AB12'])(
    'get through a long run of %j',
    (unit) => {
      const text = `${unit.repeat(100_000 / unit.length)}; ana@example.com`;
      expect(redact(text)).toMatch(/; \[\*\*\*\]$/);
    },
  );
});
