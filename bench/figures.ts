import { setTimeout as sleep } from 'node:timers/promises';

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (position: number): number => sorted[position] ?? NaN;
  return (at(Math.floor((sorted.length - 1) / 2)) + at(Math.floor(sorted.length / 2))) / 2;
}

/** By nearest rank, so of fewer than a hundred values it is the largest. */
export function p99(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.99) - 1] ?? NaN;
}

export function rounded(value: number): number {
  return value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

interface Schedule {
  rounds: number;
  /** Rounds before those, which are not counted. */
  warmUps?: number;
  /** A pause after each contender, so that what it left to do is not charged to the next. */
  settleMs?: number;
}

/** Gives each contender a turn in every round, so that all see the same machine. */
export async function interleave<Label extends string>(
  { rounds, warmUps = 1, settleMs = 0 }: Schedule,
  contenders: Record<Label, () => Promise<number>>,
): Promise<Record<Label, number[]>> {
  const labels = Object.keys(contenders) as Label[];
  const times = Object.fromEntries(labels.map((label) => [label, [] as number[]]));
  for (let round = -warmUps; round < rounds; round++) {
    for (const label of labels) {
      const ms = await contenders[label]();
      if (round >= 0) times[label]?.push(ms);
      await sleep(settleMs);
    }
  }
  return times as Record<Label, number[]>;
}

export function printTimes(
  timesByLabel: Record<string, number[]>,
  ratioName: string,
  ratioOf: (times: number[]) => number,
): void {
  const rows = Object.entries(timesByLabel).map(([label, times]) => [
    label,
    {
      'median ms': rounded(median(times)),
      'p99 ms': rounded(p99(times)),
      [ratioName]: rounded(ratioOf(times)),
    },
  ]);
  console.table(Object.fromEntries(rows));
}

/** Prints each one's times beside the first's, and returns those ratios of the medians. */
export function compare<Label extends string>(
  times: Record<Label, number[]>,
  ratioName: 'times as long' | 'times as fast' = 'times as long',
): Record<Label, number> {
  const [first = []] = Object.values<number[]>(times);
  const ratioOf = (own: number[]): number =>
    (median(own) / median(first)) ** (ratioName === 'times as long' ? 1 : -1);
  printTimes(times, ratioName, ratioOf);
  const ratios = Object.entries<number[]>(times).map(([label, own]) => [label, ratioOf(own)]);
  return Object.fromEntries(ratios) as Record<Label, number>;
}

export function verdict(target: string, isMet: boolean): boolean {
  console.log(`The target, ${target}, is ${isMet ? 'met' : 'missed'}.`);
  return isMet;
}

/** A time counts only if the work gave the right result. */
export function checked(ms: number, result: string | undefined, expected: string): number {
  if (result !== expected) throw new Error(`Expected ${expected}, got: ${result}`);
  return ms;
}

export async function timed(
  expected: string,
  work: () => Promise<string | undefined>,
): Promise<number> {
  const startedAt = performance.now();
  const result = await work();
  return checked(performance.now() - startedAt, result, expected);
}
