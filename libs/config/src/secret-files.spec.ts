import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { scratchDir } from '../../../test/support/scratch.js';
import { readSecretFiles } from './secret-files.js';

function folderWith(files: Record<string, string>) {
  const folder = scratchDir();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

describe('BX_SECRETS_DIR', () => {
  it('gives a variable for each file of each folder, less one final line break', () => {
    const folders = [
      folderWith({ A: 'one\n', B: 'two\r\n', 'client.pem': 'not a variable' }),
      folderWith({ C: ' three\nlines\n\n' }),
    ];
    expect(readSecretFiles({ BX_SECRETS_DIR: folders.join(':') })).toEqual({
      A: 'one',
      B: 'two',
      C: ' three\nlines\n',
    });
  });

  it('reads a Secret as Kubernetes lays it out', () => {
    const folder = scratchDir();
    mkdirSync(join(folder, '..2026_01_01'));
    writeFileSync(join(folder, '..2026_01_01/ERP_TOKEN'), 'token');
    symlinkSync('..2026_01_01', join(folder, '..data'));
    symlinkSync('..data/ERP_TOKEN', join(folder, 'ERP_TOKEN'));
    expect(readSecretFiles({ BX_SECRETS_DIR: folder })).toEqual({ ERP_TOKEN: 'token' });
  });

  it('yields to a variable that is set, but not to an empty one', () => {
    const BX_SECRETS_DIR = folderWith({ A: 'file', B: 'file' });
    expect(readSecretFiles({ BX_SECRETS_DIR, A: 'set', B: '' })).toEqual({ B: 'file' });
  });

  it.each([
    ['a missing folder', () => join(scratchDir(), 'absent'), /absent, which cannot be read/],
    ['binary data', () => folderWith({ A: 'a\0b' }), /A, which is not text/],
    ['a name twice', () => `${folderWith({ A: '1' })}:${folderWith({ A: '2' })}`, /has A twice/],
  ])('refuses %s', (_title, folders, message) => {
    expect(() => readSecretFiles({ BX_SECRETS_DIR: folders() })).toThrow(message);
  });
});
