export { AnswerSchema } from './answer-schema.js';
export { type Source, traceFigures } from './trace-figures.js';
