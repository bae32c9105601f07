const OPENING = /<(think|thinking)>/;
const CLOSING = /<\/(think|thinking)>/g;

/**
 * A reply without its inline reasoning. Some chat templates open the tag in the prompt, so all
 * that comes before the last closing tag is reasoning; so is all that follows an unclosed tag.
 */
export function withoutReasoning(text: string): string {
  const closing = [...text.matchAll(CLOSING)].at(-1);
  const rest = closing ? text.slice(closing.index + closing[0].length) : text;
  const opening = rest.search(OPENING);
  return opening === -1 ? rest : rest.slice(0, opening);
}

/** The part of a reply that is safe to show while more is coming: a tag may be half written. */
export function visibleSoFar(text: string): string {
  return withoutReasoning(text)
    .replace(/<\/?[a-z]{0,8}$/, '')
    .trimStart();
}
