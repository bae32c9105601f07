import { readFileSync } from 'node:fs';
import { EvalFlags, type JSValueHandle, QuickJS, type QuickJSOptions } from 'quickjs-wasi';
import type { Host } from '../guest/bridge.js';
import type { Guest } from '../guest/index.js';
import type { Image, Settings, ThreadData } from '../messages.js';
import type { Script } from '../syntax/rewrite.js';

const GUEST = new URL('../guest/index.js', import.meta.url).href;
const MAX_REJECTIONS_TRACKED = 10_000;
const MAX_REJECTIONS_REPORTED = 10;

const HOST_FUNCTIONS: Record<keyof Host, true> = {
  ...{ send: true, sharedNames: true, sharedText: true, share: true, print: true },
  ...{ tapeFormat: true, intl: true, hash: true, url: true, parseQuery: true, printQuery: true },
  ...{ startTimer: true, stopTimer: true, random: true, format: true, compare: true },
};

type Primitive = string | number | boolean | undefined;
type Modules = ThreadData['modules'];

/** What a host function last returned. The library takes a copy, and leaves this one for us to free. */
interface LastResult {
  handle?: JSValueHandle;
}

/** What a running cell is given of the world. */
export interface Surroundings {
  host: Host;
  readClock: () => number;
  mustStop: () => boolean;
}

/** One QuickJS instance, for the length of one cell. */
export class Machine {
  /** The guest in a heap of an earlier release knows nothing of Python. */
  readonly canCross: boolean;

  private constructor(
    private readonly vm: QuickJS,
    private readonly guest: JSValueHandle,
    /** By the identity of the promise, which is held so that no other takes it. */
    private readonly unhandled: Map<number, [promise: JSValueHandle, reason: JSValueHandle]>,
    private readonly lastResult: LastResult,
  ) {
    this.canCross = guest.getProp('nextTurn').consume((method) => !method.isUndefined);
  }

  /** The heap of a session that has run nothing: the SDK and the guest's half of the kernel. */
  static async firstImage(modules: Modules): Promise<Image> {
    const vm = await QuickJS.create({
      ...engineOptions(modules, () => 0),
      moduleLoader: {
        normalize: (base: string, name: string) =>
          name === 'decimal.js' ? import.meta.resolve(name) : new URL(name, base).href,
        load: (url: string) => readFileSync(new URL(url), 'utf8'),
      },
    });
    const loading = vm.evalCode(`export * from '${GUEST}';`, GUEST + '?', EvalFlags.TYPE_MODULE);
    vm.executePendingJobs();
    const loaded = await vm.resolvePromise(loading);
    if ('error' in loaded) throw new Error(`The guest did not load: ${loaded.error.toString()}`);

    const host = vm.newObject();
    for (const name of Object.keys(HOST_FUNCTIONS)) {
      host.setProp(
        name,
        vm.newFunction(name, () => vm.undefined),
      );
    }
    vm.callFunction(loaded.value.getProp('install'), vm.undefined, host);
    const guest = vm.exportHandle(loaded.value.getProp('guest'));
    return { heap: vm.snapshot(), guest, timers: { lastId: 0, pending: [] } };
  }

  static async restore(
    modules: Modules,
    image: Image,
    { memoryMb, stackKb }: Settings,
    { host, readClock, mustStop }: Surroundings,
  ): Promise<Machine> {
    const unhandled: Machine['unhandled'] = new Map();
    const vm = await QuickJS.restore(image.heap, {
      ...engineOptions(modules, readClock),
      memoryLimit: memoryMb * 2 ** 20,
      maxStackSize: stackKb * 1024,
      interruptHandler: mustStop,
      // Without this, code could import the guest's modules, which are already loaded.
      moduleLoader: { normalize: refuseImport, load: refuseImport },
      onUnhandledRejection(promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean) {
        for (const handle of unhandled.get(promise.identity) ?? []) handle.dispose();
        unhandled.delete(promise.identity);
        if (isHandled || unhandled.size >= MAX_REJECTIONS_TRACKED) return;
        unhandled.set(promise.identity, [promise.dup(), reason.dup()]);
      },
    });
    // Only cycles need collecting, and looking for them while a list arrives costs a fifth more.
    vm.gcThreshold = Math.floor((vm.getAllocatedSize() + memoryMb * 2 ** 20) / 2);
    const lastResult: LastResult = {};
    for (const name of Object.keys(HOST_FUNCTIONS) as (keyof Host)[]) {
      lend(vm, name, host[name].bind(host) as (...args: Primitive[]) => Primitive, lastResult);
    }
    return new Machine(vm, vm.importHandle(image.guest), unhandled, lastResult);
  }

  start({ text, hasValue }: Script, filename: string): void {
    const promise = this.vm.evalCode(text, filename, EvalFlags.ASYNC);
    this.invoke('follow', [promise, this.vm.hostToHandle(hasValue)]);
    this.vm.executePendingJobs();
  }

  /** Calls into the guest, and then runs the code until it has nothing more to do. */
  call(name: keyof Guest, ...args: Primitive[]): Primitive {
    const result = this.invoke(
      name,
      args.map((value) => this.vm.hostToHandle(value)),
    );
    this.vm.executePendingJobs();
    return result;
  }

  /** Returns the guest's report. */
  finish(): string {
    const rejections = [...this.unhandled.values()];
    this.unhandled.clear();
    const reasons = rejections.slice(0, MAX_REJECTIONS_REPORTED).map(([, reason]) => reason.dup());
    for (const handle of rejections.flat()) handle.dispose();
    return String(this.invoke('finish', reasons));
  }

  /** Whatever a handle still held would stay in the session's heap for good. */
  takeHeap(): Image['heap'] {
    this.lastResult.handle?.dispose();
    this.guest.dispose();
    return this.vm.snapshot();
  }

  private invoke(name: keyof Guest, args: JSValueHandle[]): Primitive {
    const method = this.guest.getProp(name);
    const result = this.vm.callFunction(method, this.guest, ...args).consume(toPrimitive);
    for (const handle of [method, ...args]) handle.dispose();
    return result;
  }
}

function engineOptions({ engine, extensions }: Modules, readClock: () => number): QuickJSOptions {
  return {
    wasm: engine,
    extensions: Object.entries(extensions).map(([name, wasm]) => ({ name, wasm })),
    timezoneOffset: 0,
    wasi: (memory: { buffer: ArrayBuffer }) => ({
      clock_time_get(_clock: number, _precision: bigint, at: number) {
        new DataView(memory.buffer).setBigUint64(at, BigInt(readClock()) * 1_000_000n, true);
        return 0;
      },
    }),
  };
}

function refuseImport(): never {
  throw Object.assign(new ReferenceError('There is no such module.'), { stack: '' });
}

function lend(
  vm: QuickJS,
  name: string,
  serve: (...args: Primitive[]) => Primitive,
  last: LastResult,
): void {
  vm.registerHostCallback(name, (...args) => {
    last.handle?.dispose();
    try {
      return (last.handle = vm.hostToHandle(serve(...args.map(toPrimitive))));
    } catch (error) {
      // The stack would show the kernel's files.
      throw error instanceof Error ? Object.assign(error, { stack: '' }) : error;
    }
  });
}

/** Converting an object would run the cell's code, so none is looked at. */
function toPrimitive(handle: JSValueHandle): Primitive {
  if (handle.isString) return handle.toString();
  if (handle.isNumber) return handle.toNumber();
  return handle.isBool ? handle.toBoolean() : undefined;
}
