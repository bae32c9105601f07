export { Keyring } from './keyring.js';
