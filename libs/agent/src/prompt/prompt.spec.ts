import { configSchema } from '@bx/config';
import type { Operation } from '@bx/plugin';
import { Rights } from '@bx/policy';
import { expect, it } from '@jest/globals';
import { encode } from 'gpt-tokenizer';
import { codeTool } from '../code-tool.js';
import { conductOf } from './conduct.js';
import { type PromptFacts, systemPrompt } from './prompt.js';

const UPDATE: Operation = {
  name: 'erp.update_order',
  summary: 'Update',
  effect: 'write',
  parameters: [
    { name: 'id', type: 'int', required: true },
    { name: 'owner', type: 'str|None', required: false },
  ],
  returns: { list: false, fields: [] },
};

function agentWith(settings: object) {
  const { tenants } = configSchema.parse({ tenants: { acme: { agents: { one: settings } } } });
  return tenants.get('acme')!.agents.get('one')!;
}

function conductUnder(role: object, operations: Operation[], rules: object[] = []) {
  const acme = { roles: { role }, approvals: { rules } };
  const tenant = configSchema.parse({ tenants: { acme } }).tenants.get('acme')!;
  const rights = new Rights(tenant, { subject: 'ana', roles: ['role'], attributes: {} });
  return conductOf(
    tenant,
    rights,
    operations.filter((one) => rights.mayUse(one)),
  );
}

function prompt(settings: object = {}, facts: Partial<PromptFacts> = {}) {
  return systemPrompt({
    agent: agentWith(settings),
    actions: 'tool',
    operations: [UPDATE],
    scripts: [],
    subagents: [],
    conduct: conductUnder({}, []),
    isSubagent: false,
    firstDay: '2026-03-09',
    ...facts,
  }).join('\n');
}

it("shows only required arguments in a write's example, and names the others", () => {
  expect(prompt()).toContain(
    'bx.erp.update_order(id=...)\n  Changes data. Update (id is int; optional owner is str|None)',
  );
});

it.each<[string, object, Partial<PromptFacts>, object, Partial<PromptFacts>]>([
  ['bx.save', {}, {}, {}, { isSubagent: true }],
  ['bx.task', {}, { subagents: [{ name: 'reviewer' }] }, {}, {}],
  ['bx.shared', {}, {}, { languages: ['python'] }, {}],
  ['heavy computation in Python', {}, {}, { languages: ['javascript'] }, {}],
  ['pandas', {}, {}, { languages: ['javascript'] }, {}],
  ['```javascript', {}, { actions: 'fence' }, { languages: ['python'] }, { actions: 'fence' }],
])('teaches %s only where it applies', (words, settings, facts, otherSettings, otherFacts) => {
  expect(prompt(settings, facts)).toContain(words);
  expect(prompt(otherSettings, otherFacts)).not.toContain(words);
});

const LIST = { ...UPDATE, name: 'erp.get_orders', effect: 'read' as const, parameters: [] };
const [READS, UNATTENDED] = [{ read: ['erp.*'] }, { writeUnattended: ['erp.*'] }];
const ROWS = [{ operations: ['*'], where: 'region == user.region' }];

it.each<[string, object, object, object[]?]>([
  ['A write changes the real system', UNATTENDED, READS],
  ['with bx.changes("why"):', UNATTENDED, READS],
  ['wait for a person to approve it', { write: ['erp.*'] }, UNATTENDED],
  ['wait for a person to approve it', UNATTENDED, READS, [{ name: 'Big', operations: ['erp.*'] }]],
  ['.map([', UNATTENDED, READS],
  ['masked: iban', { ...READS, mask: { iban: 'token' } }, READS],
  [
    "erp.get_orders: those where region == user.region. A total or a ranking over them is not the company's",
    { ...READS, rows: ROWS },
    READS,
  ],
])('teaches %j only to a role that will meet it', (words, role, otherRole, rules = []) => {
  const under = (one: object) => prompt({}, { conduct: conductUnder(one, [LIST, UPDATE], rules) });
  expect(under(role)).toContain(words);
  expect(under(otherRole)).not.toContain(words.slice(0, 25));
});

it('gives way to a replacement, and fills in what that asks for', () => {
  const text = prompt({ systemPrompt: 'On {{today}}:\n{{operations}}', instructions: 'Be brief.' });
  expect(text).toMatch(/^On 2026-03-09:\nOperations:\nbx.erp.update_order[^]*\n\nBe brief.$/);
  expect(prompt({ systemPrompt: 'Only this.' })).toBe('Only this.');
});

it('stays under 1,500 tokens with 2,500 operations and everything taught', () => {
  const many = <T>(count: number, make: (n: number) => T) => [...Array(count).keys()].map(make);
  const glossary = Object.fromEntries(many(200, (n) => [`term${n}`, 'A word of the business']));
  const operations = many(2500, (n) => ({
    ...UPDATE,
    name: `system${n % 12}.update_topic${n % 300}_item${n}`,
    glossary,
  }));
  const mask = { bank_account: 'token', salary: 'redact', phone: 'partial' };
  const text = prompt(
    {},
    {
      operations,
      scripts: many(300, (n) => ({ ...UPDATE, name: `scripts.monthly_report_${n}` })),
      subagents: many(50, (n) => ({ name: `agent${n}`, description: '审查合同中的风险条款' })),
      conduct: conductUnder({ write: ['*'], mask, rows: ROWS }, operations),
    },
  );
  const tool = JSON.stringify(codeTool({ ...agentWith({}), mode: 'tool' }));
  expect(text).toContain('There are 2500 operations.');
  expect(encode(text + tool).length).toBeLessThan(1500);
});
