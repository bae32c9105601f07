import type { Observation } from '../conversation.js';

/** Not a refusal or a rejected write, which other code must not try to get round. */
const FAULTS_IN_CODE = ['runtime_error', 'syntax_error', 'invalid_arguments', 'unknown_operation'];

/** Unless it first names the cause, a small model copies its failed code. */
const AFTER_ERROR = 'Say in one sentence what caused the error, then write the corrected code.';
const SAME_ERROR = 'That is the same error as before. Start again, in another way.';
/** Small models keep running code that has already given them the result. */
const SAME_OUTPUT =
  'That is the same output as before. If it settles the goal, answer now, without code.';

/** Japanese has Han characters too, so its kana are looked for first. */
const SCRIPTS: [RegExp, string][] = [
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/gu, 'Japanese'],
  [/\p{sc=Hangul}/gu, 'Korean'],
  [/\p{sc=Han}/gu, 'Chinese'],
];

/** A small model takes output for a request, and has to be told what to do with it. */
export function nextStep(now: Observation[], before: Observation[], goal: string): string[] {
  const error = now.find((one) => one.error)?.error;
  if (error) {
    const isRepeat = before.some((one) => one.error?.message === error.message);
    return FAULTS_IN_CODE.includes(error.code)
      ? [...(isRepeat ? [SAME_ERROR] : []), AFTER_ERROR]
      : [];
  }

  const [output, earlier] = [now, before].map((all) => all.flatMap((one) => one.evidence).join());
  if (!output) return [];
  const language = languageOf(goal);
  const cue = `If this settles the goal, answer now in ${language ?? 'a sentence'}, with no code block.`;
  return output === earlier ? [SAME_OUTPUT, cue] : [cue];
}

/** An English goal may quote a Chinese name, so a script must outnumber the Latin words. */
function languageOf(goal: string): string | undefined {
  const count = (pattern: RegExp): number => goal.match(pattern)?.length ?? 0;
  const characters = SCRIPTS.reduce((sum, [script]) => sum + count(script), 0);
  if (characters <= 2 * count(/\p{sc=Latin}+/gu)) return undefined;
  return SCRIPTS.find(([script]) => count(script) > 0)?.[1];
}
