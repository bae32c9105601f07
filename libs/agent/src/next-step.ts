import { isFaultInCode, isOutputAlone } from './observation.js';

/** Unless it first names the cause, a small model copies its failed code. */
const AFTER_ERROR = 'Say in one sentence what caused the error, then write the corrected code.';

/** Japanese has Han characters too, so its kana are looked for first. */
const SCRIPTS: [RegExp, string][] = [
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/gu, 'Japanese'],
  [/\p{sc=Hangul}/gu, 'Korean'],
  [/\p{sc=Han}/gu, 'Chinese'],
];

/** Without tool calls, output arrives as the user's words, which a small model takes for a request. */
export function withNextStep(observation: string, goal: string): string {
  if (isFaultInCode(observation)) return `${observation}\n\n${AFTER_ERROR}`;
  if (!isOutputAlone(observation)) return observation;
  const words = languageOf(goal) ?? 'words';
  return `${observation}\n\nIf this settles the goal, answer now in ${words}, with no code block.`;
}

/** An English goal may quote a Chinese name, so a script must outnumber the Latin words. */
function languageOf(goal: string): string | undefined {
  const count = (pattern: RegExp): number => goal.match(pattern)?.length ?? 0;
  const characters = SCRIPTS.reduce((sum, [script]) => sum + count(script), 0);
  if (characters <= 2 * count(/\p{sc=Latin}+/gu)) return undefined;
  return SCRIPTS.find(([script]) => count(script) > 0)?.[1];
}
