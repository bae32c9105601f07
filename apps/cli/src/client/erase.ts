import { print, printJson } from '../terminal.js';
import { connect, type Output } from './connection.js';

export async function eraseRun({ run, json }: Output & { run: string }): Promise<void> {
  const erasure = await connect().eraseRun(run);
  if (erasure.status === 'pending') process.exitCode = 1;
  if (json) return printJson(erasure);

  print(
    erasure.status === 'erased'
      ? `Run ${erasure.runId} is erased.`
      : `Run ${erasure.runId} is not erased yet. It will be once its sessions' work has stopped and any write in doubt is settled (see \`bx approvals\`).`,
  );
  print(`Sessions ended: ${erasure.sessionIds.join(', ')}`);
}
