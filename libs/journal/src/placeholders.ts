import { type Json, scalarText } from '@bx/contract';
import { mapLeaves } from '@bx/policy';

/** What a rehearsal gives the code for an id that a write has yet to return. */
export interface Placeholder {
  /** The made-up id, as text. */
  text: string;
  /** The write, and where its result will have the real id. */
  callId: string;
  path: string[];
}

/** A text stays a text, so code that builds one from an id is followed too. */
export function replacePlaceholders(value: Json, replacements: Map<string, Json>): Json {
  return mapLeaves(value, (leaf) => {
    if (typeof leaf !== 'string') return replacements.get(scalarText(leaf)) ?? leaf;
    let text = leaf;
    for (const [madeUp, real] of replacements)
      text = text.replaceAll(madeUp, () => scalarText(real));
    return text;
  });
}

/** For people. `places` has the position of each write in the list that they are shown. */
export function namePlaceholders<T>(
  shown: T,
  placeholders: Placeholder[] | undefined,
  places: Map<string, number>,
): T {
  if (!placeholders?.length) return shown;
  const names = placeholders.map(({ text, callId, path }) => {
    const place = places.get(callId);
    const source = place === undefined ? 'an earlier write' : `write ${place + 1}`;
    return [text, `<${path.at(-1) ?? 'id'} from ${source}>`] as const;
  });
  return replacePlaceholders(shown as Json, new Map(names)) as T;
}
