import { createHash, createHmac } from 'node:crypto';
import type { Host } from '../guest/bridge.js';

export const hash: Host['hash'] = (algorithm, parts, key) => {
  const state =
    key === undefined ? createHash(algorithm) : createHmac(algorithm, Buffer.from(key, 'base64'));
  for (const part of parts.split(' ')) state.update(part, 'base64');
  return state.digest('base64');
};
