import { Random } from '../purchasing/seed/random.js';
import { MAX_BLOCK_READINGS, type Sensor } from './sensor.js';

const START_MS = Date.UTC(2024, 0, 1);
const INTERVAL_MS = 10_000;
const READINGS_PER_CYCLE = 360;
const READINGS_PER_SPIKE = 10_000;

/** 80 degrees, an hourly swing of 2, a little noise, and a spike of 12 at every 10,000th reading. */
export function generatedSensor(readings: number): Sensor {
  return Array.from({ length: Math.ceil(readings / MAX_BLOCK_READINGS) }, (_, block) => {
    const first = block * MAX_BLOCK_READINGS;
    const count = Math.min(MAX_BLOCK_READINGS, readings - first);
    return {
      startMs: START_MS + first * INTERVAL_MS,
      intervalMs: INTERVAL_MS,
      count,
      values() {
        const random = new Random(block + 1);
        return Array.from({ length: count }, (_, offset) => temperature(first + offset, random));
      },
    };
  });
}

function temperature(position: number, random: Random): number {
  const swing = 2 * Math.sin((2 * Math.PI * position) / READINGS_PER_CYCLE);
  const spike = (position + 1) % READINGS_PER_SPIKE === 0 ? 12 : 0;
  return Math.round((80 + swing + spike + random.between(-0.5, 0.5)) * 100) / 100;
}
