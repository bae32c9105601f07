import { expect, it } from '@jest/globals';
import { eventually } from '../../../test/support/eventually.js';
import type { PythonKernel } from './pooled-driver.js';
import { WarmPool } from './warm-pool.js';

function poolOf(size: number) {
  const started: { usable: boolean; released: boolean }[] = [];
  const pool = new WarmPool(size, async () => {
    const kernel = { usable: true, released: false, release: () => (kernel.released = true) };
    started.push(kernel);
    return kernel as unknown as PythonKernel;
  });
  return { pool, started };
}

it('hands out the oldest spare, replaces it, and releases only spares when it closes', async () => {
  const { pool, started } = poolOf(2);
  await pool.warm();
  expect(await pool.take()).toBe(started[0]);
  await eventually(() => started.length === 3);
  await pool.close();
  expect(started.map(({ released }) => released)).toEqual([false, true, true]);
  await expect(pool.take()).rejects.toMatchObject({ code: 'sandbox_unavailable' });
});

it('starts another in place of a spare that died', async () => {
  const { pool, started } = poolOf(1);
  await pool.warm();
  started[0]!.usable = false;
  expect(await pool.take()).toBe(started[1]);
  expect(started[0]!.released).toBe(true);
  await pool.close();
});

it('with no spares still proves that a kernel can start', async () => {
  const { pool, started } = poolOf(0);
  await pool.warm();
  expect(started).toMatchObject([{ released: true }]);
});
