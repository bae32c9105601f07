import { checked } from './figures.js';
import { LineProcess } from './line-process.js';

/** As in a sandbox. */
const ONE_THREAD = { OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1' };

/** One of bench/peers: a Python program that times the code it is sent. */
export class PythonPeer extends LineProcess {
  constructor(script: string, args: string[]) {
    super(process.env.BX_BENCH_PYTHON ?? 'python3', [script, ...args], ONE_THREAD);
  }

  async run(code: string | string[]): Promise<{ ms: number; result: string }> {
    this.send(JSON.stringify(code));
    return JSON.parse(await this.nextLine()) as { ms: number; result: string };
  }

  async time(code: string | string[], expected: string): Promise<number> {
    const { ms, result } = await this.run(code);
    return checked(ms, result, expected);
  }
}
