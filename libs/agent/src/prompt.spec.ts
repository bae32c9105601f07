import type { Operation } from '@bx/catalog';
import { configSchema } from '@bx/config';
import { expect, it } from '@jest/globals';
import { encode } from 'gpt-tokenizer';
import { codeTool } from './code-tool.js';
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

function prompt(settings: object = {}, facts: Partial<PromptFacts> = {}) {
  return systemPrompt({
    agent: agentWith(settings),
    actions: 'tool',
    operations: [UPDATE],
    scripts: [],
    subagents: [],
    maskedFields: [],
    hasFiles: false,
    isSubagent: false,
    today: new Date('2026-03-09'),
    ...facts,
  });
}

it("shows only required arguments in a write's example, and names the others", () => {
  expect(prompt()).toContain(
    'bx.erp.update_order(id=...)\n  Changes data. Update (id is int; optional owner is str|None)',
  );
});

it.each<[string, object, Partial<PromptFacts>, object, Partial<PromptFacts>]>([
  ['bx.read_table', {}, { hasFiles: true }, {}, {}],
  ['bx.save', {}, {}, {}, { isSubagent: true }],
  ['bx.task', {}, { subagents: [{ name: 'reviewer' }] }, {}, {}],
  ['bx.shared', {}, {}, { languages: ['python'] }, {}],
  ['heavy computation in Python', {}, {}, { languages: ['javascript'] }, {}],
  ['pandas', {}, {}, { languages: ['javascript'] }, {}],
  ['bx.library', {}, { actions: 'fence' }, {}, { actions: 'tool' }],
  ['```javascript', {}, { actions: 'fence' }, { languages: ['python'] }, { actions: 'fence' }],
])('teaches %s only where it applies', (words, settings, facts, otherSettings, otherFacts) => {
  expect(prompt(settings, facts)).toContain(words);
  expect(prompt(otherSettings, otherFacts)).not.toContain(words);
});

it('gives way to a replacement, and fills in what that asks for', () => {
  const text = prompt({ systemPrompt: 'On {{today}}:\n{{operations}}', instructions: 'Be brief.' });
  expect(text).toMatch(/^On 2026-03-09:\nOperations:\nbx.erp.update_order[^]*\n\nBe brief.$/);
  expect(prompt({ systemPrompt: 'Only this.' })).toBe('Only this.');
});

it('stays under 1,500 tokens with 2,500 operations and everything taught', () => {
  const many = <T>(count: number, make: (n: number) => T) => [...Array(count).keys()].map(make);
  const glossary = Object.fromEntries(many(200, (n) => [`term${n}`, 'A word of the business']));
  const text = prompt(
    {},
    {
      operations: many(2500, (n) => ({
        ...UPDATE,
        name: `system${n % 12}.update_topic${n % 300}_item${n}`,
        glossary,
      })),
      scripts: many(300, (n) => ({ ...UPDATE, name: `scripts.monthly_report_${n}` })),
      subagents: many(50, (n) => ({ name: `agent${n}`, description: '审查合同中的风险条款' })),
      maskedFields: ['bank_account', 'salary', 'phone'],
      hasFiles: true,
    },
  );
  const tool = JSON.stringify(codeTool({ ...agentWith({}), mode: 'tool' }));
  expect(text).toContain('There are 2500 operations.');
  expect(encode(text + tool).length).toBeLessThan(1500);
});
