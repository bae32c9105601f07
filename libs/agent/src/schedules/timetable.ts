import { invalidField, messageOf } from '@bx/contract';
import { type CronExpression, CronExpressionParser } from 'cron-parser';
import { TimeZone } from './time-zone.js';

/** Five or six fields, or a name such as `@daily`. The parser would fill in missing fields with `*`. */
const WHOLE = /^(@[a-z]+|\S+(\s+\S+){4,5})$/;

/**
 * When a cron expression is due in a zone. The parser works on wall times only: given a zone, it
 * repeats or drops ticks when it is asked during a clock change.
 */
export class Timetable {
  private readonly zone: TimeZone;
  private readonly expression: CronExpression;

  /** `id` fixes what `H` stands for, which would otherwise be drawn anew each time. */
  constructor({ id, cron, timezone }: { id: string; cron: string; timezone: string }) {
    this.zone = new TimeZone(timezone);
    try {
      if (!WHOLE.test(cron.trim())) throw new Error('Wrong number of fields');
      this.expression = CronExpressionParser.parse(cron.trim(), { tz: 'UTC', hashSeed: id });
      this.expression.next();
    } catch (cause) {
      const message = `cron is not valid: ${messageOf(cause)}. Give minute, hour, day, month and weekday, as in "0 7 * * MON".`;
      throw invalidField({ field: 'cron', code: 'invalid' }, message);
    }
  }

  /** A time of day is due once, however clocks change. What is due every hour follows elapsed time. */
  after(moment: Date): Date {
    const isHourly = this.expression.fields.hour.values.length === 24;
    const instant = moment.getTime();
    return new Date(isHourly ? this.nextShown(instant) : this.nextReached(instant));
  }

  private nextReached(instant: number): number {
    return this.zone.firstReaches(this.wallAfter(this.zone.furthestBy(instant)));
  }

  private nextShown(instant: number): number {
    const offset = this.zone.offsetAt(instant + 1);
    const next = this.wallAfter(instant + offset) - offset;
    const change = [instant, next]
      .map((moment) => this.zone.changeNear(moment))
      .find((one) => one && instant + 1 < one.at && one.at <= next);
    if (change) return this.nextShown(change.at - 1);
    const isSameOffset = this.zone.offsetAt(next) === offset;
    return isSameOffset ? next : this.zone.firstReaches(next + offset);
  }

  private wallAfter(wall: number): number {
    this.expression.reset(new Date(wall));
    return this.expression.next().getTime();
  }
}
