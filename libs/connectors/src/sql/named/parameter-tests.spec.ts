import { expect, it } from '@jest/globals';
import { findParameters, PARAMETER_SYNTAX } from './named-parameters.js';
import { parameterTests } from './parameter-tests.js';

function testOfPay(sql: string) {
  const tests = parameterTests(findParameters(sql, PARAMETER_SYNTAX.postgres));
  const found = tests.filter(({ column }) => column.toLowerCase() === 'pay');
  return found.length === 0 ? 'none' : found.every((one) => one.isEquality) ? 'equality' : 'other';
}

it.each([
  ['WHERE s.pay = :x', 'equality'],
  ['WHERE (:x::text IS NULL OR "pay" = :x::text)', 'equality'],
  ['WHERE pay = ANY(:x)', 'equality'],
  ['WHERE pay IN (:x)', 'equality'],
  ['WHERE pay >= :x', 'other'],
  ['WHERE :x < `pay`', 'other'],
  ['WHERE pay BETWEEN 1 AND :x', 'other'],
  ['WHERE round(pay, 2) = coalesce(:x, 0)', 'other'],
  ['WHERE starts_with(pay, :x)', 'other'],
  ['WHERE pay IS DISTINCT FROM :x', 'other'],
  [`WHERE data ->> 'pay' > :x`, 'other'],
  ['WHERE CASE WHEN a THEN pay ELSE 0 END > :x', 'other'],
  ['WHERE (SELECT max(pay) FROM t WHERE t.id = s.id) > :x', 'other'],
  ['JOIN t ON t.pay > :x', 'other'],
  ['GROUP BY id HAVING sum(pay) > :x', 'other'],
  ['ORDER BY abs(pay - :x) LIMIT 1', 'other'],
  [', (SELECT pay * 12 AS Yearly FROM t) u WHERE yearly > :x', 'other'],
  [', (SELECT :x AS least) u WHERE pay > u.least', 'other'],
  [', LATERAL (SELECT pay > :x AS is_high) u', 'other'],
  ['WHERE pay > 0 AND id = :x ORDER BY pay LIMIT :n', 'none'],
  ['WHERE id BETWEEN :x AND :y AND (pay IS NULL OR id = :x)', 'none'],
  ['JOIN pay ON pay.id = :x', 'none'],
  ['WHERE pay > (SELECT avg(pay) FROM t WHERE team = :x)', 'none'],
  [`WHERE kind = 'pay' || :x -- pay`, 'none'],
  ['WHERE extract(year FROM hired) = :x', 'none'],
])('finds what a parameter does to a column in %s', (rest, expected) => {
  expect(testOfPay(`SELECT id, pay, pay * :rate AS converted FROM staff s ${rest}`)).toBe(expected);
});
