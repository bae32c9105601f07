import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { FloodGate } from './flood-gate.js';

const onlyAcmeIsFull = {
  assertRoom: async (tenant: string) => {
    if (tenant === 'acme') throw new Error('full');
  },
};

async function gateThatKnows(callers: Record<string, string>) {
  const gate = new FloodGate(onlyAcmeIsFull);
  for (const [header, tenant] of Object.entries(callers)) {
    await gate.refuseIfFull(header);
    gate.remember(header, tenant);
  }
  return gate;
}

afterEach(() => void jest.useRealTimers());

describe('the flood gate', () => {
  it('refuses only known callers of a tenant that is full', async () => {
    const gate = await gateThatKnows({ 'Bearer a': 'acme', 'Bearer g': 'globex' });
    await expect(gate.refuseIfFull('Bearer a')).rejects.toThrow('full');
    await expect(gate.refuseIfFull('Bearer g')).resolves.toBeUndefined();
    await expect(gate.refuseIfFull('Bearer wrong')).resolves.toBeUndefined();
  });

  it('soon forgets, so that a revoked key is told that it is', async () => {
    jest.useFakeTimers();
    const gate = await gateThatKnows({ 'Bearer a': 'acme' });
    jest.advanceTimersByTime(10_001);
    await expect(gate.refuseIfFull('Bearer a')).resolves.toBeUndefined();
  });
});
