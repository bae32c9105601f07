// On Windows, npm runs scripts with cmd.exe, which would only say that it cannot find the launcher.
import { readFileSync } from 'node:fs';

if (process.platform === 'win32') {
  process.stderr.write(`bx: ${readFileSync(new URL('windows.txt', import.meta.url), 'utf8')}`);
  process.exitCode = 1;
}
