const FORMAT = 2;
/** Past this length the clock's step doubles every so often, so that the tape never fills. */
const FINE_CLOCK_CHARS = 32_000;
const CHARS_PER_DOUBLING = 4000;
/** Past this, a replay relies on the proxy's order of replies. */
const MAX_DELIVERY_CHARS = 100_000;

/** A reply was handed to the code, after so many timers had fired, at that time on their clock. */
export type Delivery = [callId: number, timersFired: number, atMs: number];

type Run = [gapMs: number, readings: number];

/**
 * What a cell learns that its code, seed and journal do not decide: the time, and which reply or
 * timer came first. A replay plays both back, and goes on recording where the tape ends.
 */
export class Tape {
  /** In format 1, which does not name itself, `.map` and change sets make no requests of their own. */
  readonly format: number;
  /** How many timers had fired when one last overtook a reply. That reply may be in no delivery. */
  timersAhead: number;
  private readonly runs: Run[];
  private readonly deliveries: Delivery[];
  private clockChars: number;
  private deliveryChars: number;
  private readonly played = { run: -1, readings: 0, deliveries: 0 };
  private nowMs = 0;

  constructor(text: string) {
    const [clock = '', deliveries = '', timersAhead = '0', format = '1'] = text.split('|');
    this.format = text ? parseInt(format, 16) : FORMAT;
    this.timersAhead = parseInt(timersAhead, 16);
    this.runs = parse(clock) as Run[];
    this.deliveries = parse(deliveries) as Delivery[];
    this.clockChars = clock.length;
    this.deliveryChars = deliveries.length;
  }

  readClock(): number {
    const { played, runs } = this;
    const run = runs[played.run];
    if (!run || played.readings === run[1]) {
      const next = runs[played.run + 1] ?? this.startRun();
      if (next) {
        this.nowMs += next[0];
        played.run++;
        played.readings = 0;
      } else if (run) run[1]++;
    }
    played.readings++;
    return this.nowMs;
  }

  get nextDelivery(): Delivery | undefined {
    return this.deliveries[this.played.deliveries];
  }

  /** Moves past the next delivery, recording it if the tape has ended. */
  delivered(delivery: Delivery): void {
    if (!this.nextDelivery) {
      if (this.deliveryChars > MAX_DELIVERY_CHARS) return;
      this.deliveries.push(delivery);
      this.deliveryChars += print([delivery]).length + 1;
    }
    this.played.deliveries++;
  }

  /** Includes what has yet to be played back, so a replay never shortens a tape. */
  describe(): { readings: number; tape: string } | undefined {
    const { runs, deliveries, timersAhead } = this;
    const readings = runs.reduce((sum, run) => sum + run[1], deliveries.length + timersAhead);
    if (readings === 0) return undefined;
    return {
      readings,
      tape: [runs, deliveries, [[timersAhead]], [[this.format]]].map(print).join('|'),
    };
  }

  /** Nothing if the clock has not moved by a step. */
  private startRun(): Run | undefined {
    const gapMs = Date.now() - this.nowMs;
    const doublings = Math.floor(
      Math.max(0, this.clockChars - FINE_CLOCK_CHARS) / CHARS_PER_DOUBLING,
    );
    if (gapMs < 2 ** doublings) return undefined;

    this.clockChars += print(this.runs.slice(-1)).length + 1;
    const run: Run = [gapMs, 1];
    this.runs.push(run);
    return run;
  }
}

function parse(text: string): number[][] {
  const entries = text.split(',').filter(Boolean);
  return entries.map((entry) => entry.split('.').map((part) => parseInt(part, 16)));
}

function print(entries: number[][]): string {
  return entries.map((entry) => entry.map((part) => part.toString(16)).join('.')).join(',');
}
