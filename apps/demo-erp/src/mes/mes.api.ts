import { z } from 'zod';
import { type Api, defineOperation } from '../http/operation.js';
import { Problem } from '../http/problem.js';
import { urlInteger } from '../http/url-values.js';
import type { Table } from '../tables/table.js';
import { generatedSensor } from './generated-sensor.js';
import { recordedSensor } from './recorded-sensor.js';
import type { Sensor } from './sensor.js';

export function mesApi(tables = new Map<string, Table>()): Api {
  const sensors = new Map<string, Sensor>([
    ['kiln_week', generatedSensor(60_480)],
    ['kiln_history', generatedSensor(5_000_000)],
  ]);
  for (const [name, table] of tables) {
    const sensor = recordedSensor(table);
    if (sensor) sensors.set(name, sensor);
  }

  const operations = [
    defineOperation({
      id: 'get_sensors',
      method: 'GET',
      path: '/sensors',
      summary: 'List the sensors',
      response: z.array(z.object({ sensor: z.string(), readings: z.int(), blocks: z.int() })),
      handle: () =>
        [...sensors].map(([sensor, blocks]) => {
          const readings = blocks.reduce((sum, { count }) => sum + count, 0);
          return { sensor, readings, blocks: blocks.length };
        }),
    }),

    defineOperation({
      id: 'get_block',
      method: 'GET',
      path: '/sensors/{sensor}/blocks/{block}',
      summary: "Get one block of a sensor's evenly spaced readings",
      params: z.object({ sensor: z.string(), block: urlInteger(0).describe('Counted from 0') }),
      response: z.object({
        sensor: z.string(),
        start_ms: z.int().describe('Since 1970, UTC'),
        interval_ms: z.int(),
        values: z.array(z.number()),
      }),
      handle(_caller, { params: { sensor, block: position } }) {
        const block = sensors.get(sensor)?.[position];
        if (!block) throw new Problem(404, 'not_found', `${sensor} has no block ${position}.`);
        const { startMs, intervalMs } = block;
        return { sensor, start_ms: startMs, interval_ms: intervalMs, values: block.values() };
      },
    }),
  ];
  return { title: 'Demo MES', description: 'Sensor readings from an invented plant.', operations };
}
