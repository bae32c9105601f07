export { asOwner } from './as-owner.js';
export { reseal } from './reseal.js';
