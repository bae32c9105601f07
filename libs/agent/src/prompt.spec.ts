import type { Operation } from '@bx/catalog';
import type { AgentConfig } from '@bx/config';
import { expect, it } from '@jest/globals';
import { systemPrompt } from './prompt.js';

it("shows only required arguments in a write's example, and names the others", () => {
  const operation: Operation = {
    name: 'erp.update_order',
    summary: 'Update',
    effect: 'write',
    parameters: [
      { name: 'id', type: 'int', required: true },
      { name: 'owner', type: 'str|None', required: false },
    ],
    returns: { list: false, fields: [] },
  };
  const prompt = systemPrompt({
    agent: { limits: {} } as AgentConfig,
    actions: 'tool',
    operations: [operation],
    maskedFields: [],
    today: new Date(),
  });
  expect(prompt).toContain(
    'bx.erp.update_order(id=...)\n  Changes data. Update (id is int; optional owner is str|None)',
  );
});
