const MODULUS = 2 ** 31 - 1;
const MULTIPLIER = 48_271;

/** A Lehmer generator. Math.random takes no seed, and the data must repeat on every start. */
export class Random {
  constructor(private state: number) {}

  between(low: number, high: number): number {
    this.state = (this.state * MULTIPLIER) % MODULUS;
    return low + (this.state / MODULUS) * (high - low);
  }

  /** Both ends are possible. */
  integer(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.integer(0, items.length - 1)] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    return items
      .map((item) => ({ item, rank: this.between(0, 1) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }

  digits(count: number): string {
    return Array.from({ length: count }, () => this.integer(0, 9)).join('');
  }
}
