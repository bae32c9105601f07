/** A place in a CSV file that cannot be read without guessing. The file's name is added later. */
export class CsvRefusal extends Error {
  constructor(
    readonly line: number,
    cause: string,
  ) {
    super(cause);
  }
}
