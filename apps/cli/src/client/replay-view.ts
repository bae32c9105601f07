import type { Receipt } from '@bx/contract';
import type { CellVerdict } from '../replay/replay-receipt.js';
import { indented, plain, print, styled } from '../terminal.js';
import type { Trust } from './signed-file.js';

const MAX_SHOWN_CHARS = 500;
const COLOURS = { same: 'green', different: 'red', not_replayed: 'yellow' } as const;

export function describeSignature(signature: {
  keyId: string;
  trust: Trust;
  whyUntrusted?: string;
}): string {
  const { keyId, trust, whyUntrusted } = signature;
  if (trust === 'option') return `Good signature by key ${keyId}, which you gave with --key.`;
  if (trust === 'server') return `Good signature by key ${keyId}, which your server publishes.`;
  return styled(
    'yellow',
    `The signature fits only the receipt's own key, ${keyId}, so anyone could have made this receipt. ${whyUntrusted}`,
  );
}

export function showVerdicts({ tenant, run }: Receipt, verdicts: CellVerdict[]): void {
  print(plain(`Run ${run.id}, by ${run.subject} of ${tenant}: ${run.status}.`));
  print(`${indented(cut(run.goal))}\n`);

  for (const { number, inRun, result, reasons, recorded, replayed } of verdicts) {
    const name = `Cell ${number}${inRun ? '' : ' (before the run)'}`;
    print(`${name}: ${styled(COLOURS[result], result.replace('_', ' '))}`);
    for (const reason of reasons) print(indented(reason));
    if (!recorded) continue;
    print(indented(`Recorded: ${cut(JSON.stringify(recorded))}`));
    print(indented(`Replayed: ${cut(JSON.stringify(replayed))}`));
  }

  const count = (wanted: CellVerdict['result']): number =>
    verdicts.filter(({ result }) => result === wanted).length;
  const [same, different] = [count('same'), count('different')];
  print(`\n${same} of ${same + different} replayed cells gave the same output.`);
}

function cut(text: string): string {
  if (text.length <= MAX_SHOWN_CHARS) return text;
  return `${text.slice(0, MAX_SHOWN_CHARS)}… (cut)`;
}
