import type { JsonObject } from '@bx/contract';
import { Keyring } from '@bx/runtime';
import { describe, expect, it } from '@jest/globals';
import { connect } from '../../../../test/support/connector.js';
import { Tokenizer } from '../tokens/tokenizer.js';
import { MaskRules } from './mask-rules.js';
import { checkPlacedArguments } from './placed-arguments.js';

const rules = new MaskRules([
  ['salary', 'redact'],
  ['iban', 'token'],
]);
const token = new Tokenizer(new Keyring('k'.repeat(32)), 'acme').tokenFor('DE89');

async function isDenied(declared: object, args: JsonObject, clearArgs = args) {
  const http = { find: { effect: 'read', path: '/find', ...declared } };
  const { connector, operationOf } = await connect({ baseUrl: 'http://127.0.0.1:1', http });
  const operation = operationOf('find');
  const place = (given: JsonObject) => connector.placed!(operation, given);
  try {
    checkPlacedArguments(rules, { effect: operation.effect, args, clearArgs, place });
    return false;
  } catch (error) {
    expect(error).toHaveProperty('code', 'denied');
    return true;
  }
}

describe('an argument that a declaration places', () => {
  it.each<[object, JsonObject?]>([
    [{ query: { salary_gte: ':x' } }],
    [{ path: '/find?min_salary=:x' }],
    [{ path: '/people/by-salary/:x' }],
    [{ path: '/salary/above/:x' }],
    [{ form: { salary: ':x' } }],
    [{ body: { params: [[['salary', '>=', ':x']]] } }],
    [{ body: [['salary', '>=', ':x']] }],
    [{ body: { data: { $json: { where: { salary: { $gt: ':x' } } } } } }],
    [{ body: { FilterString: [{ FieldName: 'FSalary', Compare: '72', Value: ':x' }] } }],
    [{ body: { params: [[':x', '>', 5000]] } }, { x: 'salary' }],
    [{ body: { OrderString: ':x' } }, { x: 'salary' }],
    [{ body: { sql: 'SELECT id FROM staff WHERE salary > ?', args: [':x'] } }],
    [{ body: { query: '{ staff(where: { salary: { _gt: $x } }) }', variables: { x: ':x' } } }],
    [{ effect: 'write', body: { where: { salary: { gt: ':x' } }, set: { band: 'A' } } }],
    [{ body: { params: [['iban', '=', ':x']] } }, { x: token }],
  ])('is denied in %j', async (declared, args = { x: 5000 }) => {
    expect(await isDenied(declared, args)).toBe(true);
  });

  it.each<[object, JsonObject?]>([
    [{ path: '/salaries/:x' }],
    [
      {
        body: {
          params: [
            [
              ['age', '>', ':x'],
              ['salary', '>', 0],
            ],
          ],
        },
      },
    ],
    [{ body: { FieldKeys: 'id,salary', OrderString: 'salary desc', plant: ':x' } }],
    [{ body: { query: '{ person(id: $x) { id salary } }', variables: { x: ':x' } } }],
    [{ query: { salary_gte: ':x' }, parameters: { x: { optional: true } } }, { x: null }],
    [{ effect: 'write', body: { set: { salary: ':x' } } }],
  ])('is allowed in %j', async (declared, args = { x: 7 }) => {
    expect(await isDenied(declared, args)).toBe(false);
  });

  it('may be a token only where it is equated', async () => {
    const under = (op: string) =>
      isDenied({ body: { params: [['iban', op, ':iban']] } }, { iban: token }, { iban: 'DE89' });
    expect([await under('='), await under('>')]).toEqual([false, true]);
  });
});
