/** Evenly spaced readings, which is how a plant's historian stores and serves them. */
export interface Block {
  startMs: number;
  intervalMs: number;
  count: number;
  values(): number[];
}

/** A sensor's blocks, in the order in which they were recorded. */
export type Sensor = Block[];

export const MAX_BLOCK_READINGS = 50_000;
