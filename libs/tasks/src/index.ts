export { chooseSubagent, subagentsOf } from './choose-subagent.js';
export * as tasks from './tasks.js';
export { answersTopic, newTasksTopic } from './topics.js';
export { assertTokensLeft, assertTreeHasRoom } from './tree-bounds.js';
