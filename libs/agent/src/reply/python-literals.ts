/** The triple quote that is still open after a line of Python, if any. */
export function quoteOpenAfter(line: string, openBefore: string | undefined): string | undefined {
  const open = literalOpenAfter(line, openBefore);
  return open?.length === 3 ? open : undefined;
}

/** What the start of a line leaves open: a string's quote, or `#` for a comment. */
export function literalOpenAfter(text: string, openBefore: string | undefined): string | undefined {
  let open = openBefore;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (open && character === '\\') index++;
    else if (open && text.startsWith(open, index))
      [index, open] = [index + open.length - 1, undefined];
    else if (!open && character === '#') return character;
    else if (!open && (character === '"' || character === "'")) {
      open = text.startsWith(character.repeat(3), index) ? character.repeat(3) : character;
      index += open.length - 1;
    }
  }
  return open;
}
