import { type Json, scalarText } from '@bx/contract';
import { Echoes, replaceEchoes } from '../masks/repeats/echoes.js';
import type { Tokenizer } from './tokenizer.js';

/** A shorter value, such as 5, is everywhere in ordinary data. */
const MIN_ECHO_CHARS = 4;
/** Bounds the memory of a long list. Forgetting only means that a token is stored again. */
const MAX_REMEMBERED = 100_000;

export interface VaultEntry {
  token: string;
  family: string;
  value: Json;
}

/** The tokens of one call: those that it hands out, and those restored in its arguments. */
export class CallTokens {
  private readonly issued = new Map<string, Map<string, string>>();
  private unsaved: VaultEntry[] = [];
  private readonly restored = new Set<Json>();
  private echoes: Echoes<string> | undefined;

  constructor(private readonly tokenizer: Tokenizer) {}

  /** Puts tokens back in place of the restored values that a reply repeats. */
  withoutEchoes(text: string): string {
    return this.echoes ? replaceEchoes(text, this.echoes.find(text), ({ source }) => source) : text;
  }

  get hasRestored(): boolean {
    return this.restored.size > 0;
  }

  /** True if an echo of some restored value could not be recognised. */
  get mayMissEchoes(): boolean {
    return [...this.restored].some((value) => scalarText(value).length < MIN_ECHO_CHARS);
  }

  /** Without a family, the token can never be restored. */
  issue(value: Json, family?: string): string {
    const text = scalarText(value);
    if (family === undefined) return this.tokenizer.tokenFor(text);

    let known = this.issued.get(family);
    if (!known || known.size >= MAX_REMEMBERED)
      this.issued.set(family, (known = new Map<string, string>()));
    let token = known.get(text);
    if (!token) {
      known.set(text, (token = this.tokenizer.tokenFor(text)));
      this.unsaved.push({ token, family, value });
    }
    return token;
  }

  /** What has been issued since the last time, for the vault. */
  takeUnsaved(): VaultEntry[] {
    const entries = this.unsaved;
    this.unsaved = [];
    return entries;
  }

  noteRestored({ token, value }: VaultEntry): void {
    this.restored.add(value);
    if (scalarText(value).length < MIN_ECHO_CHARS) return;
    (this.echoes ??= new Echoes()).add(value, () => token);
  }
}
