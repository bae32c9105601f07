import { BxError } from '@bx/contract';
import { CronDate } from 'cron-parser';

const DAY_MS = 86_400_000;

/** At the instant `at`, a zone's offset from UTC goes from one value to another. All in milliseconds. */
export interface ClockChange {
  at: number;
  from: number;
  to: number;
}

/** A zone's clocks. A wall time is given as the instant at which clocks on UTC show the same. */
export class TimeZone {
  constructor(private readonly name: string) {
    try {
      new Intl.DateTimeFormat('en', { timeZone: name });
    } catch (cause) {
      const message = 'timezone must be an IANA name, such as Europe/Berlin or UTC.';
      throw new BxError('invalid_request', message, { cause });
    }
  }

  /** The latest wall time that clocks have shown by this instant. */
  furthestBy(instant: number): number {
    const shown = instant + this.offsetAt(instant);
    const change = this.changeNear(instant);
    return change && change.at <= instant ? Math.max(shown, change.at + change.from - 1) : shown;
  }

  /** When clocks first show this wall time, or jump over it. */
  firstReaches(wall: number): number {
    const change = this.changeNear(wall);
    if (!change) return wall - this.offsetAt(wall);
    const { at, from, to } = change;
    return wall - from < at ? wall - from : Math.max(at, wall - to);
  }

  /** The change within a day of this instant, if there is one. */
  changeNear(instant: number): ClockChange | undefined {
    let [before, at] = [instant - DAY_MS, instant + DAY_MS];
    const [from, to] = [this.offsetAt(before), this.offsetAt(at)];
    if (from === to) return undefined;
    while (at - before > 1) {
      const middle = Math.floor((before + at) / 2);
      if (this.offsetAt(middle) === from) before = middle;
      else at = middle;
    }
    return { at, from, to };
  }

  offsetAt(instant: number): number {
    return new CronDate(instant, this.name).getUTCOffset() * 60_000;
  }
}
