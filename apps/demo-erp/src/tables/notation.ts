/** One way to write a number or a date. */
export interface Notation {
  kind: 'number' | 'date';
  name: string;
  /** The value as a JSON number or in ISO 8601; undefined if the text is written another way. */
  read(text: string): string | undefined;
}
