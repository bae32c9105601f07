import { cpus } from 'node:os';
import { Rig } from './rig.js';

/** Prints its figures, and says whether it met its targets. */
export type Benchmark = (rig: Rig) => Promise<boolean>;

/** Runs those that the command line names, or else all, each on a rig of its own. */
export async function runNamed(command: string, all: Record<string, Benchmark>): Promise<void> {
  const words = process.argv.slice(2);
  const driver = words.includes('--gvisor') ? 'gvisor' : 'namespaces';
  const names = words.filter((word) => word !== '--gvisor');
  if (names.some((name) => !Object.hasOwn(all, name))) {
    console.error(`Usage: ${command} -- [--gvisor] [${Object.keys(all).join(' | ')}]…`);
    process.exit(2);
  }

  console.log(`${cpus().length} × ${cpus()[0]?.model}, with the ${driver} driver`);
  for (const [name, benchmark] of Object.entries(all)) {
    if (names.length > 0 && !names.includes(name)) continue;
    const rig = new Rig(driver);
    const isMet = await benchmark(rig).finally(() => rig.close());
    if (!isMet) process.exitCode = 1;
  }
}
