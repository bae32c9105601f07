import { expect, it } from '@jest/globals';
import { receiptSchema } from './receipt.schema.js';

it('reads the run and limits of a receipt from before figures, dry runs and JavaScript', () => {
  const id = '7b0c6c0e-3f5d-4a55-9d0b-1c2f0a6f8e11';
  const earlier = {
    run: {
      ...{ id, sessionId: id, agent: 'buyer', subject: 'ana', goal: 'Check the books' },
      ...{ status: 'succeeded', answer: 'Done.', warnings: [], steps: 2 },
      usage: { inputTokens: 900, outputTokens: 40 },
      createdAt: '2026-03-09T10:00:00.000Z',
    },
    limits: { timeoutMs: 30_000, memoryMb: 512 },
  };
  expect(receiptSchema.pick({ run: true, limits: true }).parse(earlier)).toEqual(earlier);
});
