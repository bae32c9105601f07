/** Splits a name at its dots, and drops case and separators: `bankAccount` is `bank_account`. */
export function segmentsOf(name: string): string[] {
  return name
    .normalize('NFKC')
    .split('.')
    .map((part) => part.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));
}

/** What all spellings of a name have in common. */
export function plainName(name: string): string {
  return segmentsOf(name).join('');
}
