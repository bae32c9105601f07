import type { Printed, Run, RunEvent } from '@bx/contract';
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

/** The answer names its own untraced figures, in the reader's language. */
export function apartFromFigures(run: Pick<Run, 'warnings' | 'warningCodes'>): string[] {
  return run.warnings.filter((_text, place) => run.warningCodes?.[place] !== 'untraced_figures');
}

/** The words of the step that the model is on, unless they have already led to something. */
export function draftOf({ wordsByStep, stepByCell, returnedByStep }: Narration): string {
  const step = Math.max(...Object.keys(wordsByStep).map(Number));
  const isOver = Object.values(stepByCell).includes(step) || step in returnedByStep;
  return isOver ? '' : (wordsByStep[step] ?? '');
}
