import type { Printed, RunEvent, UNTRACED_WARNING } from '@bx/api';
import { NOTHING_PRINTED, withOutput } from '../cells/progress.js';

/** What a run's events tell beyond the run itself: the model's words, and output as it comes. */
export interface Narration {
  wordsByStep: Record<number, string>;
  /** The steps whose words were not accepted as the answer, and why. */
  returnedByStep: Record<number, string>;
  stepByCell: Record<string, number>;
  printedByCell: Record<string, Printed>;
}

export const SILENCE: Narration = {
  wordsByStep: {},
  returnedByStep: {},
  stepByCell: {},
  printedByCell: {},
};

export function narrate(told: Narration, event: RunEvent): Narration {
  const withWords = (step: number, words: string): Narration => ({
    ...told,
    wordsByStep: { ...told.wordsByStep, [step]: words },
  });

  switch (event.type) {
    // A stream that had to start over tells everything again.
    case 'run.started':
      return SILENCE;
    case 'text':
      return withWords(event.step, (told.wordsByStep[event.step] ?? '') + event.text);
    case 'text.reset':
      return withWords(event.step, '');
    case 'answer.returned':
      return { ...told, returnedByStep: { ...told.returnedByStep, [event.step]: event.reason } };
    case 'cell.started':
      return { ...told, stepByCell: { ...told.stepByCell, [event.cellId]: event.step } };
    case 'cell.output': {
      const printed = withOutput(told.printedByCell[event.cellId] ?? NOTHING_PRINTED, event);
      return { ...told, printedByCell: { ...told.printedByCell, [event.cellId]: printed } };
    }
    default:
      return told;
  }
}

/** The type holds it to the server's words, without bundling the API's schemas. */
const UNTRACED: typeof UNTRACED_WARNING = "These figures are in no cell's output, nor in the goal";

/** The answer names its own untraced figures, in the reader's language. */
export function apartFromFigures(warnings: string[]): string[] {
  return warnings.filter((warning) => !warning.startsWith(UNTRACED));
}

/** The words of the step that the model is on, unless they have already led to something. */
export function draftOf({ wordsByStep, stepByCell, returnedByStep }: Narration): string {
  const step = Math.max(...Object.keys(wordsByStep).map(Number));
  const isOver = Object.values(stepByCell).includes(step) || step in returnedByStep;
  return isOver ? '' : (wordsByStep[step] ?? '');
}
