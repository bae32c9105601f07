export { Keyring } from './keyring.js';
export { newLastingSecret, openLastingSecret } from './lasting-secret.js';
export { Sealer } from './sealer.js';
