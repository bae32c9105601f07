export { asOwner } from './as-owner.js';
export { reseal, SEALED_COLUMNS } from './reseal.js';
