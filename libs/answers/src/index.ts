export { AnswerSchema } from './answer-schema.js';
