export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (position: number): number => sorted[position] ?? NaN;
  return (at(Math.floor((sorted.length - 1) / 2)) + at(Math.floor(sorted.length / 2))) / 2;
}

export function printTimes(
  timesByLabel: Record<string, number[]>,
  ratioName: string,
  ratioOf: (times: number[]) => number,
): void {
  const rows = Object.entries(timesByLabel).map(([label, times]) => [
    label,
    {
      'median ms': Number(median(times).toFixed(1)),
      'slowest ms': Number(Math.max(...times).toFixed(1)),
      [ratioName]: Number(ratioOf(times).toFixed(1)),
    },
  ]);
  console.table(Object.fromEntries(rows));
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
