const DAY_MS = 86_400_000;

/** Dates as YYYY-MM-DD in UTC, counted back from a fixed today. */
export class Calendar {
  // Seeding asks for the same few hundred dates tens of thousands of times.
  private readonly dates = new Map<number, string>();

  constructor(private readonly today: Date) {}

  daysAgo(days: number): string {
    let date = this.dates.get(days);
    if (date === undefined) {
      date = new Date(this.today.getTime() - days * DAY_MS).toISOString().slice(0, 10);
      this.dates.set(days, date);
    }
    return date;
  }

  /** The first date of "the last N days". No N, or one beyond 1970, leaves nothing out. */
  startOfLast(days = Infinity): string {
    return days * DAY_MS > this.today.getTime() ? '' : this.daysAgo(days);
  }
}
