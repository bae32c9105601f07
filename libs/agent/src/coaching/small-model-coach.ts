import type { Operation } from '@bx/plugin';
import type { Coach } from '../coach.js';
import { type Acting, defaultLanguage, kernelOf } from '../code-tool.js';
import { sinceGoal } from '../conversation.js';
import { exactRepair } from './exact-repairs.js';
import { EXAMPLES } from './examples.js';
import { locateFields } from './field-briefing.js';
import { nextStep } from './next-step.js';

/** What `coaching: true` adds. */
export function smallModelCoach(acting: Acting, operations: Operation[], goal: string): Coach {
  const language = kernelOf(defaultLanguage(acting));
  const suitsExamples = acting.mode === 'fence' && language === 'python' && operations.length > 0;
  return {
    examples: suitsExamples ? EXAMPLES : undefined,
    atGoal: () => locateFields(goal, operations, language),
    repairFor: (cell) => exactRepair(cell, operations),
    nextStep(observations, turns) {
      const before = sinceGoal(turns).findLast((turn) => turn.kind === 'results');
      return nextStep(observations, before?.observations ?? [], goal);
    },
  };
}
