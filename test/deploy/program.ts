import { execFile } from 'node:child_process';
import { PACKAGE_ROOT } from '@bx/config';

/** Resolves to the program's output, or rejects with what it said. */
export function run([program, ...args]: string[], { input = '', env = {} } = {}) {
  const options = { cwd: PACKAGE_ROOT, env: { ...process.env, ...env }, maxBuffer: 64 << 20 };
  return new Promise<string>((resolve, reject) => {
    const child = execFile(program!, args, options, (error, stdout, stderr) => {
      if (error)
        reject(new Error(`${program} ${args[0]} failed (${error.code}):\n${stdout}${stderr}`));
      else resolve(stdout.trim());
    });
    child.stdin!.on('error', () => undefined).end(input);
  });
}

export function succeeds(attempt: Promise<unknown>) {
  return attempt.then(
    () => true,
    () => false,
  );
}
