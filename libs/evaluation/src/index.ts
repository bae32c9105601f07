export type { Solver } from './attempt.js';
export { codeSolver } from './code-solver.js';
export { evaluate, type Outcome, type Totals, totalsOf } from './evaluate.js';
export { type Question, readSuite } from './suite.js';
export { type Baseline, toolSolver } from './tool-solver.js';
